import { button, el } from "../dom.js";
import { LANGUAGES, language, t } from "../language.js";
import { chipsOffered } from "../table/chips.js";
import { ACTION_KEYS, BETTING_KEYS } from "../table/offers.js";
import { showLimits } from "./limits.js";
import { attempt, facts, openPanel, section } from "./panel.js";

/** @param {import("../server/api.js").Api} api @param {import("../server/feed.js").Feed} feed @param {View} view */
export function showMenu(api, feed, view) {
  const languages = Object.entries(LANGUAGES).map(([code, name]) =>
    button({ class: "key", lang: code, "aria-pressed": String(code === language) }, () => speak(code), name),
  );
  const failure = el("p", { role: "alert" });
  const tryLeaving = () => attempt(failure, () => feed.leave());
  const content = [
    !view.session.fun && button({ class: "key" }, () => showLimits(api, feed, feed.latest ?? view), t("safer")),
    section(t("language"), el("div", { class: "row" }, ...languages)),
    section(t("leave"), el("p", {}, t("leave.warning")), button({ class: "key" }, tryLeaving, t("leave")), failure),
    el("details", {}, el("summary", {}, t("keys")), shortcuts(view)),
  ];
  openPanel(t("menu"), content, { size: "small" });
}

/** A reload comes back to the same hand, so that is all it takes. @param {string} code */
function speak(code) {
  history.replaceState(history.state, "", `?language=${code}`);
  location.reload();
}

/** @param {View} view */
function shortcuts(view) {
  const betting = /** @type {[keyof typeof BETTING_KEYS, string][]} */ (Object.entries(BETTING_KEYS));
  const actions = /** @type {[Action, string][]} */ (Object.entries(ACTION_KEYS));
  const chips = chipsOffered(view.table).length;
  const named = [
    [t("keys.chips"), chips > 1 ? `1–${chips}` : "1"],
    ...betting.map(([name, key]) => [t(name), key]),
    ...actions.map(([action, key]) => [t(`action.${action}`), key]),
  ];
  return facts(named.map(([name, key]) => [name, el("kbd", {}, key)]));
}
