// Sending a bet exactly once, with a seed of the player's own.

import { noteSent, randomHex, seedsFor } from "../fairness/seeds.js";
import { Refusal } from "./api.js";

export class Bets {
  /** A request whose answer never came. Pressing Deal again repeats it. @type {{what: string, key: string, body: import("../fairness/seeds.js").Seeds & {bets: NewBet[]}} | null} */
  #unanswered = null;
  #api;

  /** @param {import("./api.js").Api} api */
  constructor(api) {
    this.#api = api;
  }

  /** @param {NewBet[]} bets @param {View} view */
  async place(bets, view) {
    try {
      return await this.#send(bets, view.next_commitment);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "stale_commitment")) throw error;
      return this.#send(bets, (await this.#api.table()).next_commitment);
    }
  }

  /** The table shows a new bet of the player's, so the next one is another. */
  confirmed() {
    this.#unanswered = null;
  }

  /** @param {NewBet[]} bets @param {string} commitment */
  async #send(bets, commitment) {
    const what = JSON.stringify(bets);
    if (this.#unanswered?.what !== what) {
      this.#unanswered = { what, key: randomHex(), body: { bets, ...seedsFor(commitment) } };
    }
    const { body, key } = this.#unanswered;
    try {
      const view = await this.#api.bet(body, key);
      if (view.round) noteSent(view.round.id, body);
      this.#unanswered = null;
      return view;
    } catch (error) {
      if (error instanceof Refusal && !error.isPassing) this.#unanswered = null;
      throw error;
    }
  }
}
