// The reality check: how long the player has played, with what result, and a plain choice to stop.

import { button, el } from "../dom.js";
import { money, t } from "../language.js";
import { timePlayed } from "../table/figures.js";
import { showHistory } from "./history.js";
import { attempt, closePanels, facts, Interruption, openPanel } from "./panel.js";

export class RealityCheck {
  #interruption = new Interruption();
  #api;
  #feed;

  /** @param {import("../server/api.js").Api} api @param {import("../server/feed.js").Feed} feed */
  constructor(api, feed) {
    this.#api = api;
    this.#feed = feed;
  }

  /** @param {View} view @param {boolean} isBetweenRounds it never interrupts a hand */
  consider(view, isBetweenRounds) {
    const dueAt = Date.parse(view.protection.reality_check?.due_at ?? "");
    this.#interruption.showWhile(isBetweenRounds && dueAt <= this.#feed.now(), () => this.#open(view));
  }

  /** @param {View} view */
  #open(view) {
    const failure = el("p", { role: "alert" });
    const goOn = () => attempt(failure, async () => this.#feed.accept(await this.#api.acknowledgeRealityCheck()));
    const leave = () => attempt(failure, () => this.#feed.leave());
    const figures = facts([
      [t("Time played"), timePlayed(view, this.#feed.now())],
      [t("Net position"), money(view.protection.net ?? 0, view.currency, { signed: true })],
    ]);
    const choices = [
      button({ class: "key" }, leave, t("Leave the table")),
      button({ class: "key" }, () => showHistory(this.#api, view), t("History")),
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
}
