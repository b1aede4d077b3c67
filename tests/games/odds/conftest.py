import pytest
from django.utils import timezone

from games.odds.models import Study
from games.odds.review import UNHURRIED
from games.odds.studies import MIN_ROUNDS, make_due_study

_made = {}


@pytest.fixture
def work(db):
    """Does what a worker would with the studies asked for, on fewer rounds. Each is made once for all tests."""

    def make_studies():
        for study in Study.objects.filter(digest__in=_made):
            _made[study.digest].save()
        while make_due_study(now=timezone.now() + UNHURRIED, max_rounds=MIN_ROUNDS):
            pass
        _made.update(Study.objects.in_bulk())

    return make_studies
