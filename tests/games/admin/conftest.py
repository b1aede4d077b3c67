import pytest

from operators.approvals.models import Approval


@pytest.fixture
def manager(staff):
    return staff("manager", first_name="Mara", last_name="Vella")


@pytest.fixture
def second(staff):
    return staff("compliance", first_name="Karl", last_name="Ozols")


@pytest.fixture
def approve(second):
    """The second person approves the one request that waits."""
    return lambda: second.press(Approval.objects.get(status="pending"), "accept")
