import { el } from "../dom.js";
import { t } from "../language.js";
import { operatorLink } from "../operator.js";
import { openPanel } from "./panel.js";

/** @type {Record<string, string>} */
const ENDINGS = {
  session_expired: t(
    "You were away for a while, so your session was closed. Any open hand is finished by the table’s rules.",
  ),
  left: t("You have left the table. Thank you for playing."),
  invalid_token: t("This table opens only in the tab in which it was started."),
};

/** The session is over, and only the operator can open another. @param {string} code @param {string | null} [lobby] */
export function showEnding(code, lobby) {
  const why = ENDINGS[code] ?? t("Your session was closed. Any open hand is finished by the table’s rules.");
  for (const panel of document.querySelectorAll("dialog")) panel.remove();
  const way = operatorLink("home", lobby, "key") ?? el("p", {}, t("To play, open the game again from your casino."));
  openPanel(t("Session ended"), [el("p", {}, why), way], { size: "small", stays: true });
}
