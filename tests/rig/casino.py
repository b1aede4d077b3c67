"""An operator with tables, built through the functions that the admin and `setup` call."""

from django.utils import timezone

from games.engine.rules import PRESETS
from games.engine.schema import parse_rules
from games.tables.changes import change_limits, create_preset_table, create_table
from operators.keys import issue_key
from operators.onboarding import create_operator
from tests.rig.clients import OperatorClient


def by_test():
    return {"actor": "command", "now": timezone.now()}


class Casino(OperatorClient):
    """The operator's API client, with a table for each preset that takes 100 to 50,000 minor units."""

    def __init__(self, name, currencies=("EUR", "JPY", "KWD"), **options):
        self.operator = create_operator(name=name, currencies=currencies, **options, **by_test())
        super().__init__(issue_key(operator=self.operator, label="Tests", **by_test()))
        for preset in PRESETS:
            self._open(create_preset_table(operator=self.operator, preset=preset, **by_test()))

    def table(self, slug="european"):
        return self.operator.tables.get(slug=slug)

    def add_table(self, slug, rules, kind="private", **settings):
        options = {"slug": slug, "name": slug, "kind": kind, "rules": parse_rules(rules)} | settings
        return self._open(create_table(operator=self.operator, **options, **by_test()))

    def _open(self, table):
        for currency in self.operator.currencies:
            change_limits(table=table, currency=currency, min_bet=100, max_bet=50_000, **by_test())
        return table
