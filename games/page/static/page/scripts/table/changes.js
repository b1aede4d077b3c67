// What a player must be told when the table changes under them.

import { list, money, t } from "../language.js";
import { notify } from "../notices.js";
import { Refusal } from "../server/api.js";
import { ownBets } from "./rounds.js";

/** @param {View} before @param {View} view */
export function tellOfTerms({ table: old }, { table, currency }) {
  if (table.rule_version !== old.rule_version) notify("rules", t("notice.rules"));
  if (table.min_bet !== old.min_bet || table.max_bet !== old.max_bet) {
    const limits = { min: money(table.min_bet, currency), max: money(table.max_bet, currency) };
    notify("limits", t(table.min_bet < table.max_bet ? "notice.limits" : "notice.one_limit", limits));
  }
}

/** A decision that the server made is marked as such, with its cause. @param {Round | null} before @param {Round | null} round */
export function tellOfServerDecisions(before, round) {
  for (const bet of ownBets(round)) {
    const seen = ownBets(before).find((each) => each.id === bet.id)?.turn ?? 0;
    const text = serverDecisions(bet.decisions.slice(seen));
    if (text) notify("decided", text);
  }
}

/**
 * When the page loads: what the server has decided since the player's own last decision at this table.
 * @param {import("../server/api.js").Api} api @param {View} view
 */
export async function tellOfDecisionsWhileAway(api, { round, watched_round, table }) {
  try {
    // The view has no bet of theirs if others have started another round.
    const own = round && !ownBets(round).length ? await api.lastRound(table.slug) : round;
    for (const { decisions } of ownBets(own ?? null)) {
      const text = serverDecisions(decisions.slice(decisions.findLastIndex(({ by }) => by === "player") + 1));
      const isOnFelt = own === round && !watched_round;
      if (text) notify("decided", isOnFelt ? text : `${text} ${t("notice.see_history")}`);
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error; // otherwise the history has it
  }
}

/** @param {Decision[]} decisions */
function serverDecisions(decisions) {
  const made = decisions.filter(({ by }) => by !== "player");
  const actions = list(made.map(({ action }) => t(`action.${action}`)));
  return made.length ? t("notice.decided", { cause: t(`by.${made[0].by}`), action: actions }) : undefined;
}
