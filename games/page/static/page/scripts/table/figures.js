// The strip of figures that is always on screen, with those that the jurisdiction asks for.

import { el, redraw } from "../dom.js";
import { money, stopwatch, t } from "../language.js";

/**
 * @param {HTMLElement} element @param {View} view
 * @param {{balance: number, bet: number, returned: number}} amounts @param {number} now
 */
export function drawFigures(element, view, amounts, now) {
  const { currency, session, protection } = view;
  // While cards are moving, the net follows the balance that is shown.
  const net = (protection.net ?? 0) + amounts.balance - view.balance;
  const figures = [
    ["balance", session.fun ? t("Fun money") : t("Balance"), money(amounts.balance, currency)],
    ["bet", t("Total bet"), money(amounts.bet, currency)],
    protection.display.net_position
      ? ["net", t("Net position"), money(net, currency, { signed: true })]
      : ["returned", t("Last payout"), money(amounts.returned, currency)],
  ];
  if (protection.display.elapsed_time) figures.push(["elapsed", t("Time played"), timePlayed(view, now)]);
  const ids = [
    session.regulator_session_id && `${t("Session ID")} ${session.regulator_session_id}`,
    session.regulator_ticket_id && `${t("Ticket ID")} ${session.regulator_ticket_id}`,
  ].filter(Boolean);
  redraw(element, figures, () => [
    el(
      "dl",
      {},
      ...figures.map(([name, label, value]) => el("div", {}, el("dt", {}, label), el("dd", { id: name }, value))),
    ),
    ids.length > 0 && el("p", { class: "ids" }, ids.join(" · ")),
  ]);
}

/** @param {View} view @param {number} now */
export function timePlayed({ protection, session }, now) {
  return stopwatch((now - Date.parse(protection.playing_since ?? session.opened_at)) / 1000);
}
