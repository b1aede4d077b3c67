// The browser's Back button. Each open panel has a history entry, and so has a table that fills the window.

import { restoreMemory } from "./memory.js";

/** How to close each open panel, the topmost last. @type {(() => void)[]} */
const panels = [];
/** @type {(() => void) | null} */
let leave = null;
let isReturning = false; // the page itself is going back
let hasEnded = false;
let knownLength = history.length;

/** How many entries the page has added, up to the present one. @returns {number} */
const depth = () => history.state?.depth ?? 0;
const tableDepth = () => (leave ? 1 : 0);

/** @param {() => void} leaveTable called when Back would take the player from the table to the page before it */
export function watchBack(leaveTable) {
  // Around a frame, the page before is the operator's business. A new tab has none.
  if (parent === window && history.length > 1) leave = leaveTable;
  const address = location.href;
  addEventListener("popstate", () => {
    restoreMemory(address);
    if (isReturning) isReturning = false;
    else if (hasEnded) goBackFromPage();
    else {
      for (const close of panels.splice(Math.max(0, depth() - tableDepth()))) close();
      if (depth() < tableDepth()) leaveTable();
    }
    matchHistory();
  });
  matchHistory();
}

/** Returns what to call when the panel has closed. @param {() => void} close */
export function closeOnBack(close) {
  panels.push(close);
  matchHistory();
  return () => {
    if (panels.includes(close)) panels.splice(panels.indexOf(close), 1);
    matchHistory();
  };
}

/** Once the session has ended, Back leaves the page in one press. */
export function releaseBack() {
  hasEnded = true;
}

export function goBackFromPage() {
  history.go(-depth() - 1);
}

function matchHistory() {
  if (isReturning || hasEnded) return;
  const wanted = tableDepth() + panels.length;
  while (depth() < wanted) {
    history.pushState({ ...history.state, depth: depth() + 1 }, "");
    knownLength = history.length;
  }
  if (depth() === wanted) return;
  // If the framing page has added an entry since, going back would undo that too.
  isReturning = history.length === knownLength;
  if (isReturning) history.go(wanted - depth());
  else history.replaceState({ ...history.state, depth: wanted }, "");
}
