// The operator's side of the page: the way back to their site, and messages to their page when it frames this one.

import { el, icon } from "./dom.js";
import { t } from "./language.js";
import { setup } from "./setup.js";
import { ownBets, ownSum } from "./table/rounds.js";

const listed = [location.origin, ...setup.origins];
// A browser that does not say who frames the page delivers only the message whose origin is right.
const framing = location.ancestorOrigins?.[0];
const origins = parent === window ? [] : listed.filter((origin) => !listed.includes(framing) || origin === framing);

/** @param {string} type @param {object} details */
export function tellOperator(type, details = {}) {
  for (const origin of new Set(origins)) parent.postMessage({ source: "cutcard", type, ...details }, origin);
}

/** @param {() => void} refresh called when the operator's page asks, as it may after a deposit */
export function listenToOperator(refresh) {
  addEventListener("message", ({ source, origin, data }) => {
    if (source === parent && origins.includes(origin) && data?.type === "refresh") refresh();
  });
}

/** Reports money and rounds when the player sees them, so that the operator's page cannot give a result away early. */
export class Reporter {
  /** @type {number | null} */
  #balance = null;
  #started = "";
  #ended = "";

  /** @param {View} view the first that the page gets */
  constructor({ round, session, table }) {
    if (round?.ended_at) this.#started = this.#ended = round.id;
    tellOperator("ready", { session: session.id, table: table.slug });
  }

  /** @param {number} balance @param {string} currency @param {Round | null} round @param {boolean} isAtRest */
  report(balance, currency, round, isAtRest) {
    if (round && ownBets(round).length) {
      if (this.#started !== round.id) tellOperator("round.started", { round: round.id });
      this.#started = round.id;
    }
    // A round is also over for a player who takes their bet back.
    const isOver = round?.id !== this.#started || round.ended_at || !ownBets(round).length;
    if (isAtRest && isOver && this.#ended !== this.#started) {
      const own = round?.id === this.#started ? round : null;
      const sums = { staked: ownSum(own, "staked"), returned: ownSum(own, "returned") };
      tellOperator("round.ended", { round: this.#started, ...sums, currency });
      this.#ended = this.#started;
      if (!round?.ended_at) this.#started = this.#ended = "";
    }
    if (balance !== this.#balance) tellOperator("balance", { balance, currency });
    this.#balance = balance;
  }
}

/**
 * Home takes the whole window. Deposit opens beside the table, so that the session and a hand in play go on.
 * @param {"home" | "deposit"} name @param {string | null | undefined} address @param {"tool" | "key"} look
 * @param {(go: () => void) => void} prepare does what must come first, and then calls `go`, or does not
 */
export function operatorLink(name, address, look, prepare = (go) => go()) {
  if (!address) return null;
  const attributes = { class: look, href: address, target: name === "home" ? "_top" : "_blank", rel: "noreferrer" };
  const label = name === "home" ? t("Back to the casino") : t("Deposit");
  const link =
    look === "tool"
      ? el("a", { ...attributes, "aria-label": label, title: label }, icon(name))
      : el("a", attributes, label);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // it opens elsewhere, and the table stays
    event.preventDefault();
    prepare(() => {
      tellOperator(name);
      el("a", attributes).click();
    });
  });
  return link;
}
