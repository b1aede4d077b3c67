// Playing cards, drawn on a 100 by 140 grid. The suits and the court figures are in drawings.svg.

import { el, set, svg } from "../dom.js";
import { cardName } from "../wording.js";

const sides = (/** @type {number[]} */ ...rows) =>
  rows.flatMap((y) => [
    [36, y],
    [64, y],
  ]);
const middle = (/** @type {number[]} */ ...rows) => rows.map((y) => [50, y]);

/** @type {Record<string, number[][]>} */
const PIPS = {
  2: middle(32, 108),
  3: middle(32, 70, 108),
  4: sides(32, 108),
  5: [...sides(32, 108), ...middle(70)],
  6: sides(32, 70, 108),
  7: [...sides(32, 70, 108), ...middle(51)],
  8: [...sides(32, 70, 108), ...middle(51, 89)],
  9: [...sides(29, 56, 84, 111), ...middle(70)],
  T: [...sides(29, 56, 84, 111), ...middle(42.5, 97.5)],
};
const UPSIDE_DOWN = "rotate(180 50 70)";

/** @param {Card | null} card null lies face down */
export function cardElement(card) {
  const back = svg("svg", { class: "back", viewBox: "0 0 100 140" }, svg("use", { href: "#card-back" }));
  const element = el("div", { class: "card", role: "img" }, el("div", { class: "sides" }, back));
  turnUp(element, card);
  return element;
}

/** @param {HTMLElement} element one that lies face down @param {Card | null} card */
export function turnUp(element, card) {
  set(element, { "aria-label": cardName(card), "data-card": card ?? "" });
  if (card) element.firstElementChild?.append(face(card));
}

/** Holds two designs; the style sheet picks the bold one for a small card. @param {Card} card */
function face([rank, suit]) {
  const corner = (/** @type {string | null} */ transform) =>
    svg("g", { transform }, index(rank, 14, 27, 26), pip(suit, 14, 40, 16));
  return svg(
    "svg",
    { class: `face ${"HD".includes(suit) ? "red" : "black"}`, viewBox: "0 0 100 140", "aria-hidden": "true" },
    svg("g", { class: "fine" }, ...centre(rank, suit), corner(null), corner(UPSIDE_DOWN)),
    svg("g", { class: "bold" }, index(rank, 23, 43, 46), pip(suit, 22, 65, 28), pip(suit, 63, 102, 54)),
  );
}

/** @param {string} rank @param {string} suit */
function centre(rank, suit) {
  if (rank === "A") return [pip(suit, 50, 70, 48)];
  if (rank in PIPS)
    return PIPS[rank].map(([x, y]) => set(pip(suit, x, y, 19), { transform: y > 70 && `rotate(180 ${x} ${y})` }));
  return [
    svg("rect", { class: "panel", x: 26, y: 12, width: 48, height: 116, rx: 2 }),
    svg("use", { href: `#court-${rank}` }),
    svg("use", { href: `#court-${rank}`, transform: UPSIDE_DOWN }),
  ];
}

/** @param {string} rank @param {number} x @param {number} y @param {number} size */
function index(rank, x, y, size) {
  const narrowed = rank === "T" && { textLength: size * 0.86, lengthAdjust: "spacingAndGlyphs" };
  return svg("text", { x, y, "font-size": size, ...narrowed }, rank === "T" ? "10" : rank);
}

/** @param {string} suit @param {number} x @param {number} y @param {number} size */
function pip(suit, x, y, size) {
  return svg("use", { href: `#suit-${suit}`, x: x - size / 2, y: y - size / 2, width: size, height: size });
}
