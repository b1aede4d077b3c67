// The committed shuffle, version 1, as docs/fairness.md specifies it.

import { fromHex, hmac, sha256, toHex } from "./sha256.js";

export const SHUFFLE_VERSION = 1;

const DECK = [..."SHDC"].flatMap((suit) => [..."A23456789TJQK"].map((rank) => rank + suit));
const utf8 = (/** @type {string} */ text) => new TextEncoder().encode(text);

/** @param {string} serverSeed */
export function commitmentOf(serverSeed) {
  return toHex(sha256(utf8("cutcard/commit/v1\0"), fromHex(serverSeed)));
}

/** @param {string} serverSeed @param {string} clientSeed @returns {Generator<number, never>} */
function* randomWords(serverSeed, clientSeed) {
  const [key, client, counter] = [fromHex(serverSeed), sha256(utf8(clientSeed)), new DataView(new ArrayBuffer(8))];
  for (let number = 0n; ; number++) {
    counter.setBigUint64(0, number);
    const block = new DataView(hmac(key, utf8("cutcard/shuffle/v1\0"), client, new Uint8Array(counter.buffer)).buffer);
    for (let offset = 0; offset < block.byteLength; offset += 4) yield block.getUint32(offset);
  }
}

/**
 * The whole shoe, in dealing order.
 * @param {string} serverSeed @param {Pick<ShoeOfRound, "client_seed" | "decks" | "left_out">} shoe
 */
export function shuffled(serverSeed, { client_seed, decks, left_out }) {
  const cards = Array.from({ length: decks }, () => DECK).flat();
  for (const card of left_out) cards.splice(cards.indexOf(card), 1);
  const words = randomWords(serverSeed, client_seed);
  for (let position = 0; position < cards.length - 1; position++) {
    const choices = cards.length - position;
    let word = words.next().value;
    while (word >= 2 ** 32 - (2 ** 32 % choices)) word = words.next().value;
    const other = position + (word % choices);
    [cards[position], cards[other]] = [cards[other], cards[position]];
  }
  return cards;
}
