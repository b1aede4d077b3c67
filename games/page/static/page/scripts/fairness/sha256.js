// SHA-256 (FIPS 180-4) and its HMAC (RFC 2104). The browser's own is missing on a page that is served or framed
// over plain HTTP, and the check of a shuffle must work there too. Nothing here handles a secret.

const BLOCK_BYTES = 64;

/** @type {number[]} */
const PRIMES = [];
for (let number = 2; PRIMES.length < 64; number++) {
  if (PRIMES.every((prime) => number % prime)) PRIMES.push(number);
}
const fractionBits = (/** @type {number} */ root) => Math.floor((root % 1) * 2 ** 32);
const START = PRIMES.slice(0, 8).map((prime) => fractionBits(Math.sqrt(prime)));
const CONSTANTS = PRIMES.map((prime) => fractionBits(Math.cbrt(prime)));

/** @param {number} word @param {number} bits */
const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

/** @param {ArrayLike<number>[]} parts hashed as one message */
export function sha256(...parts) {
  const message = parts.flatMap((part) => Array.from(part));
  const padded = new Uint8Array(Math.ceil((message.length + 9) / BLOCK_BYTES) * BLOCK_BYTES);
  padded.set([...message, 0x80]);
  const input = new DataView(padded.buffer);
  input.setBigUint64(padded.length - 8, BigInt(message.length * 8));

  let state = START;
  for (let offset = 0; offset < padded.length; offset += BLOCK_BYTES) {
    state = compress(
      state,
      Array.from({ length: 16 }, (_, index) => input.getUint32(offset + index * 4)),
    );
  }
  return Uint8Array.from(state.flatMap((word) => [word >>> 24, word >>> 16, word >>> 8, word]));
}

/** @param {number[]} state @param {number[]} words */
function compress(state, words) {
  for (let index = 16; index < 64; index++) {
    const [early, late] = [words[index - 15], words[index - 2]];
    const mixed =
      (rotate(early, 7) ^ rotate(early, 18) ^ (early >>> 3)) + (rotate(late, 17) ^ rotate(late, 19) ^ (late >>> 10));
    words[index] = (words[index - 16] + words[index - 7] + mixed) | 0;
  }
  let [a, b, c, d, e, f, g, h] = state;
  for (let index = 0; index < 64; index++) {
    const first =
      h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + CONSTANTS[index] + words[index];
    const second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    [a, b, c, d, e, f, g, h] = [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
  }
  return [a, b, c, d, e, f, g, h].map((word, index) => (word + state[index]) | 0);
}

/** @param {Uint8Array} key of one block at most @param {ArrayLike<number>[]} parts */
export function hmac(key, ...parts) {
  const padded = (/** @type {number} */ mask) =>
    Array.from({ length: BLOCK_BYTES }, (_, index) => (key[index] ?? 0) ^ mask);
  return sha256(padded(0x5c), sha256(padded(0x36), ...parts));
}

/** @param {Uint8Array} bytes */
export function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {string} hex */
export function fromHex(hex) {
  return Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}
