"""A change of rules, which always needs a second person, with what it does to the RTP."""

from datetime import datetime

from django.db import transaction

from events.formats import Json
from games.engine.rules import Rules
from games.engine.schema import parse_rules
from games.models import Table
from games.odds.figures import figures_for, vetted_figures
from games.tables.changes import change_rules, check_rules, lock
from games.tables.proposals import APPROVERS
from games.tables.terms import terms_of
from games.tables.wording import rule_changes
from operators.admin.display import url_of
from operators.approvals.deciding import Change, request_approval
from operators.approvals.kinds import Kind, register
from operators.approvals.models import Approval
from operators.refusals import Refusal


def old_against_new(table: Table, rules: Rules) -> list[Change]:
    """Refuses rules that the table could not take."""
    old = terms_of(table).book.rules
    if rules == old:
        raise Refusal("rules_unchanged", "These are the rules that the table has now.")
    check_rules(table, rules)
    vetted_figures(operator=table.operator, rules=rules)
    changes = [Change(*each) for each in rule_changes(old, rules)]
    for label, name in (("RTP of the initial bet", "rtp"), ("RTP of all money staked", "rtp_total_wagered")):
        before, after = getattr(figures_for(old), name), getattr(figures_for(rules), name)
        changes.append(Change(label, f"{before:.3f}%", f"{after:.3f}% ({after - before:+.3f} points)"))
    return changes


def propose_rules(*, table: Table, rules: Rules, reason: str, actor: str, now: datetime) -> Approval:
    figures_for(rules)  # slow, so before the lock
    with transaction.atomic():
        return request_approval(
            kind=RULES,
            operator=table.operator,
            title=f"Change the rules of {table}",
            changes=old_against_new(lock(table), rules),
            payload={"table": str(table.id), "rules": rules.as_json()},
            reason=reason,
            link=url_of(table),
            actor=actor,
            now=now,
        )


def _basis(payload: Json) -> object:
    return terms_of(lock(Table.objects.get(pk=payload["table"]))).book.id


def _apply(approval: Approval, now: datetime) -> None:
    table, rules = Table.objects.get(pk=approval.payload["table"]), parse_rules(approval.payload["rules"])
    change_rules(table=table, rules=rules, reason=approval.reason, actor=approval.requested_by, now=now)


RULES = register(Kind(name="rules", approvers=APPROVERS, apply=_apply, basis=_basis))
