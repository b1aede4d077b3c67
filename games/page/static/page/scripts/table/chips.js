import { el } from "../dom.js";
import { denomination } from "../language.js";

const MAX_STACKED = 6;

/** Where only one amount can be bet, one chip makes it. @param {Table} table */
export function chipsOffered({ chips, min_bet, max_bet }) {
  const fitting = chips.filter((chip) => chip <= max_bet);
  return min_bet < max_bet && fitting.length ? fitting : [min_bet];
}

/** @param {number} value @param {number[]} chips the table's, rising @param {string} currency */
export function chipElement(value, chips, currency) {
  const text = currency ? denomination(value, currency) : "";
  const attributes = { class: "chip", "data-colour": chips.indexOf(value), "data-long": text.length > 3 };
  return el("span", { ...attributes, "aria-hidden": "true" }, el("span", {}, text));
}

/**
 * An amount as a dealer would stack it, the largest chips at the bottom.
 * @param {number} amount @param {number[]} chips @param {string} currency
 */
export function chipStack(amount, chips, currency) {
  const values = [];
  let left = amount;
  while (left > 0 && values.length < MAX_STACKED) {
    const value = chips.findLast((chip) => chip <= left) ?? left;
    values.push(value);
    left -= value;
  }
  return values.map((value, height) => {
    const chip = chipElement(value, chips, currency);
    chip.style.setProperty("--height", String(height));
    return chip;
  });
}
