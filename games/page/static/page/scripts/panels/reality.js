// The reality check: how long the player has played, with what result, and a plain choice to stop.

import { button, el } from "../dom.js";
import { money, t } from "../language.js";
import { timePlayed } from "../table/figures.js";
import { showHistory } from "./history.js";
import { attempt, closePanels, facts, Interruption, openPanel } from "./panel.js";

const check = new Interruption();

/** @param {Api} api @param {Feed} feed @param {View} view @param {boolean} isBetweenRounds it never interrupts a hand */
export function considerRealityCheck(api, feed, view, isBetweenRounds) {
  const dueAt = Date.parse(view.protection.reality_check?.due_at ?? "");
  check.showWhile(isBetweenRounds && dueAt <= feed.now(), () => open(api, feed, view));
}

/** @param {Api} api @param {Feed} feed @param {View} view */
function open(api, feed, view) {
  const failure = el("p", { role: "alert" });
  const goOn = () => attempt(failure, async () => feed.accept(await api.acknowledgeRealityCheck()));
  const leave = () => attempt(failure, () => feed.leave());
  const figures = facts([
    [t("Time played"), timePlayed(view, feed.now())],
    [t("Net position"), money(view.protection.net ?? 0, view.currency, { signed: true })],
  ]);
  const choices = [
    button({ class: "key" }, leave, t("Leave the table")),
    button({ class: "key" }, () => showHistory(api, view), t("History")),
    button({ class: "key" }, goOn, t("Keep playing")),
  ];
  closePanels();
  const content = [
    figures,
    el("p", {}, t("Would you like to keep playing?")),
    el("div", { class: "row" }, ...choices),
    failure,
  ];
  return openPanel(t("Reality check"), content, { size: "small", stays: true });
}
