import { el } from "../dom.js";
import { isWord, t } from "../language.js";
import { operatorLink } from "../operator.js";
import { openPanel } from "./panel.js";

/** The session is over, and only the operator can open another. @param {string} code @param {string | null} [lobby] */
export function showEnding(code, lobby) {
  const word = `ending.${code}`;
  for (const panel of document.querySelectorAll("dialog")) panel.remove();
  const way = operatorLink("home", lobby, "key") ?? el("p", {}, t("ending.again"));
  openPanel(t("ending"), [el("p", {}, t(isWord(word) ? word : "ending.session_closed")), way], {
    size: "small",
    stays: true,
  });
}
