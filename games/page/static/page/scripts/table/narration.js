// The table in words, for a screen reader: each thing once, when it has happened.

import { el } from "../dom.js";
import { list, money, t } from "../language.js";
import { cardName, OUTCOMES, seatName } from "../wording.js";
import { total } from "./totals.js";

const MAX_KEPT = 12;

export class Narration {
  /** @type {string[]} */
  #said = [];
  #log;

  /** @param {HTMLElement} log */
  constructor(log) {
    this.#log = log;
  }

  /** @param {Scene} scene @param {import("./dock.js").Offer} offer @param {View} view @param {number} turn */
  describe(scene, offer, view, turn) {
    const own = scene.seats.filter((seat) => seat.mine);
    const choices = [...offer.upper, ...offer.lower].map(({ label, detail }) => [label, detail].join(" ").trim());
    const isAsked = own.some((seat) => seat.hands.some((hand) => hand.active));
    const lines = [
      ...own.flatMap((seat) => seat.hands.map((hand, index) => handLine(seat, hand, index, own.length > 1))),
      scene.dealer.length ? `${t("Dealer")}: ${cardsLine(scene.dealer)}.` : "",
      scene.result ? `${scene.result.text}. ${t("Balance")}: ${money(view.balance, view.currency)}.` : "",
    ].filter(Boolean);
    const asking = [offer.prompt, offer.hint, isAsked && choices.join(", ")].filter(Boolean).join(" · ");
    // The same question at a later turn is a new one.
    const keys = [...lines, `${turn} ${asking}`];
    this.say([...lines, asking].filter((_, index) => !this.#said.includes(keys[index])).join(" "));
    this.#said = keys;
  }

  /** @param {string} text */
  say(text) {
    if (!text) return;
    this.#log.append(el("p", {}, text));
    if (this.#log.children.length > MAX_KEPT) this.#log.firstElementChild?.remove();
  }
}

/** @param {SeatScene} seat @param {HandScene} hand @param {number} index @param {boolean} nameSeat */
function handLine(seat, hand, index, nameSeat) {
  const name = seat.hands.length > 1 ? t("Hand {number}", { number: index + 1 }) : t("Your hand");
  const where = nameSeat ? `${seatName(seat.seat)}, ` : "";
  const playing = hand.active && seat.hands.length > 1 ? ` (${t("in play")})` : "";
  return `${where}${name}${playing}: ${cardsLine(hand.cards)}.${hand.outcome ? ` ${OUTCOMES[hand.outcome]}.` : ""}`;
}

/** @param {(Card | null)[]} cards */
function cardsLine(cards) {
  const { points, soft } = total(cards);
  const isOpen = soft && points < 21 && !cards.includes(null);
  return `${list(cards.map(cardName))}, ${isOpen ? t("total {low} or {high}", { low: points - 10, high: points }) : t("total {points}", { points })}`;
}
