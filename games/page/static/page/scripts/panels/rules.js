// The rules, written from the rule version in force. No sentence here is fixed to a preset.

import { el } from "../dom.js";
import { duration, money, odds, percent, t } from "../language.js";
import { chartElements } from "./chart.js";
import { facts, openPanel, section } from "./panel.js";

/** @param {(string | false | null)[]} lines */
const points = (...lines) => el("ul", {}, ...lines.map((line) => line && el("li", {}, line)));

/** @param {View} view */
export function showRules(view) {
  const { rules, rule_version, name } = view.table;
  openPanel(t("rules"), [
    el("p", {}, t("rule.aim"), " ", t("rule.values")),
    el(
      "div",
      { class: "columns" },
      section(t("rules.payouts"), payouts(rules)),
      section(t("rules.limits"), limits(view)),
    ),
    section(t("rules.choices"), choices(rules)),
    rules.forced_split && section(t("chart.title"), ...chartElements(rules.forced_split)),
    section(t("dealer"), dealer(rules)),
    section(t("rules.rtp"), ...returns(view.table.rtp)),
    section(t("rules.table"), seating(view.table)),
    section(t("rules.disconnection"), disconnection(view)),
    section(
      t("rules.fairness"),
      el("p", {}, t("rule.fairness")),
      facts([[t("check.next"), el("code", {}, view.next_commitment)]]),
    ),
    el("p", { class: "aside" }, t("rules.version", { table: name, version: rule_version })),
  ]);
}

/** @param {Rules} rules */
function payouts(rules) {
  const back = (/** @type {number} */ share) => t("terms.back", { amount: percent(share) });
  return facts([
    [t("outcome.blackjack"), odds(rules.blackjack_pays)],
    [t("outcome.win"), odds("1:1")],
    [t("outcome.push"), back(100)],
    rules.insurance_pays !== "none" && [t("insurance"), odds(rules.insurance_pays)],
    rules.even_money && [t("action.even_money"), odds("1:1")],
    rules.surrender !== "none" && [t("action.surrender"), back(50)],
    rules.forced_split && [t("action.fold"), back(rules.forced_split.fold_refund_percent)],
  ]);
}

/** @param {View} view */
function limits({ table, currency }) {
  const figures = facts([
    [t("limit.minimum"), money(table.min_bet, currency)],
    [t("limit.maximum"), money(table.max_bet, currency)],
  ]);
  return el("div", {}, figures, el("p", { class: "aside" }, t("rule.limits")));
}

/** @param {Rules} rules */
function choices(rules) {
  const splits = rules.max_hands > 1;
  const splitting = [
    t(`rule.split.${rules.split_on}`, { hands: rules.max_hands }),
    t(`rule.split.${rules.split_deal}`),
    t(rules.double_after_split ? "rule.split.double" : "rule.split.no_double"),
    t(rules.hit_split_aces ? "rule.aces.hit" : "rule.aces.one"),
    rules.max_hands > 2 ? t(rules.resplit_aces ? "rule.aces.resplit" : "rule.aces.once") : "",
    t("rule.split.21"),
  ];
  const blocks = rules.insurance_blocks_double_split ? ` ${t("hint.insurance_blocks")}` : "";
  return points(
    t("rule.hit"),
    t(`rule.double.${rules.double_on}`),
    splits ? splitting.join(" ") : t("rule.split.none"),
    rules.insurance_pays !== "none" && t("rule.insurance", { odds: odds(rules.insurance_pays) }) + blocks,
    rules.even_money && t("rule.even_money"),
    rules.surrender !== "none" && t(`rule.surrender.${rules.surrender}`),
  );
}

/** @param {Rules} rules */
function dealer(rules) {
  return points(
    t(rules.dealer_hits_soft_17 ? "rule.dealer.hits" : "rule.dealer.stands"),
    t(`rule.peek.${rules.peek}`),
    rules.peek !== "ace_and_ten" && t(`rule.takes.${rules.dealer_blackjack_takes}`),
    `${t("rule.decks", { decks: rules.decks })} ${t(`rule.shoe.${rules.reshuffle}`, { share: percent(rules.penetration_percent ?? 0) })}`,
  );
}

/** @param {Table["rtp"]} rtp */
function returns({ initial_bet, total_wagered, even_money_gain }) {
  const gain = even_money_gain > 0 && ` ${t("rtp.even_money", { share: percent(even_money_gain, 2) })}`;
  return [
    facts([
      [t("rtp.initial"), el("b", {}, percent(initial_bet, 2))],
      [t("rtp.total"), percent(total_wagered, 2)],
    ]),
    el("p", { class: "aside" }, t("rtp.assumptions"), gain),
  ];
}

/** @param {Table} table */
function seating({ kind, rules, seats_per_player, betting_seconds, decision_seconds, sit_out_rounds }) {
  const clocks = { betting: duration(betting_seconds ?? 0), decision: duration(decision_seconds ?? 0) };
  return points(
    kind === "shared" ? t("rule.clocks", clocks) : t("rule.private"),
    rules.seats > 1 && t("rule.seats", { seats: rules.seats, most: seats_per_player }),
    rules.shared_seats && t("rule.shared_seats"),
    kind === "shared" && t("rule.sit_out", { rounds: sit_out_rounds ?? 0 }),
  );
}

/** @param {View} view */
function disconnection({ table, session }) {
  return points(
    t(`rule.away.${table.kind}`),
    t("rule.idle", { time: duration(session.idle_seconds) }),
    t(table.rules.forced_split ? "rule.default.fold" : "rule.default"),
    t("rule.void"),
  );
}
