// What the dock says and offers at each moment of a round.

import { list, moment, money, percent, t } from "../language.js";
import { REFUSALS } from "../refusals.js";
import { ACTIONS, odds, seatName } from "../wording.js";
import { chipElement, chipsOffered } from "./chips.js";
import { ownBets } from "./rounds.js";

/** @typedef {import("./dock.js").Offer} Offer */
/** @typedef {import("./dock.js").Control} Control */

/** The keyboard's shortcuts, in the order of the buttons. @type {Record<Action, string>} */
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
export const BETTING_CONTROLS = {
  deal: { label: t("Deal"), key: "B" },
  rebet: { label: t("Rebet"), key: "R" },
  clear: { label: t("Clear"), key: "C" },
  undo: { label: t("Undo"), key: "Backspace" },
};
/** Why the player cannot bet at all, by the refusal's code. @type {Record<string, string>} */
const BLOCKS = {
  ...REFUSALS,
  stake_limit_reached: t("You have reached your wagering limit."),
  loss_limit_reached: t("You have reached your loss limit."),
  session_cap_reached: t("This session has reached the most that it may stake."),
};

/**
 * @param {View} view
 * @param {import("./slip.js").Slip} slip
 * @param {{chip: (value: number) => void} & Record<keyof typeof BETTING_CONTROLS, () => void>} on
 * @param {boolean} isTooSoon the jurisdiction sets a minimum time between rounds
 * @returns {Offer}
 */
export function bettingOffer(view, slip, on, isTooSoon) {
  const { table, currency } = view;
  const isEmpty = !slip.bets.length;
  const upper = chipsOffered(table).map((value, index) => ({
    name: `chip-${value}`,
    label: t("Add {amount}", { amount: money(value, currency, { short: true }) }),
    key: String(index + 1),
    picture: () => chipElement(value, table.chips, currency),
    press: () => on.chip(value),
  }));
  const control = (/** @type {keyof typeof BETTING_CONTROLS} */ name, /** @type {boolean} */ disabled) => ({
    name,
    ...BETTING_CONTROLS[name],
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
    ...(isTooSoon && !isEmpty ? { prompt: REFUSALS.round_too_soon } : bettingWords(view, slip)),
    upper,
    lower,
  };
}

/** @param {View} view @param {import("./slip.js").Slip} slip */
function bettingWords(view, slip) {
  if (!slip.seat(view)) return { prompt: t("Every seat is taken. You can watch until one is free.") };
  if (slip.bets.length) {
    const prompt =
      view.round?.status === "betting" ? t("Press Deal before betting closes.") : t("Press Deal when you are ready.");
    return { prompt: slip.fault(view) ?? prompt };
  }
  if (view.balance < view.table.min_bet) return { prompt: t("Your balance is below the minimum bet.") };
  return {
    prompt: t("Place your bet."),
    hint: view.seats.length > 1 ? t("Pick a seat, then tap chips.") : t("Tap a chip to add it."),
  };
}

/** @param {NonNullable<Protection["blocked"]>} blocked @param {() => void} showLimits @returns {Offer} */
export function blockedOffer({ code, until }, showLimits) {
  const prompt = BLOCKS[code] ?? t("You cannot bet at the moment.");
  const lower =
    code === "currency_limit_needed" ? [{ name: "limits", label: t("Limits and breaks"), press: showLimits }] : [];
  return {
    prompt,
    hint: until ? t("You can play again from {time}.", { time: moment(until) }) : undefined,
    upper: [],
    lower,
  };
}

/** @param {() => void} takeBack @returns {Offer} */
export function placedOffer(takeBack) {
  const lower = [{ name: "take_back", label: t("Take back my bet"), press: takeBack }];
  return { prompt: t("Your bet is placed."), hint: t("Waiting for other players."), upper: [], lower };
}

/** @param {View} view @param {Bet} bet @param {{decide: (action: Action) => void, chart: () => void}} on @returns {Offer} */
export function decisionOffer(view, bet, on) {
  const actions = /** @type {Action[]} */ (Object.keys(ACTION_KEYS)).filter((action) => bet.actions?.includes(action));
  /** @type {Control[]} */
  const controls = actions.map((action) => ({
    name: action,
    label: ACTIONS[action],
    key: ACTION_KEYS[action],
    detail: terms(action, bet, view.table.rules),
    press: () => on.decide(action),
  }));
  // Hit and Stand keep their places, whatever else comes and goes.
  const upper = actions.includes("hit") ? controls.filter(({ name }) => name !== "hit" && name !== "stand") : [];
  const lower = controls.filter((control) => !upper.includes(control));
  if (actions.includes("fold")) upper.push({ name: "chart", label: t("See the chart"), press: on.chart });

  const { prompt, hint } = question(view.table.rules, actions);
  const seat = ownBets(view.round).length > 1 ? `${seatName(bet.seat)}: ` : "";
  return {
    turn: `${bet.id} ${bet.turn}`,
    prompt: seat + prompt,
    hint: withheldHint(bet) ?? hint,
    upper,
    lower,
  };
}

/** @param {Bet} bet */
function withheldHint({ withheld, limited }) {
  if (!withheld?.length) return undefined;
  const actions = list(withheld.map((action) => ACTIONS[action]));
  return limited?.length
    ? t("Your limits do not allow: {actions}.", { actions })
    : t("Not enough balance for: {actions}.", { actions });
}

/** @param {Rules} rules @param {Action[]} actions */
function question(rules, actions) {
  if (actions.includes("even_money")) return { prompt: t("Take even money for your blackjack?") };
  if (actions.includes("insure")) {
    const blocks = rules.insurance_blocks_double_split ? ` ${t("An insured hand cannot double or split.")}` : "";
    return {
      prompt: t("Insurance?"),
      hint: t("It pays {odds} if the dealer has blackjack.", { odds: odds(rules.insurance_pays) }) + blocks,
    };
  }
  if (actions.includes("fold") && rules.forced_split) {
    return {
      prompt: t("Split or fold?"),
      hint: t("Folding returns {share} of this hand’s stake.", {
        share: percent(rules.forced_split.fold_refund_percent),
      }),
    };
  }
  return {
    prompt:
      actions.includes("surrender") && actions.includes("decline")
        ? t("Surrender before the dealer checks for blackjack?")
        : t("Your turn"),
  };
}

/** What an action costs or gives back. @param {Action} action @param {Bet} bet @param {Rules} rules */
function terms(action, bet, rules) {
  const share = (/** @type {number} */ part) => ({ amount: money((bet.amount * part) / 100, bet.currency) });
  if (action === "double" || action === "split") return t("costs {amount}", share(100));
  if (action === "insure") return t("costs {amount}", share(50));
  if (action === "even_money") return t("collect {amount}", share(200));
  if (action === "surrender") return t("{amount} back", share(50));
  if (action === "fold" && rules.forced_split) return t("{amount} back", share(rules.forced_split.fold_refund_percent));
  return undefined;
}

/** @param {Round} round @returns {Offer} */
export function waitingOffer(round) {
  const bets = ownBets(round);
  const answered = bets.findLast((bet) => bet.answered)?.answered;
  const seat = round.seats.find((each) => each.waiting)?.seat;
  const playing =
    seat && round.status === "playing" ? t("Seat {seat} is playing.", { seat }) : t("Waiting for other players.");
  if (answered)
    return quietOffer(t("You chose: {action}.", { action: ACTIONS[answered] }), t("Waiting for other players."));
  if (bets.some((bet) => bet.seat === seat)) return quietOffer(t("Waiting for other players."));
  return quietOffer(playing, bets.length ? undefined : t("You can bet in the next round."));
}

/** @param {string} prompt @param {string} [hint] @returns {Offer} */
export function quietOffer(prompt, hint) {
  return { prompt, hint, upper: [], lower: [] };
}
