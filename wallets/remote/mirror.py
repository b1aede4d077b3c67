"""The seamless side of the ledger: with the transfers, debits are applied and credits join the outbox."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from core.errors import Refusal
from wallets.models import Adjustment, Transfer
from wallets.remote.balances import note_balance
from wallets.remote.debits import end_debits
from wallets.remote.models import Debit, Delivery, KnownBalance
from wallets.remote.protocols import protocol_class
from wallets.stakes import AccountKey, Funding, Stake, Unfunded

ROUND_ENDED = "round_ended"


def known_balances(accounts: Collection[AccountKey]) -> dict[AccountKey, int]:
    if not accounts:
        return {}
    rows = KnownBalance.objects.filter(player_id__in={account_key.player_id for account_key in accounts})
    known = {AccountKey(row.player_id, row.currency): row.amount for row in rows}
    return {account_key: known.get(account_key, 0) for account_key in accounts}


def match_debits(stakes: list[Stake], funding: Funding, *, field: str) -> tuple[dict[Stake, UUID], int]:
    """Return the id of each stake's debit, and the balance before them. The player must be locked.

    The debits stay pending until `write` sees their transfers, since the request may yet be refused.
    """
    if funding.refusal:
        raise funding.refusal
    if not funding.reported:
        raise Unfunded(stakes, field)
    pending = Debit.objects.filter(pk__in=funding.debit_ids, state=Debit.State.PENDING)
    rows = pending.values_list("id", "player_id", "currency", "round_id", "bet_id", "stake_number", "amount")
    paid = {Stake(AccountKey(*row[1:3]), *row[3:]): row[0] for row in rows}
    if paid.keys() != set(stakes):
        funding.refuse_if_wallet_was_late(field=field)
    total = sum(stake.amount for stake in stakes)
    return paid, note_balance(*stakes[0].account_key, funding.reported, just_debited=total) + total


def check_adjustment(adjustment: Adjustment) -> None:
    """Refuse an adjustment that cannot be sent to a seamless wallet."""
    if adjustment.amount < 0:
        detail = "This player's money is with the operator, so only the operator can take from it."
        raise Refusal("wallet_is_seamless", detail, field="amount")
    if not adjustment.bet_id and (protocol := protocol_class(adjustment.operator)).credit_needs_bet:
        detail = f"{protocol.aggregator} takes a credit only for a bet. Refund or void that bet instead."
        raise Refusal("wallet_is_seamless", detail)


def write(transfers: Sequence[Transfer], *, now: datetime) -> None:
    """Apply these transfers' debits and queue their credits, once they are written and before they commit."""
    latest = {(transfer.player_id, transfer.currency): transfer.balance_after for transfer in transfers}
    KnownBalance.objects.bulk_create(
        [KnownBalance(player_id=player_id, currency=currency, amount=n) for (player_id, currency), n in latest.items()],
        update_conflicts=True,
        unique_fields=["player", "currency"],
        update_fields=["amount"],
    )
    stakes = [transfer.id for transfer in transfers if transfer.kind == Transfer.Kind.STAKE]
    if Debit.objects.filter(pk__in=stakes, state=Debit.State.PENDING).update(state=Debit.State.HELD) != len(stakes):
        raise RuntimeError("A seamless stake needs a pending debit.")
    if owed := [transfer for transfer in transfers if transfer.kind != Transfer.Kind.STAKE]:
        _queue_credits(owed, now)


def _queue_credits(transfers: Sequence[Transfer], now: datetime) -> None:
    debits = list(
        Debit.objects.filter(
            player_id__in={transfer.player_id for transfer in transfers},
            round_id__in={transfer.round_id for transfer in transfers},
            state__in=[Debit.State.PENDING, Debit.State.HELD, Debit.State.CREDITED],
        )
    )
    of_stake = {(debit.bet_id, debit.stake_number): debit for debit in debits}
    credits: list[Delivery] = []
    last_of_cycle: dict[UUID, Delivery] = {}
    for transfer in transfers:
        debit = of_stake[transfer.bet_id, transfer.stake_number or 0] if transfer.bet_id else None
        credits.append(credit := _credit(transfer, debit, now))
        if debit and transfer.kind == Transfer.Kind.ADJUSTMENT:
            credit.closes = True  # the round had closed, and must not be left open again
        elif debit:
            debit.state, last_of_cycle[debit.cycle] = Debit.State.CREDITED, credit
    Debit.objects.filter(pk__in=[credit.debit_id for credit in credits]).update(state=Debit.State.CREDITED)

    closing = last_of_cycle.keys() - {debit.cycle for debit in debits if debit.state == Debit.State.HELD}
    for cycle in closing:
        last_of_cycle[cycle].closes = True
    overtaken = [debit for debit in debits if debit.state == Debit.State.PENDING and debit.cycle in closing]
    end_debits(overtaken, Debit.State.ROLLED_BACK, ROUND_ENDED, now=now)
    Delivery.objects.bulk_create(credits)


def _credit(transfer: Transfer, debit: Debit | None, now: datetime) -> Delivery:
    return Delivery(
        id=transfer.id,
        operator_id=transfer.operator_id,
        player_id=transfer.player_id,
        kind=Delivery.Kind.CREDIT,
        reason=transfer.kind,
        debit=debit,
        currency=transfer.currency,
        amount=transfer.amount,
        created_at=now,
        due_at=now,
    )
