// What a player must be told when the table changes under them.

import { money, t } from "../language.js";
import { notify } from "../notices.js";
import { ownBets } from "./rounds.js";

/** @param {View} before @param {View} view */
export function tellOfTerms({ table: old }, { table, currency }) {
  if (table.rule_version !== old.rule_version) notify("rules", t("notice.rules"));
  if (table.min_bet !== old.min_bet || table.max_bet !== old.max_bet) {
    const limits = { min: money(table.min_bet, currency), max: money(table.max_bet, currency) };
    notify("limits", t("notice.limits", limits));
  }
}

/** A decision that the server made is marked as such, with its cause. @param {Round | null} before @param {Round | null} round */
export function tellOfServerDecisions(before, round) {
  for (const bet of ownBets(round)) {
    const seen = ownBets(before).find((each) => each.id === bet.id)?.turn ?? 0;
    const made = bet.decisions.slice(seen).findLast((decision) => decision.by !== "player");
    if (made) notify("decided", t("notice.decided", { cause: t(`by.${made.by}`), action: t(`action.${made.action}`) }));
  }
}
