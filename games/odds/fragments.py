"""The odds of rules and limits as HTML, whether they are saved or still on a form."""

from datetime import datetime

from django.core.signing import BadSignature, Signer
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString

from games.engine.rules import Rules
from games.engine.schema import parse_rules
from games.models import Table
from games.odds.advantage import Span, advantage_of, spans_of
from games.odds.figures import figures_for
from games.tables.proposals import LimitChange
from games.tables.terms import terms_of
from operators.admin.display import joined

_SALT = "odds.advantage"


def advice_on_rules(*, table: Table, rules: Rules, now: datetime) -> SafeString:
    """Whether a player could beat the table under these rules, at the limits that it has."""
    return _advantage(rules, spans_of(terms_of(table)), "", now)


def advice_on_limits(*, change: LimitChange, now: datetime) -> SafeString:
    """The same for new limits, under the rules that each table has."""
    spans = [Span(change.currency, change.limits.min_bet, change.limits.max_bet)]
    parts = [
        _advantage(terms_of(table).book.rules, spans, table.name if change.tables[1:] else "", now)
        for table in change.tables
    ]
    return joined(parts, "")


def advice_again(*, question: str, now: datetime) -> SafeString:
    """What a page asks for while it waits for the simulation."""
    try:
        rules, spans, where = Signer(salt=_SALT).unsign_object(question)
    except BadSignature:
        return SafeString("Load the page again to see a card counter's edge.")
    return _advantage(parse_rules(rules), [Span(*span) for span in spans], where, now)


def _advantage(rules: Rules, spans: list[Span], where: str, now: datetime) -> SafeString:
    found = advantage_of(rules=rules, figures=figures_for(rules), spans=spans, due_at=now)
    question = Signer(salt=_SALT).sign_object([rules.as_json(), spans, where], compress=True)
    again = f"{reverse('admin:odds-advantage')}?question={question}"
    context = {"found": found, "seats": rules.seats, "where": where, "again": again}
    return render_to_string("odds/advantage.html", context)
