// Translation, and each language's way of writing money, numbers and times.
// `make messages` collects the string literals that are given to `t`, `pgettext` and `ngettext`.

import { setup } from "./setup.js";

/** @typedef {Record<string, string | number>} Values for a message's {names} */

export const language = document.documentElement.lang;

const UNITS = Object.entries({ day: 86_400, hour: 3600, minute: 60, second: 1 });

const locale = language === "en" ? "en-GB" : language;
const pluralRules = new Intl.PluralRules(locale);

const decimalsOf = (/** @type {string} */ currency) => setup.decimals[currency] ?? 2;

/** @param {string} text @param {Values} values */
function interpolate(text, values) {
  return text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** @param {string} message in English @param {Values} values */
export function t(message, values = {}) {
  return interpolate(setup.catalogue.messages[message] ?? message, values);
}

/** The context lets one English word have several translations. @param {string} context @param {string} message */
export function pgettext(context, message) {
  return setup.catalogue.messages[`${context}\x04${message}`] ?? message;
}

/** Picks the plural form for {count}. @param {string} singular @param {string} plural @param {number} count @param {Values} values */
export function ngettext(singular, plural, count, values = {}) {
  const forms = setup.catalogue.plurals[singular] ?? { one: singular, other: plural };
  return interpolate(forms[pluralRules.select(count)] ?? forms.other, { count, ...values });
}

/**
 * @param {number} amount in minor units
 * @param {string} currency
 * @param {{short?: boolean, signed?: boolean}} options `short` drops the decimals of a whole amount
 */
export function money(amount, currency, { short = false, signed = false } = {}) {
  const decimals = decimalsOf(currency);
  const digits = short && amount % 10 ** decimals === 0 ? 0 : decimals;
  return (amount / 10 ** decimals).toLocaleString(locale, {
    style: "currency",
    currency,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: signed ? "exceptZero" : "auto",
  });
}

/** Reads `12,50`, `12.5` or `€ 1 200` as minor units. Anything else gives null, as does the ambiguous `1.000`.
 * @param {string} text @param {string} currency */
export function parseMoney(text, currency) {
  const bare = text
    .toUpperCase()
    .replace(currency, "")
    .replace(/[\s\p{Sc}]/gu, "");
  const [, whole, fraction = ""] = /^(\d{1,12})(?:[.,](\d*))?$/.exec(bare) ?? [];
  const isAmbiguous = /^[1-9]\d{0,2}[.,]\d{3}$/.test(bare);
  if (!whole || isAmbiguous || fraction.replace(/0+$/, "").length > decimalsOf(currency)) return null;
  return Number(whole + fraction.padEnd(decimalsOf(currency), "0").slice(0, decimalsOf(currency)));
}

/** The figure on a chip. Thousands are K in every language, as on real chips. @param {number} amount @param {string} currency */
export function denomination(amount, currency) {
  const value = amount / 10 ** decimalsOf(currency);
  const [unit, suffix] =
    value % 1e5 === 0 && value >= 1e6 ? [1e6, "M"] : value % 100 === 0 && value >= 1e3 ? [1e3, "K"] : [1, ""];
  const minimumFractionDigits = unit === 1 && value % 1 ? 2 : 0;
  return (value / unit).toLocaleString(locale, { useGrouping: false, minimumFractionDigits }) + suffix;
}

/** @param {number} value 80 for 80% @param {number} digits */
export function percent(value, digits = 0) {
  return (value / 100).toLocaleString(locale, { style: "percent", minimumFractionDigits: digits });
}

/** @param {number} seconds */
export function duration(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds % size === 0 && seconds >= size) ?? ["minute", 60];
  // Latvian would need the unit in the case of the sentence around it.
  return (seconds / size).toLocaleString(locale, {
    style: "unit",
    unit,
    unitDisplay: language === "lv" ? "short" : "long",
  });
}

/** Writes a duration as a stopwatch shows it. @param {number} seconds */
export function stopwatch(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (/** @type {number} */ value) => String(value).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/** @param {string} time */
export function moment(time) {
  return new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "medium" });
}

/** @param {string[]} items */
export function list(items) {
  return new Intl.ListFormat(locale).format(items);
}
