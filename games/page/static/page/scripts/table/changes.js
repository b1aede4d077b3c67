// What a player must be told when the table changes under them.

import { list, money, t } from "../language.js";
import { notify } from "../notices.js";
import { Refusal } from "../server/api.js";
import { ACTIONS, AUTO_PLAY_CAUSES } from "../wording.js";
import { ownBets } from "./rounds.js";

/** @param {View} before @param {View} view */
export function announceTableChanges({ table: old }, { table, currency }) {
  if (table.rule_version !== old.rule_version)
    notify("rules", t("The rules of this table have changed. Please read them before you bet."));
  if (table.min_bet !== old.min_bet || table.max_bet !== old.max_bet) {
    const limits = { min: money(table.min_bet, currency), max: money(table.max_bet, currency) };
    notify(
      "limits",
      table.min_bet < table.max_bet
        ? t("The limits have changed: bets are now {min} to {max}.", limits)
        : t("The limits have changed: each bet is now {min}.", limits),
    );
  }
}

/** A decision that the server made is marked as such, with its cause. @param {Round | null} before @param {Round | null} round */
export function announceServerDecisions(before, round) {
  for (const bet of ownBets(round)) {
    const seen = ownBets(before).find((each) => each.id === bet.id)?.turn ?? 0;
    const text = serverDecisions(bet.decisions.slice(seen));
    if (text) notify("decided", text);
  }
}

/**
 * When the page loads, says what the server has decided since the player's own last decision at this table.
 * @param {Api} api @param {View} view
 */
export async function announceDecisionsWhileAway(api, { round, watched_round, table }) {
  try {
    // The view has no bet of theirs if others have started another round.
    const own = round && !ownBets(round).length ? await api.lastRound(table.slug) : round;
    for (const { decisions } of ownBets(own ?? null)) {
      const text = serverDecisions(decisions.slice(decisions.findLastIndex(({ by }) => by === "player") + 1));
      const isOnFelt = own === round && !watched_round;
      if (text) notify("decided", isOnFelt ? text : `${text} ${t("That was your last round here: see History.")}`);
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error; // otherwise the history has it
  }
}

/** @param {Decision[]} decisions */
function serverDecisions(decisions) {
  const made = decisions.filter(({ by }) => by !== "player");
  const actions = list(made.map(({ action }) => ACTIONS[action]));
  return made.length
    ? t("{cause}. The server chose for you: {action}.", { cause: AUTO_PLAY_CAUSES[made[0].by], action: actions })
    : undefined;
}
