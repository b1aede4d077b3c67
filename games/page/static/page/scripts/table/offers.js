// What the dock says and offers at each moment of a round.

import { isWord, list, moment, money, odds, percent, t } from "../language.js";
import { chipElement, chipsOffered } from "./chips.js";
import { ownBets } from "./rounds.js";

/** @typedef {import("./dock.js").Offer} Offer */
/** @typedef {import("./dock.js").Control} Control */

/** In the order of the buttons. @type {Record<Action, string>} */
export const ACTION_KEYS = {
  surrender: "U",
  double: "D",
  split: "P",
  insure: "I",
  even_money: "E",
  hit: "H",
  fold: "F",
  stand: "S",
  decline: "N",
};
export const BETTING_KEYS = { deal: "B", rebet: "R", clear: "C", undo: "Backspace" };

/**
 * @param {View} view
 * @param {import("./slip.js").Slip} slip
 * @param {{chip: (value: number) => void} & Record<keyof typeof BETTING_KEYS, () => void>} on
 * @param {boolean} isTooSoon the jurisdiction sets a least time between rounds
 * @returns {Offer}
 */
export function bettingOffer(view, slip, on, isTooSoon) {
  const { table, currency } = view;
  const isEmpty = !slip.bets.length;
  const upper = chipsOffered(table).map((value, index) => ({
    name: `chip-${value}`,
    label: t("chip", { amount: money(value, currency, { short: true }) }),
    key: String(index + 1),
    picture: () => chipElement(value, table.chips, currency),
    press: () => on.chip(value),
  }));
  const control = (/** @type {keyof typeof BETTING_KEYS} */ name, /** @type {boolean} */ disabled) => ({
    name,
    label: t(name),
    key: BETTING_KEYS[name],
    press: on[name],
    disabled,
  });
  const lower = [
    { ...control("undo", isEmpty), icon: "undo" },
    control("clear", isEmpty),
    control("rebet", !slip.previous.length),
    control("deal", isEmpty || isTooSoon || Boolean(slip.fault(view))),
  ];
  return {
    ...(isTooSoon && !isEmpty ? { prompt: t("refusal.round_too_soon") } : bettingWords(view, slip)),
    upper,
    lower,
  };
}

/** @param {View} view @param {import("./slip.js").Slip} slip */
function bettingWords(view, slip) {
  if (!slip.seat(view)) return { prompt: t("slip.no_seat") };
  if (slip.bets.length) {
    return { prompt: slip.fault(view) ?? t(view.round?.status === "betting" ? "prompt.deal_in_time" : "prompt.deal") };
  }
  if (view.balance < view.table.min_bet) return { prompt: t("prompt.no_funds") };
  return { prompt: t("prompt.bet"), hint: t(view.seats.length > 1 ? "hint.seat" : "hint.chips") };
}

/** @param {NonNullable<Protection["blocked"]>} blocked @param {() => void} showLimits @returns {Offer} */
export function blockedOffer({ code, until }, showLimits) {
  const prompt = t([`blocked.${code}`, `refusal.${code}`].find(isWord) ?? "blocked.other");
  const lower = code === "currency_limit_needed" ? [{ name: "limits", label: t("safer"), press: showLimits }] : [];
  return { prompt, hint: until ? t("blocked.until", { time: moment(until) }) : undefined, upper: [], lower };
}

/** @param {() => void} takeBack @returns {Offer} */
export function placedOffer(takeBack) {
  const lower = [{ name: "take_back", label: t("take_back"), press: takeBack }];
  return { prompt: t("prompt.placed"), hint: t("hint.others"), upper: [], lower };
}

/** @param {View} view @param {Bet} bet @param {{decide: (action: Action) => void, chart: () => void}} on @returns {Offer} */
export function decisionOffer(view, bet, on) {
  const actions = /** @type {Action[]} */ (Object.keys(ACTION_KEYS)).filter((action) => bet.actions?.includes(action));
  /** @type {Control[]} */
  const controls = actions.map((action) => ({
    name: action,
    label: t(`action.${action}`),
    key: ACTION_KEYS[action],
    detail: terms(action, bet, view.table.rules),
    press: () => on.decide(action),
  }));
  // Hit and Stand keep their places, whatever else comes and goes.
  const upper = actions.includes("hit") ? controls.filter(({ name }) => name !== "hit" && name !== "stand") : [];
  const lower = controls.filter((control) => !upper.includes(control));
  if (actions.includes("fold")) upper.push({ name: "chart", label: t("chart.open"), press: on.chart });

  const { prompt, hint } = question(view.table.rules, actions);
  const seat = ownBets(view.round).length > 1 ? `${t("seat.number", { seat: bet.seat })}: ` : "";
  const withheld = bet.withheld?.map((action) => t(`action.${action}`)) ?? [];
  return {
    turn: `${bet.id} ${bet.turn}`,
    prompt: seat + prompt,
    hint: withheld.length
      ? t(bet.limited?.length ? "hint.limited" : "hint.withheld", { actions: list(withheld) })
      : hint,
    upper,
    lower,
  };
}

/** @param {Rules} rules @param {Action[]} actions */
function question(rules, actions) {
  if (actions.includes("even_money")) return { prompt: t("prompt.even_money") };
  if (actions.includes("insure")) {
    const blocks = rules.insurance_blocks_double_split ? ` ${t("hint.insurance_blocks")}` : "";
    return { prompt: t("prompt.insure"), hint: t("hint.insure", { odds: odds(rules.insurance_pays) }) + blocks };
  }
  if (actions.includes("fold") && rules.forced_split) {
    return {
      prompt: t("prompt.fold"),
      hint: t("hint.fold", { share: percent(rules.forced_split.fold_refund_percent) }),
    };
  }
  return {
    prompt: t(actions.includes("surrender") && actions.includes("decline") ? "prompt.surrender" : "prompt.turn"),
  };
}

/** What an action costs or gives back. @param {Action} action @param {Bet} bet @param {Rules} rules */
function terms(action, bet, rules) {
  const share = (/** @type {number} */ part) => ({ amount: money((bet.amount * part) / 100, bet.currency) });
  if (action === "double" || action === "split") return t("terms.costs", share(100));
  if (action === "insure") return t("terms.costs", share(50));
  if (action === "even_money") return t("terms.pays", share(200));
  if (action === "surrender") return t("terms.back", share(50));
  if (action === "fold" && rules.forced_split) return t("terms.back", share(rules.forced_split.fold_refund_percent));
  return undefined;
}

/** @param {Round} round @returns {Offer} */
export function waitingOffer(round) {
  const bets = ownBets(round);
  const answered = bets.findLast((bet) => bet.answered)?.answered;
  const seat = round.seats.find((each) => each.waiting)?.seat;
  const playing = seat && round.status === "playing" ? t("prompt.seat_plays", { seat }) : t("hint.others");
  if (answered) return quietOffer(t("prompt.answered", { action: t(`action.${answered}`) }), t("hint.others"));
  if (bets.some((bet) => bet.seat === seat)) return quietOffer(t("hint.others"));
  return quietOffer(playing, bets.length ? undefined : t("hint.next_round"));
}

/** @param {string} prompt @param {string} [hint] @returns {Offer} */
export function quietOffer(prompt, hint) {
  return { prompt, hint, upper: [], lower: [] };
}
