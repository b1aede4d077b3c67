import { el } from "../dom.js";
import { isWord, t } from "../language.js";
import { closePanels, openPanel } from "./panel.js";

/** The session is over, and only the operator can open another. @param {string} code */
export function showEnding(code) {
  const word = `ending.${code}`;
  closePanels();
  const content = [el("p", {}, t(isWord(word) ? word : "ending.session_closed")), el("p", {}, t("ending.again"))];
  openPanel(t("ending"), content, { size: "small", stays: true });
}
