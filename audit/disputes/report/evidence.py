"""What a report rests on: each round's bundle, checked just as its reader would check it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from audit.disputes.models import Dispute
from audit.disputes.telling.account import Account, account_of
from audit.evidence.bundles import build_bundle
from audit.log.keys import public_keys
from audit.verifier.bundle import Finding, verify_bundle
from audit.verifier.differences import Verdict
from audit.verifier.files import load


@dataclass(frozen=True)
class Exhibit:
    account: Account
    bundle: bytes
    verified: Finding

    @property
    def file_name(self) -> str:
        return f"round-{self.account.round.id}.json"


def gather(dispute: Dispute, now: datetime) -> list[Exhibit]:
    """In the order played. Refuses an open round."""
    exhibits = []
    for round in dispute.rounds.select_related("table").order_by("opened_at", "pk"):
        bundle = build_bundle(round_id=round.id, player_id=dispute.player_id, now=now)
        account = account_of(round=round, player_id=dispute.player_id)
        exhibits.append(Exhibit(account, bundle, verify_bundle(load(bundle), public_keys())))
    return exhibits


def checks_of(exhibits: Sequence[Exhibit]) -> list[Verdict]:
    """The verifier's and the replay's. Each is as good as its worst result in any round."""
    rank = {False: 0, None: 1, True: 2}
    worst: dict[str, Verdict] = {}
    for exhibit in exhibits:
        for check in (*exhibit.verified.checks, *exhibit.account.story.checks):
            if check.name not in worst or rank[check.passed] < rank[worst[check.name].passed]:
                detail = f"{exhibit.file_name}: {check.detail}" if check.passed is False else ""
                worst[check.name] = replace(check, detail=detail)
    return list(worst.values())
