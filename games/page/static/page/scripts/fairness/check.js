// Checking a round's cards against its seeds.

import { sentIn } from "./seeds.js";
import { commitmentOf, SHUFFLE_VERSION, shuffled } from "./shuffle.js";

/**
 * @typedef {object} Check
 * @property {"good" | "bad" | "sealed" | "unknown_version"} verdict
 * @property {{about: "commitment" | "seed" | "cards", holds: boolean}[]} findings
 * @property {Card[]} cards what the seeds give for this round
 */

/** @param {PastRound} round @returns {Check} */
export function checkShuffle(round) {
  /** @type {Check["findings"]} */
  const findings = [];
  /** @type {Card[]} */
  const cards = [];
  for (const shoe of round.shoes) {
    if (shoe.shuffle_version !== SHUFFLE_VERSION) return { verdict: "unknown_version", findings: [], cards: [] };
    if (!shoe.server_seed) return { verdict: "sealed", findings: [], cards: [] };
    findings.push({ about: "commitment", holds: commitmentOf(shoe.server_seed) === shoe.commitment });
    cards.push(...shuffled(shoe.server_seed, shoe).slice(shoe.position));
  }
  // A shoe takes the seeds of the round in which it starts, so only there must the player's be among them.
  const [started, sent] = [round.shoes.find((shoe) => shoe.position === 0), sentIn(round.id)];
  if (started && sent) {
    const isMixedIn = started.client_seed.split("\n").includes(sent.client_seed);
    findings.push({ about: "seed", holds: isMixedIn && started.commitment === sent.commitment });
  }
  cards.length = Math.min(cards.length, round.cards.length);
  const inOrder = round.cards.every((card, index) => card === null || card === cards[index]);
  findings.push({ about: "cards", holds: inOrder && fitsRules(round) && tableHoldsOnly(round, cards) });
  return { verdict: findings.every((finding) => finding.holds) ? "good" : "bad", findings, cards };
}

/** A server that could choose the decks, or where in a new shoe to start, could choose the cards. @param {PastRound} round */
function fitsRules({ shoes, rules }) {
  const isNew = (/** @type {ShoeOfRound} */ shoe) => shoe.position === 0 && shoe.left_out.length === 0;
  return shoes.every((shoe) => shoe.decks === rules.decks && (rules.reshuffle !== "every_round" || isNew(shoe)));
}

/** The hands that the player is shown must be made of those same cards. @param {PastRound} round @param {Card[]} cards */
function tableHoldsOnly(round, cards) {
  const left = [...cards];
  const seats = round.seats.flatMap((seat) => (round.bets.find((bet) => bet.seat === seat.seat) ?? seat).hands);
  return [...round.dealer, ...seats.flatMap((hand) => hand.cards)].every(
    (card) => card === null || (left.includes(card) && left.splice(left.indexOf(card), 1)),
  );
}
