"""Asking for a rule set's study, and a worker making it."""

import json
from dataclasses import asdict
from datetime import datetime, timedelta
from hashlib import sha256
from threading import Lock

from games.engine.rules import Rules
from games.engine.schema import parse_rules
from games.maths.exact.analysis import rule_costs
from games.maths.simulation.totals import Totals
from games.odds.models import Study

ROUNDS = 10_000_000
LEASE = timedelta(minutes=2)  # after which a study whose worker died is due again

# A worker has few threads, and the tables' clocks need them too.
_studying = Lock()


def digest_of(rules: Rules) -> str:
    return sha256(json.dumps(rules.as_json(), sort_keys=True).encode()).hexdigest()


def study_of(*, rules: Rules, now: datetime) -> Study:
    """The first call for a rule set asks the workers for it."""
    return Study.objects.get_or_create(digest=digest_of(rules), defaults={"rules": rules.as_json(), "due_at": now})[0]


def by_count_of(study: Study) -> dict[int, Totals]:
    return {int(count): Totals(**totals) for count, totals in (study.by_count or {}).items()}


def make_due_study(*, now: datetime, rounds: int = ROUNDS) -> bool:
    """Make the one that has waited longest, if any. The seed comes from the rules, so making it twice is harmless."""
    if not _studying.acquire(blocking=False):
        return False
    try:
        due = Study.objects.filter(due_at__lte=now)
        study = due.order_by("due_at").first()
        if not study or not due.filter(pk=study.pk).update(due_at=now + LEASE):
            return False
        rules, row = parse_rules(study.rules), Study.objects.filter(pk=study.pk)
        # Stored first, since a manager may be waiting for it on a form.
        row.update(by_count=_simulate(rules, rounds, seed=int(study.digest[:16], 16)))
        row.update(rule_costs=[asdict(cost) for cost in rule_costs(rules)], due_at=None)
        return True
    finally:
        _studying.release()


def _simulate(rules: Rules, rounds: int, *, seed: int) -> dict[int, dict[str, int]]:
    if rules.reshuffle == "every_round":
        return {}
    from games.maths.simulation.run import play  # noqa: PLC0415 - it loads Numba, which no web process may

    return {count: asdict(totals) for count, totals in play(rules=rules, rounds=rounds, seed=seed, jobs=1).items()}
