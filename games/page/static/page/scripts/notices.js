// Short messages over the felt. Each has a topic, and a newer one on that topic takes its place.

import { byId, el } from "./dom.js";
import { isWord, t } from "./language.js";

const PASSING_MS = 6000;

/** @type {Map<string, {element: HTMLElement, timer: number}>} */
const shown = new Map();

/** @param {string} topic @param {string | Node} content @param {{stays?: boolean}} options */
export function notify(topic, content, { stays = false } = {}) {
  if (stays && shown.get(topic)?.element.textContent === content) return;
  withdraw(topic);
  const element = el("p", { class: "notice", "data-topic": topic }, content);
  shown.set(topic, { element, timer: stays ? 0 : setTimeout(() => withdraw(topic), PASSING_MS) });
  byId("notices").append(element);
}

/** @param {string} topic */
export function withdraw(topic) {
  clearTimeout(shown.get(topic)?.timer);
  shown.get(topic)?.element.remove();
  shown.delete(topic);
}

/** A refusal in the player's language. The server's own text is for developers. @param {string} code */
export function explain(code) {
  const word = `refusal.${code}`;
  return isWord(word) ? t(word) : t("refusal.other", { code });
}
