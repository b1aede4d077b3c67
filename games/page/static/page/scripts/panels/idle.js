// The warning before the idle cut-off. It lies over any other panel, and its answer keeps the session open.

import { button, el } from "../dom.js";
import { stopwatch, t } from "../language.js";
import { askedBet } from "../table/rounds.js";
import { attempt, Interruption, openPanel } from "./panel.js";

const WARNING_SECONDS = 120;

export class IdleWarning {
  /** A timer, so that a screen reader says the warning once and not every second. */
  #figure = el("b", { role: "timer", "aria-live": "off" });
  #interruption = new Interruption();
  #api;
  #feed;

  /** @param {import("../server/api.js").Api} api @param {import("../server/feed.js").Feed} feed */
  constructor(api, feed) {
    this.#api = api;
    this.#feed = feed;
  }

  /** @param {View} view */
  consider({ session, round }) {
    const idleAt = Date.parse(session.idle_at);
    const left = (idleAt - this.#feed.now()) / 1000;
    // It must not hide a decision whose clock runs out sooner.
    const isHurried = askedBet(round) && Date.parse(round?.deadline ?? "") < idleAt;
    const isDue = !isHurried && left > 0 && left <= Math.min(WARNING_SECONDS, session.idle_seconds / 2);
    if (isDue) this.#figure.textContent = stopwatch(left);
    this.#interruption.showWhile(isDue, () => this.#open());
  }

  #open() {
    const failure = el("p", { role: "alert" });
    const stay = () => attempt(failure, async () => this.#feed.accept(await this.#api.keepAlive()));
    const content = [
      el("p", {}, `${t("Unless you answer, your session closes in")} `, this.#figure),
      button({ class: "key primary" }, stay, t("I am still here")),
      failure,
    ];
    return openPanel(t("Still there?"), content, { size: "small", stays: true });
  }
}
