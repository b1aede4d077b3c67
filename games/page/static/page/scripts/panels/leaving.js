// Leaving for the casino. The session is closed first, so that it holds no seat and uses up no time limit.

import { button, el } from "../dom.js";
import { t } from "../language.js";
import { pause } from "../pause.js";
import { Refusal } from "../server/api.js";
import { autoPlayRule } from "../wording.js";
import { aside, openPanel } from "./panel.js";

const MAX_WAIT_MS = 2000; // a frame may navigate its window only for a few seconds after a tap

/**
 * A player who has a bet in play is asked first, since the server will finish their hand.
 * @param {Feed} feed @param {import("../table/game.js").Game} game @param {() => void} go
 */
export function leaveForCasino(feed, game, go) {
  const leave = async () => {
    try {
      await Promise.race([feed.leave(), pause(MAX_WAIT_MS)]); // the request outlives the page
    } catch (error) {
      if (!(error instanceof Refusal)) throw error; // otherwise the idle cut-off closes it
    }
    go();
  };
  if (!game.mayHaveBetInPlay) return void leave();
  const choices = [
    button({ class: "key" }, leave, t("Back to the casino")),
    button({ class: "key primary" }, () => panel.close(), t("Stay at the table")),
  ];
  const content = [
    el("p", {}, t("Bets already placed stand, and the server finishes any open hand.")),
    aside(autoPlayRule(game.view.table.rules)),
    el("div", { class: "row" }, ...choices),
  ];
  /** @type {HTMLDialogElement} */
  const panel = openPanel(t("You have a bet in play"), content, { size: "small" });
}
