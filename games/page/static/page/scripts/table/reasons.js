// Why each stake of an ended round won or lost.

import { t } from "../language.js";
import { ownBets } from "./rounds.js";
import { isTwoCard21, total } from "./totals.js";

/** For all of the player's bets, each reason once. @param {Round} round */
export function roundReasons(round) {
  return [...new Set(ownBets(round).flatMap((bet) => betReasons(bet, round)))].join(" · ");
}

/** One for each hand, and then those that concern the whole bet. @param {Bet} bet @param {Round} round */
export function betReasons({ hands, insurance }, { status, dealer }) {
  if (status === "void") return [t("reason.void")];
  const reasons = hands.map((hand) => handReason(hand, dealer));
  if (hands.some((hand) => hand.returned && ["lose", "bust"].includes(hand.outcome ?? ""))) {
    reasons.push(t("reason.original_bet"));
  }
  if (insurance) reasons.push(t(insurance.returned ? "reason.insurance_won" : "reason.insurance_lost"));
  return reasons;
}

/** @param {Hand} hand @param {(Card | null)[]} dealer */
function handReason({ cards, outcome, returned }, dealer) {
  const totals = { yours: total(cards).points, dealer: total(dealer).points };
  const hasBlackjack = isTwoCard21(dealer);
  if (outcome === "win" && totals.dealer > 21) return t("reason.dealer_bust", totals);
  if (outcome === "lose" && hasBlackjack) return t("reason.dealer_blackjack", totals);
  if (outcome === "push" && hasBlackjack) return t("reason.both_blackjack");
  if (outcome === "surrender" && !returned) return t("reason.late_surrender");
  return t(`reason.${outcome ?? "void"}`, totals);
}
