// The player's part in each shuffle: a random seed, made only after the server has committed to its own.

import { recall, remember } from "../memory.js";
import { toHex } from "./sha256.js";

const MOST_KEPT = 200;

export function randomHex() {
  return toHex(crypto.getRandomValues(new Uint8Array(16)));
}

/** The seed that this tab made for a commitment, if it made one. @param {string} commitment */
export function seedMadeFor(commitment) {
  return made().find(([each]) => each === commitment)?.[1];
}

/** The same seed until that shoe starts, so that the server cannot try several. @param {string} commitment */
export function seedFor(commitment) {
  const known = seedMadeFor(commitment);
  if (known) return known;
  const seed = randomHex();
  remember("seeds", [...made(), [commitment, seed]].slice(-MOST_KEPT));
  return seed;
}

/** @returns {[commitment: string, seed: string][]} */
function made() {
  return recall("seeds") ?? [];
}
