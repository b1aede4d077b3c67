// Why each stake of an ended round won or lost.

import { t } from "../language.js";
import { ownBets } from "./rounds.js";
import { isTwoCard21, total } from "./totals.js";

/** Gives the reasons for all of the player's bets, each once. @param {Round} round */
export function roundReasons(round) {
  return [...new Set(ownBets(round).flatMap((bet) => betReasons(bet, round)))].join(" · ");
}

/** Gives a reason for each hand, and then those that concern the whole bet. @param {Bet} bet @param {Round} round */
export function betReasons({ hands, insurance }, { status, dealer }) {
  if (status === "void") return [t("Round void: stakes returned")];
  const reasons = hands.map((hand) => handReason(hand, dealer));
  if (hands.some((hand) => hand.returned && ["lose", "bust"].includes(hand.outcome ?? ""))) {
    reasons.push(t("Dealer’s blackjack takes only your initial bet"));
  }
  if (insurance) reasons.push(insurance.returned ? t("Insurance wins") : t("Insurance loses: no dealer blackjack"));
  return reasons;
}

/** @param {Hand} hand @param {(Card | null)[]} dealer */
function handReason({ cards, outcome, returned }, dealer) {
  const totals = { yours: total(cards).points, dealer: total(dealer).points };
  const hasBlackjack = isTwoCard21(dealer);
  if (outcome === "win" && totals.dealer > 21) return t("Dealer busts with {dealer}", totals);
  if (outcome === "lose" && hasBlackjack) return t("Dealer’s blackjack beats your {yours}", totals);
  if (outcome === "push" && hasBlackjack) return t("Push: you both have blackjack");
  if (outcome === "surrender" && !returned) return t("Dealer’s blackjack takes the whole of a surrendered bet");
  const usual = {
    win: t("Your {yours} beats the dealer’s {dealer}", totals),
    lose: t("Dealer’s {dealer} beats your {yours}", totals),
    push: t("Push: you both have {yours}", totals),
    bust: t("You bust with {yours}", totals),
    blackjack: t("Your blackjack wins"),
    even_money: t("You took even money for your blackjack"),
    surrender: t("You surrendered"),
    fold: t("The pair was folded instead of split"),
  };
  return outcome ? usual[outcome] : t("Round void: stakes returned");
}
