// The chart of forced splits.

import { el } from "../dom.js";
import { percent, t } from "../language.js";
import { cardValue } from "../table/totals.js";
import { ACTIONS } from "../wording.js";
import { openPanel } from "./panel.js";

const VALUES = [..."23456789TA"];
const shown = (/** @type {string} */ value) => (value === "T" ? "10" : value);

/** @param {NonNullable<Rules["forced_split"]>} forced @param {string} [pairNow] @param {string} [upNow] */
export function chartElements({ chart, fold_refund_percent }, pairNow, upNow) {
  const cell = (/** @type {string} */ pair, /** @type {string} */ up) => {
    const isSplit = chart[pair].includes(up);
    const attributes = { "data-split": isSplit, "aria-current": pair === pairNow && up === upNow && "true" };
    const mark = el("span", { "aria-hidden": "true" }, isSplit ? "●" : "");
    return el("td", attributes, mark, el("span", { class: "unseen" }, isSplit ? ACTIONS.split : t("No split")));
  };
  const rows = VALUES.filter((pair) => chart[pair]).map((pair) =>
    el("tr", {}, el("th", { scope: "row" }, `${shown(pair)}–${shown(pair)}`), ...VALUES.map((up) => cell(pair, up))),
  );
  const ups = VALUES.map((up) => el("th", { scope: "col" }, shown(up)));
  const head = el("thead", {}, el("tr", {}, el("th", { scope: "col" }, t("Pair")), ...ups));
  const rule = t(
    "A pair that is marked against the dealer’s card must be split, or folded for {share} of its stake back. Other pairs are not split.",
    { share: percent(fold_refund_percent) },
  );
  return [
    el("p", {}, rule),
    el("table", { class: "chart" }, el("caption", {}, t("Dealer’s up card")), head, el("tbody", {}, ...rows)),
  ];
}

/** Shows the chart with the player's own pair marked. @param {Rules} rules @param {Bet} bet @param {Card | null | undefined} up */
export function showChart(rules, bet, up) {
  if (!rules.forced_split || !up) return;
  const pair = cardValue(bet.hands[bet.active_hand ?? 0].cards[0]);
  openPanel(t("Split or fold"), chartElements(rules.forced_split, pair, cardValue(up)), { size: "small" });
}
