// What a tab remembers over a reload. A frame on another site may be refused storage, and its history entry is not.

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
  history.replaceState({ ...history.state, [key]: value }, "");
  try {
    sessionStorage.setItem(`cutcard:${key}`, JSON.stringify(value));
  } catch {
    // The history entry has it.
  }
}
