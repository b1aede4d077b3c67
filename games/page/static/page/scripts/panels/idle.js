// The warning before the idle cut-off. It lies over any other panel, and its answer keeps the session open.

import { button, el } from "../dom.js";
import { stopwatch, t } from "../language.js";
import { askedBet } from "../table/rounds.js";
import { attempt, Interruption, openPanel } from "./panel.js";

const WARNING_SECONDS = 120;

/** A timer, so that a screen reader says the warning once and not every second. */
const figure = el("b", { role: "timer", "aria-live": "off" });
const warning = new Interruption();

/** @param {Api} api @param {Feed} feed @param {View} view */
export function considerIdleWarning(api, feed, { session, round }) {
  const idleAt = Date.parse(session.idle_at);
  const left = (idleAt - feed.now()) / 1000;
  // It must not hide a decision whose clock runs out sooner.
  const isHurried = askedBet(round) && Date.parse(round?.deadline ?? "") < idleAt;
  const isDue = !isHurried && left > 0 && left <= Math.min(WARNING_SECONDS, session.idle_seconds / 2);
  if (isDue) figure.textContent = stopwatch(left);
  warning.showWhile(isDue, () => open(api, feed));
}

/** @param {Api} api @param {Feed} feed */
function open(api, feed) {
  const failure = el("p", { role: "alert" });
  const stay = () => attempt(failure, async () => feed.accept(await api.keepAlive()));
  const content = [
    el("p", {}, `${t("Unless you answer, your session closes in")} `, figure),
    button({ class: "key primary" }, stay, t("I am still here")),
    failure,
  ];
  return openPanel(t("Still there?"), content, { size: "small", stays: true });
}
