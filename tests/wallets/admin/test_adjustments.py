from operators.approvals.models import Approval
from wallets.models import Adjustment


def test_an_adjustment_names_who_requested_it_and_who_approved_it(casino, anna, staff):
    fields = {"currency": "EUR", "direction": "add", "amount": "5", "reason": "Goodwill"}
    request = staff("support", first_name="Sam").press(casino.operator.players.get(), "adjust", **fields)
    assert "Balance when requested €100.00 €105.00" in request
    finance = staff("finance", first_name="Fay")
    finance.press(Approval.objects.get(), "accept")
    assert "Requested by Sam Approved by Fay" in finance.read(Adjustment.objects.get())
