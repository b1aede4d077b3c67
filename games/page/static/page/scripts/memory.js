// What a tab remembers over a reload. A frame on another site may be refused storage, and its history entry is not.

/** The newest of everything, which an earlier history entry may lack. @type {Record<string, unknown>} */
const remembered = { ...history.state };

/** @param {string} key @returns {any} */
export function recall(key) {
  try {
    return history.state?.[key] ?? JSON.parse(sessionStorage.getItem(`cutcard:${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value */
export function remember(key, value) {
  remembered[key] = value;
  history.replaceState({ ...history.state, [key]: value }, "");
  try {
    sessionStorage.setItem(`cutcard:${key}`, JSON.stringify(value));
  } catch {
    // The history entry has it.
  }
}

/** Brings the entry that Back has led to up to date. @param {string} address which holds the chosen language */
export function restoreMemory(address) {
  history.replaceState({ ...remembered, depth: history.state?.depth }, "", address);
}
