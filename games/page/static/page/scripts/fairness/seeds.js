// The player's part in each shuffle: a random seed, made only after the server has committed to its own.

import { recall, remember } from "../memory.js";
import { toHex } from "./sha256.js";

/** @typedef {{commitment: string, client_seed: string}} Seeds */

const MAX_ROUNDS_KEPT = 200;

export function randomHex() {
  return toHex(crypto.getRandomValues(new Uint8Array(16)));
}

/** The same seed until that shoe starts, so that the server cannot try several. @param {string} commitment @returns {Seeds} */
export function seedsFor(commitment) {
  if (recall("seeds")?.commitment !== commitment) remember("seeds", { commitment, client_seed: randomHex() });
  return recall("seeds");
}

/** @param {string} round @param {Seeds} seeds */
export function noteSent(round, { commitment, client_seed }) {
  remember("sent", [...sent(), { round, commitment, client_seed }].slice(-MAX_ROUNDS_KEPT));
}

/** What this tab bet with in a round, if it was this tab. @param {string} round */
export function sentIn(round) {
  return sent().findLast((each) => each.round === round);
}

/** @returns {(Seeds & {round: string})[]} */
function sent() {
  return recall("sent") ?? [];
}
