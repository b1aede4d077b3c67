// A modal panel over the table. The browser's own dialog keeps the focus inside, and gives it back.

import { el, iconButton } from "../dom.js";
import { t } from "../language.js";
import { explain } from "../notices.js";
import { Refusal } from "../server/api.js";

/**
 * @param {string} title
 * @param {import("../dom.js").Child[]} content
 * @param {{size?: "small" | "large", stays?: boolean}} options one that `stays` cannot be dismissed
 */
export function openPanel(title, content, { size = "large", stays = false } = {}) {
  const close = !stays && iconButton("close", t("close"), () => dialog.close());
  const body = el(
    "div",
    { class: "body", tabindex: 0, role: "group", "aria-label": title, autofocus: true },
    ...content,
  );
  const heading = el("div", { class: "heading" }, el("h2", {}, title), close);
  /** @type {HTMLDialogElement} */
  const dialog = el("dialog", { class: "sheet", "data-size": size, "aria-label": title }, heading, body);
  dialog.addEventListener("click", (event) => event.target === dialog && !stays && dialog.close());
  dialog.addEventListener("close", () => (stays && dialog.isConnected ? dialog.showModal() : dialog.remove()));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {string} title @param {import("../dom.js").Child[]} content */
export function section(title, ...content) {
  return el("section", {}, el("h3", {}, title), ...content);
}

/** @param {([string, import("../dom.js").Child] | false | null)[]} rows */
export function facts(rows) {
  return el(
    "dl",
    { class: "facts" },
    ...rows.map((row) => row && el("div", {}, el("dt", {}, row[0]), el("dd", {}, row[1]))),
  );
}

/** Make a request from a panel, and say there if it is refused. @param {HTMLElement} report @param {() => Promise<unknown>} request */
export async function attempt(report, request) {
  report.textContent = "";
  try {
    await request();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    report.textContent = explain(error.code);
  }
}

/** Put away the panels that can wait. */
export function closePanels() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
