"""Turns the events of a round, as the verifier reads them, into the steps of a story."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from audit.verifier.chain import Event
from audit.verifier.differences import MALFORMED, Verdict
from audit.verifier.money import WITHHELD_KINDS
from audit.verifier.reading import Bet, Reading
from audit.verifier.story import BetPicture, HandPicture, Picture, ShoeShown, Step, Story
from games.engine.bets import Action, cost_of, share
from games.engine.cards import total

# These events of a player's stream are placed between the table's steps, by their time.
SESSION_KINDS = ("session.connected", "session.disconnected", "session.closed")
ASIDE_KINDS = ("decision.refused", "money.adjustment", "debit.refused", "debit.rolled_back", *SESSION_KINDS)


class Narrator:
    """Collects steps while a reading calls `watch`. `personal` are the events of the players whose side is told."""

    def __init__(self, reading: Reading, personal: Sequence[Event]) -> None:
        self._reading, self._personal = reading, personal
        self._of_bet: dict[str, list[Event]] = {}
        for event in personal:
            self._of_bet.setdefault(str(event.body.get("bet")), []).append(event)
        self._steps: list[Step] = []
        self.table = Picture()
        self._asked: object = None

    def watch(self, event: Event) -> None:
        body, bet = event.body, self._reading.bets.get(event.body.get("bet", ""))
        asked = self._reading.played.waiting if self._reading.played else None
        if event.kind != "decision.made" or asked is not self._asked:  # the decisions of one step share a picture
            self.table, self._asked = self._picture(), asked
        step = self._step(event, bet)
        if event.kind == "cards.shown":
            step = replace(step, cards=tuple(card for _, card in body["cards"]))
        elif bet and event.kind == "decision.made":
            step = self._decision(step, bet, body["turn"])
        elif bet:
            step = self._paying(step, bet, event.kind == "bet.placed")
        self._steps.append(step)
        if event.kind in ("round.settled", "round.voided"):
            for bet in (bet for bet in self._reading.bets.values() if bet.ended is event):
                self._steps.append(self._paying(replace(self._step(event, bet), kind="bet.ended"), bet, False))

    def story(self, *, round_id: str, checks: tuple[Verdict, ...], public_seeds: Mapping[str, bytes]) -> Story:
        """Returns the story as far as the reading came."""
        steps = list(self._steps)
        for event in sorted((each for each in self._personal if each.kind in ASIDE_KINDS), key=lambda each: each.time):
            try:
                aside = self._aside(event)
            except MALFORMED:  # a check has already reported it
                continue
            at = max((index + 1 for index, step in enumerate(steps) if step.time <= aside.time), default=0)
            steps.insert(at, replace(aside, table=steps[at - 1].table if at else Picture()))
        seeds = {commitment: seed.hex() for commitment, seed in public_seeds.items()}
        shoes = tuple(
            ShoeShown(shoe.commitment, shoe.client_seed, shoe.position, seeds.get(shoe.commitment))
            for shoe in self._reading.shoes
        )
        return Story(round_id, tuple(self._with_balances(steps)), checks, shoes)

    def _step(self, event: Event, bet: Bet | None) -> Step:
        body = event.body
        return Step(
            time=datetime.fromisoformat(event.time),
            kind=event.kind,
            by=event.actor,
            table=self.table,
            bet=bet.id if bet else None,
            bet_number=bet.number if bet else None,
            seat=bet.seat if bet else None,
            mine=bet.id in self._of_bet if bet else False,
            currency=bet.currency if bet else None,
            turn=body.get("turn"),
            action=body.get("action"),
            deadline=datetime.fromisoformat(body["deadline"]) if body.get("deadline") else None,
        )

    def _decision(self, step: Step, bet: Bet, turn: int) -> Step:
        step = replace(step, offered=tuple(action.value for action in bet.offered[turn]))
        for event in self._of_bet.get(bet.id, ()):
            if event.kind in WITHHELD_KINDS and event.body["turn"] == turn:
                withheld = tuple(sorted({*step.withheld, *event.body["actions"]}))
                step = replace(step, withheld=withheld, balance=event.body.get("balance", step.balance))
                if event.kind == "actions.limited":
                    step = replace(step, limited=tuple(event.body["actions"]))
            elif event.kind == "money.stake" and event.body["stake"] == turn + 1:
                step = replace(step, amount=-event.body["amount"], balance=event.body["balance_after"])
        return step

    def _paying(self, step: Step, bet: Bet, is_placed: bool) -> Step:
        kinds = ("money.stake",) if is_placed else ("money.payout", "money.refund")
        balances = [event.body["balance_after"] for event in self._of_bet.get(bet.id, ()) if event.kind in kinds]
        balance = balances[0 if is_placed else -1] if balances else None
        return replace(step, amount=bet.amount if is_placed else bet.returned, balance=balance)

    def _aside(self, event: Event) -> Step:
        body = event.body
        step = self._step(event, self._reading.bets.get(body.get("bet", "")))
        code = body.get("code") or body.get("end") or body.get("cause")
        if code == "decision_late" and event.kind == "decision.refused" and self._waited_for_wallet(event):
            code = "wallet_too_slow"
        amount = body["amount"] if event.kind == "money.adjustment" else None
        return replace(step, mine=True, code=code, amount=amount, balance=body.get("balance_after"))

    def _waited_for_wallet(self, click: Event) -> bool:
        """Version 1 timed a click after its wallet call. Only a click that is in time is debited, which shows it."""
        body = click.body
        debited = {event.body["stake"] for event in self._of_bet[body["bet"]] if event.kind.startswith("debit.")}
        return click.version == 1 and cost_of(body["action"], 100) > 0 and body["turn"] + 1 in debited

    def _with_balances(self, steps: list[Step]) -> list[Step]:
        """Where the story is of one account, a step that moves no money shows the last balance that the round saw."""
        money = [event for event in self._personal if event.kind.startswith("money.")]
        if len({(event.stream, event.body.get("currency")) for event in money}) != 1:
            return steps
        balance, currency = money[0].body.get("balance_before"), money[0].body.get("currency")
        for index, step in enumerate(steps):
            balance = balance if step.balance is None else step.balance
            if step.mine or not step.bet:
                steps[index] = replace(step, balance=balance, currency=currency)
        return steps

    def _picture(self) -> Picture:
        played = self._reading.played
        standing = (bet for bet in self._reading.bets.values() if bet.status != "taken_back")
        bets = tuple(map(self._bet_picture, sorted(standing, key=lambda bet: bet.seat)))
        if played and played.status == "settled":
            return Picture(tuple(played.dealer), total(played.dealer).points, bets)
        return Picture((played.dealer[0], None) if played else (), None, bets)

    def _bet_picture(self, bet: Bet) -> BetPicture:
        played = self._reading.played
        is_insured = bool(played and Action.INSURE in played.bets[bet.id].answers)
        return BetPicture(
            bet.id, bet.seat, bet.amount, bet.currency, bet.id in self._of_bet, is_insured, self._hands(bet)
        )

    def _hands(self, bet: Bet) -> tuple[HandPicture, ...]:
        if not (played := self._reading.played):
            return ()
        settled = played.status == "settled"
        return tuple(
            HandPicture(
                cards=tuple(hand.cards),
                total=total(hand.cards).points,
                stake=share(bet.amount, sum(stake.percent for stake in hand.stakes)),
                outcome=hand.outcome and hand.outcome.value,
                returned=share(bet.amount, sum(stake.returned_percent for stake in hand.stakes)) if settled else None,
                active=bet.id in played.waiting and hand.place == played.active_hand and not bet.ended,
            )
            for hand in played.bets[bet.id].hands
        )
