// The strip of figures that is always on screen.

import { el, redraw } from "../dom.js";
import { money, t } from "../language.js";

/** @param {HTMLElement} element @param {View} view @param {{balance: number, bet: number, returned: number}} amounts */
export function drawFigures(element, view, amounts) {
  const figures = [
    ["balance", t("balance"), money(amounts.balance, view.currency)],
    ["bet", t("total_bet"), money(amounts.bet, view.currency)],
    ["returned", t("last_return"), money(amounts.returned, view.currency)],
  ];
  redraw(element, figures, () => [
    el(
      "dl",
      {},
      ...figures.map(([name, label, value]) => el("div", {}, el("dt", {}, label), el("dd", { id: name }, value))),
    ),
  ]);
}
