"""Compares the ledger with the events, and with itself. Each check is one statement, so it sees one snapshot."""

from collections.abc import Mapping

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from audit.database import rows
from audit.replay.comparison import compare_transfers
from audit.replay.records import ENTRIES, TRANSFER_COLUMNS, with_entries
from audit.verifier import chain
from audit.verifier.differences import Check, Difference, same, well_formed
from core.events.models import Event
from games.models import Bet
from wallets.event_kinds import read_transfer
from wallets.models import Adjustment, Balance, Entry, Player, Transfer

_SEAMLESS = Q(player__wallet=Player.Wallet.SEAMLESS)  # its balance is the wallet's, and moves elsewhere too


def check_transfers(query: QuerySet[Event], events: Mapping[int, chain.Event]) -> int:
    """Each of these events' transfers matches it, sums to zero, and starts from the balance that the last one left."""
    transfers = Transfer.objects.filter(event__in=query.values("pk"))
    found = rows(with_entries(transfers), ENTRIES, *TRANSFER_COLUMNS)
    compare_transfers(events, found, {})
    earlier = Event.objects.filter(
        stream_id=OuterRef("event__stream_id"),
        number__lt=OuterRef("event__number"),
        transfer__currency=OuterRef("currency"),
    )
    last = Subquery(earlier.order_by("-number").values("transfer__balance_after")[:1])
    before = dict(transfers.exclude(_SEAMLESS).annotate(last=Coalesce(last, 0)).values_list("event_id", "last"))
    for event_id in sorted(event_id for _, _, event_id, *_ in found):
        event = events[event_id]
        with well_formed(Check.LEDGER, event):
            moved = read_transfer(event)
            same(Check.LEDGER, event, "the sum of its entries", sum(moved.entries.values()), 0)
            same(Check.LEDGER, event, "the balance after", moved.balance_after, moved.balance_before + moved.amount)
            if event_id in before:
                same(Check.LEDGER, event, "the balance before", moved.balance_before, before[event_id])
                same(Check.LEDGER, event, "the player's entry", moved.entries.get("player", 0), moved.amount)
    _check_balances_are_latest(Balance.objects.filter(player__in=transfers.values("player_id")))
    return len(found)


def _check_balances_are_latest(balances: QuerySet[Balance]) -> None:
    stream = Transfer.objects.filter(player_id=OuterRef(OuterRef("player_id"))).values("event__stream_id")[:1]
    own = Event.objects.filter(stream_id=Subquery(stream), transfer__currency=OuterRef("currency"))
    last = Subquery(own.order_by("-number").values("transfer__balance_after")[:1])
    for row in balances.exclude(_SEAMLESS).annotate(last=Coalesce(last, 0)).exclude(amount=F("last"))[:1]:
        same(Check.LEDGER, f"balance {row}", "the amount", row.amount, row.last)


def check_all_sums() -> None:
    for transfer in Transfer.objects.filter(~Exists(Event.objects.filter(pk=OuterRef("event_id"))))[:1]:
        raise Difference(Check.LEDGER, f"transfer {transfer.pk}", "its event is missing")
    for entry in Entry.objects.filter(~Exists(Transfer.objects.filter(pk=OuterRef("transfer_id"))))[:1]:
        raise Difference(Check.LEDGER, entry, f"its transfer {entry.transfer_id} is missing")
    booked = Transfer.objects.filter(pk=OuterRef("pk"), amount=OuterRef("amount"), player=OuterRef("player"))
    for adjustment in Adjustment.objects.exclude(amount=0).filter(~Exists(booked))[:1]:
        raise Difference(Check.LEDGER, f"adjustment {adjustment.pk}", "no transfer matches it")

    account_key = {"player_id": OuterRef("player_id"), "currency": OuterRef("currency")}
    own = Transfer.objects.filter(**account_key, entries__account=Entry.Account.PLAYER).values("player_id")
    total = Coalesce(Subquery(own.annotate(total=Sum("entries__amount")).values("total")), 0)
    for balance in Balance.objects.annotate(total=total).exclude(amount=F("total"))[:1]:
        same(Check.LEDGER, f"balance {balance}", "the amount", balance.amount, balance.total)
    for transfer in Transfer.objects.exclude(_SEAMLESS).filter(~Exists(Balance.objects.filter(**account_key)))[:1]:
        raise Difference(Check.LEDGER, f"balance {transfer.player_id} {transfer.currency}", "it is missing")

    is_open = Exists(Bet.objects.filter(pk=OuterRef("transfer__bet_id"), status=Bet.Status.OPEN))
    held = Entry.objects.filter(~is_open, account=Entry.Account.HELD).values_list("transfer__bet_id")
    for bet_id, left in held.annotate(left=Sum("amount")).exclude(left=0).order_by()[:1]:
        raise Difference(Check.LEDGER, f"bet {bet_id}", f"it is not open, but {left} is still held for it")
