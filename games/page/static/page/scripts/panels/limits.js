// The player's limits, a form for their own, and self-exclusion.

import { button, el, fill } from "../dom.js";
import { duration, moment, money, parseMoney, t } from "../language.js";
import { holdPresses } from "../presses.js";
import { attempt, closePanels, openPanel, section } from "./panel.js";

/** @typedef {import("../server/api.js").Api} Api @typedef {import("../server/feed.js").Feed} Feed */

const KINDS = /** @type {const} */ (["loss", "stake", "time", "reality_check"]);
const PERIODS = /** @type {const} */ (["day", "week", "month"]);
const BREAK_DAYS = [1, 7, 30, 180, 365];
const MAX_MINUTES = 31 * 24 * 60;

const isTime = (/** @type {string} */ kind) => kind === "time" || kind === "reality_check";

/** @param {Api} api @param {Feed} feed @param {View} view */
export function showLimits(api, feed, view) {
  const listing = el("div");
  const status = el("p", { role: "status" });
  const list = (/** @type {View} */ { protection: { blocked, limits }, currency }) => {
    const rows = limits.map((limit) => row(limit, currency, save));
    if (blocked?.code === "player_excluded") rows.unshift(exclusionRow(blocked.until));
    const needed = blocked?.code === "currency_limit_needed" && el("p", {}, t("safer.currency_needed", { currency }));
    fill(listing, ...rows, needed || (!rows.length && t("safer.none")));
  };
  /** @param {OwnLimit} limit */
  function save(limit) {
    return attempt(status, async () => {
      const changed = await api.setLimit(limit);
      feed.accept(changed);
      list(changed);
      holdPresses(panel); // its buttons have moved
      status.textContent = t("safer.saved");
    });
  }
  list(view);
  const content = [
    section(t("safer.yours"), listing),
    section(
      t("safer.set"),
      limitForm(view.currency, status, save),
      status,
      el("p", { class: "aside" }, t("safer.about")),
    ),
    section(t("break"), breakForm(api, feed)),
  ];
  const panel = openPanel(t("safer"), content, { size: "small" });
}

/** @param {string | null} until */
function exclusionRow(until) {
  const end = until ? t("blocked.until", { time: moment(until) }) : t("safer.no_end");
  return el(
    "div",
    { class: "limit" },
    el("p", {}, el("b", {}, t("refusal.player_excluded")), el("small", {}, ` ${end}`)),
  );
}

/** @param {Limit} limit @param {string} currency @param {(limit: OwnLimit) => unknown} save */
function row(limit, currency, save) {
  const { kind, period, pending, remaining, source } = limit;
  const figure = (/** @type {number} */ amount) =>
    isTime(kind) ? duration(amount) : money(amount, limit.currency ?? currency);
  const left = remaining !== null && figure(isTime(kind) ? Math.floor(remaining / 60) * 60 : remaining);
  const time = pending ? moment(pending.at) : "";
  const change =
    pending &&
    (pending.amount === null
      ? t("safer.ending", { time })
      : t("safer.pending", { amount: figure(pending.amount), time }));
  const words = [
    el("b", {}, `${t(`kind.${kind}`)}: ${figure(limit.amount)} ${period ? t(`period.${period}`) : ""}`),
    el(
      "small",
      {},
      ` ${[t(`source.${source}`), left && t("safer.left", { amount: left }), change].filter(Boolean).join(" · ")}`,
    ),
  ];
  const isRemovable = source === "player" && pending?.amount !== null;
  const remove = isRemovable && button({ class: "key" }, () => save({ kind, period, amount: null }), t("safer.remove"));
  return el("div", { class: "limit" }, el("p", {}, ...words), remove);
}

/** @param {string} currency @param {HTMLElement} status @param {(limit: OwnLimit) => unknown} save */
function limitForm(currency, status, save) {
  const kind = el("select", {}, ...KINDS.map((value) => el("option", { value }, t(`kind.${value}`))));
  const period = el("select", {}, ...PERIODS.map((value) => el("option", { value }, t(`period.${value}`))));
  const amount = el("input", { inputmode: "decimal", autocomplete: "off" });
  const unit = el("span");
  const fit = () => {
    period.disabled = kind.value === "reality_check";
    unit.textContent = isTime(kind.value) ? t("safer.minutes") : t("safer.amount", { currency });
  };
  const submit = () => {
    const value = isTime(kind.value) ? parseMinutes(amount.value) : parseMoney(amount.value, currency);
    if (value === null) status.textContent = t(isTime(kind.value) ? "safer.bad_minutes" : "safer.bad_amount");
    else save({ kind: kind.value, period: period.disabled ? null : period.value, amount: value });
  };
  // Not a <form>, which a sandboxed frame may be forbidden to submit.
  amount.addEventListener("keydown", (event) => event.key === "Enter" && submit());
  kind.addEventListener("change", fit);
  fit();
  const fields = [field(t("safer.kind"), kind), field(t("safer.period"), period), field(unit, amount)];
  return el("div", { class: "fields" }, ...fields, button({ class: "key primary" }, submit, t("safer.save")));
}

/** Seconds, or null for what the server would refuse. @param {string} text */
function parseMinutes(text) {
  const minutes = /^\d+$/.test(text.trim()) ? Number(text) : 0;
  return minutes >= 1 && minutes <= MAX_MINUTES ? minutes * 60 : null;
}

/** @param {Api} api @param {Feed} feed */
function breakForm(api, feed) {
  const options = BREAK_DAYS.map((days) => el("option", { value: days }, duration(days * 86_400)));
  const length = el("select", {}, ...options, el("option", { value: "" }, t("break.for_good")));
  const confirm = () => {
    const failure = el("p", { role: "alert" });
    const exclude = () =>
      attempt(failure, async () => {
        feed.accept(await api.exclude(Number(length.value) || null));
        closePanels();
      });
    const choices = [
      button({ class: "key" }, () => panel.close(), t("break.cancel")),
      button({ class: "key primary" }, exclude, t("break.confirm")),
    ];
    const chosen = el("b", {}, `${t("break.length")}: ${length.selectedOptions[0].textContent}`);
    const content = [chosen, el("p", {}, t("break.warning")), el("div", { class: "row" }, ...choices), failure];
    /** @type {HTMLDialogElement} */
    const panel = openPanel(t("break"), content, { size: "small" });
  };
  return el(
    "div",
    { class: "fields" },
    field(t("break.length"), length),
    button({ class: "key" }, confirm, t("break")),
  );
}

/** @param {string | Node} label @param {Node} control */
function field(label, control) {
  return el("label", {}, label, control);
}
