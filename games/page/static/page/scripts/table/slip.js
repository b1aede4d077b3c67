// The bet that a player is building. Nothing is staked until they press Deal.

import { money, t } from "../language.js";
import { REFUSALS } from "../refusals.js";
import { chipsOffered } from "./chips.js";

export class Slip {
  /** Each earlier state, for Undo; the last is the present one. @type {NewBet[][]} */
  #states = [[]];
  /** @type {number | null} */
  #chosen = null;
  /** The chip that a tap on the chosen circle adds again. */
  #chip = 0;
  /** What Rebet puts back. @type {NewBet[]} */
  previous = [];

  get bets() {
    return this.#states[this.#states.length - 1];
  }

  get total() {
    return sum(this.bets);
  }

  /** The seat that chips go to: the chosen one, one that the player holds, or the free one nearest the middle. @param {View} view */
  seat(view) {
    const open = openSeats(view);
    const held = view.seats.find((seat) => seat.mine)?.seat;
    const middle = (view.seats.length + 1) / 2;
    const nearest = open.toSorted((one, other) => Math.abs(one - middle) - Math.abs(other - middle));
    return [this.#chosen, held, ...nearest].find((seat) => seat && open.includes(seat)) ?? null;
  }

  /** @param {View} view @returns {Map<number, Spot>} */
  spots(view) {
    const [open, selected] = [openSeats(view), this.seat(view)];
    return new Map(
      view.seats.map(({ seat }) => [
        seat,
        { amount: this.#on(seat), selected: seat === selected, open: open.includes(seat) },
      ]),
    );
  }

  /** As `choose` and `rebet` do, it returns why the change is refused, or nothing. @param {number} chip @param {View} view */
  add(chip, view) {
    const seat = this.seat(view);
    if (!seat) return t("Every seat is taken. You can watch until one is free.");
    const amount = this.#on(seat) + chip;
    [this.#chosen, this.#chip] = [seat, chip];
    return this.#change([...this.bets.filter((bet) => bet.seat !== seat), { seat, amount }], view);
  }

  /** A player who may take no further seat moves their chips to this one. @param {number} seat @param {View} view */
  choose(seat, view) {
    const from = this.seat(view);
    const chips = chipsOffered(view.table);
    if (seat === from) return this.add(chips.includes(this.#chip) ? this.#chip : chips[0], view);
    this.#chosen = seat;
    if (this.#on(seat) || this.bets.length < view.table.seats_per_player) return undefined;
    const moved = this.bets.find((bet) => bet.seat === from) ?? this.bets[0];
    return this.#change(
      this.bets.map((bet) => (bet === moved ? { ...bet, seat } : bet)),
      view,
    );
  }

  /** @param {View} view */
  rebet(view) {
    const bets = this.#fitted(this.previous, view);
    if (!bets.length) return t("Every seat is taken. You can watch until one is free.");
    this.#chosen = bets[0].seat;
    return this.#change(bets, view);
  }

  undo() {
    if (this.#states.length > 1) this.#states.pop();
  }

  /** @param {NewBet[]} bets */
  reset(bets = []) {
    this.#states = bets.length ? [[], bets] : [[]];
  }

  /**
   * While chips lie on a seat, another player may take it, or the maximum may fall. Returns what that changed, or nothing.
   * @param {View} view
   */
  keepUp(view) {
    const [before, bets] = [this.bets, this.#fitted(this.bets, view)];
    if (JSON.stringify(bets) === JSON.stringify(before)) return undefined;
    this.reset(bets);
    return before.some((bet) => bet.amount > view.table.max_bet)
      ? t("Your chips were lowered to the new maximum.")
      : t("Another player took that seat. Check your chips.");
  }

  /** Returns why the bet cannot be dealt as it is, or nothing. @param {View} view */
  fault(view) {
    const { min_bet, step } = view.table;
    if (this.bets.some((bet) => bet.amount < min_bet))
      return t("The minimum bet is {amount}.", { amount: money(min_bet, view.currency) });
    if (this.bets.some((bet) => bet.amount % step))
      return t("Bets go in steps of {amount}.", { amount: money(step, view.currency) });
    return excess(this.bets, view);
  }

  /** @param {number} seat */
  #on(seat) {
    return this.bets.find((bet) => bet.seat === seat)?.amount ?? 0;
  }

  /** @param {NewBet[]} bets @param {View} view */
  #change(bets, view) {
    const tooMany = bets.length > view.table.seats_per_player && REFUSALS.too_many_seats;
    const fault = tooMany || excess(bets, view);
    if (!fault) this.#states.push(bets.toSorted((one, other) => one.seat - other.seat));
    return fault;
  }

  /** The same bets on seats that are open, and none above the maximum. @param {NewBet[]} bets @param {View} view */
  #fitted(bets, view) {
    const open = openSeats(view);
    const spare = open.filter((seat) => !bets.some((bet) => bet.seat === seat));
    return bets.slice(0, view.table.seats_per_player).flatMap((bet) => {
      const seat = open.includes(bet.seat) ? bet.seat : spare.shift();
      return seat ? [{ seat, amount: Math.min(bet.amount, view.table.max_bet) }] : [];
    });
  }
}

/** @param {NewBet[]} bets */
function sum(bets) {
  return bets.reduce((total, bet) => total + bet.amount, 0);
}

/** @param {NewBet[]} bets @param {View} view */
function excess(bets, { table, balance, currency, protection: { most_stake } }) {
  if (bets.some((bet) => bet.amount > table.max_bet))
    return t("The maximum bet is {amount}.", { amount: money(table.max_bet, currency) });
  if (most_stake !== null && sum(bets) > most_stake)
    return t("Your limits allow {amount} at most now.", { amount: money(most_stake, currency) });
  return sum(bets) > balance ? REFUSALS.insufficient_funds : undefined;
}

/** @param {View} view */
function openSeats({ seats, table, round }) {
  const bets = round?.status === "betting" ? round.bets : [];
  const isTaken = (/** @type {View["seats"][number]} */ { seat, players, mine }) =>
    (players > 0 && !mine) || bets.some((bet) => bet.seat === seat && !bet.mine);
  return seats.filter((seat) => table.rules.shared_seats || !isTaken(seat)).map(({ seat }) => seat);
}
