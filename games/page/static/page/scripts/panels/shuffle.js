// "Check this shuffle": the round's cards, worked out again in the browser from its seeds.

import { el, icon } from "../dom.js";
import { checkShuffle } from "../fairness/check.js";
import { t } from "../language.js";
import { cardElement } from "../table/cards.js";
import { facts, openPanel, section } from "./panel.js";

const ICONS = { good: "tick", bad: "close", sealed: "wait", unknown_version: "wait" };

/** @param {import("../server/api.js").Api} api @param {PastRound} listed */
export async function showCheck(api, listed) {
  // Its shoe may have been retired since the list was read.
  const round = listed.shoes.every((shoe) => shoe.server_seed)
    ? listed
    : await api.round(listed.id).catch(() => listed);
  const { verdict, findings, cards } = checkShuffle(round);
  const lines = findings.map(({ about, holds }) =>
    el(
      "li",
      { "data-holds": holds },
      icon(holds ? "tick" : "close"),
      t(holds ? `check.${about}` : `check.${about}.not`),
    ),
  );
  openPanel(t("check"), [
    el("p", { class: "finding", "data-verdict": verdict }, icon(ICONS[verdict]), t(`check.${verdict}`)),
    lines.length > 0 && el("ul", { class: "findings" }, ...lines),
    cards.length > 0 && section(t("check.order"), el("div", { class: "spread" }, ...cards.map(cardElement))),
    ...round.shoes.map((shoe) => section(t("shoe"), seeds(shoe))),
    el("p", { class: "aside" }, t("rule.fairness")),
  ]);
}

/** @param {ShoeOfRound} shoe */
function seeds(shoe) {
  const code = (/** @type {string} */ text) => el("code", {}, text);
  return facts([
    [t("check.label.commitment"), code(shoe.commitment)],
    [t("check.label.server_seed"), shoe.server_seed ? code(shoe.server_seed) : t("check.label.sealed")],
    [t("check.label.client_seed"), code(shoe.client_seed || "–")],
    [t("check.label.position"), String(shoe.position)],
  ]);
}
