// Sending a bet exactly once, with a seed of the player's own.

import { noteSent, randomHex, seedsFor } from "../fairness/seeds.js";
import { Refusal } from "./api.js";

export class Bets {
  /**
   * A request whose response never came. The next Deal uses its key even if the chips have changed, so that the server
   * takes one of the two at most.
   * @type {{key: string, seeds: import("../fairness/seeds.js").Seeds} | null}
   */
  #unanswered = null;
  #api;

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
  }

  get isUnanswered() {
    return this.#unanswered !== null;
  }

  /** @param {NewBet[]} bets @param {View} view */
  async place(bets, view) {
    try {
      return await this.#send(bets, view);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "stale_commitment")) throw error;
      return this.#send(bets, await this.#api.table());
    }
  }

  /** The table shows a new bet of the player's, so the next one is another. */
  confirmed() {
    this.#unanswered = null;
  }

  /** @param {NewBet[]} bets @param {View} before */
  async #send(bets, before) {
    this.#unanswered ??= { key: randomHex(), seeds: seedsFor(before.next_commitment) };
    const { key, seeds } = this.#unanswered;
    try {
      const view = await this.#api.bet({ bets, ...seeds }, key);
      if (view.round) noteSent(view.round.id, seeds);
      // An old view is the stored response to the earlier Deal, whose round this page never saw.
      if (view.version <= before.version) throw new Refusal({ code: "idempotency_key_reused" });
      this.#unanswered = null;
      return view;
    } catch (error) {
      if (error instanceof Refusal && !error.isTransient) this.#unanswered = null;
      throw error;
    }
  }
}
