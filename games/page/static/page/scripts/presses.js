// Ignores a press on something that the player has not had time to see, such as the second half of a double tap.

import { set } from "./dom.js";

const READING_MS = 500; // as long as operating systems allow between the halves of a double click

/** @type {WeakMap<Element, {until: number, timer: number}>} */
const holds = new WeakMap();
let pointerDownAt = 0;
/** @type {number | null} */
let keyDownAt = null;

/** Call this when what a press would do inside an element has changed. @param {Element} element */
export function holdPresses(element) {
  clearTimeout(holds.get(element)?.timer);
  set(element, { "data-held": true });
  const until = performance.now() + READING_MS;
  holds.set(element, { until, timer: setTimeout(() => set(element, { "data-held": false }), READING_MS + 1) });
}

/** @param {Element | null} element @param {number} time when the press began @returns {boolean} */
export function isTooEarly(element, time) {
  return element !== null && (time < (holds.get(element)?.until ?? 0) || isTooEarly(element.parentElement, time));
}

// A press counts from when the finger or the key went down, however late it comes up or a busy device delivers it.
addEventListener("pointerdown", (event) => (pointerDownAt = event.timeStamp), true);
addEventListener("keydown", (event) => (keyDownAt = event.repeat ? keyDownAt : event.timeStamp), true);
addEventListener("keyup", () => setTimeout(() => (keyDownAt = null)), true);
addEventListener("click", ignoreIfTooEarly, true);

/** @param {MouseEvent} click */
function ignoreIfTooEarly(click) {
  const beganAt = click.detail ? pointerDownAt : (keyDownAt ?? click.timeStamp);
  if (click.target instanceof Element && isTooEarly(click.target, beganAt)) {
    click.preventDefault();
    click.stopPropagation();
  }
}
