// The newest view of the table: from the stream, from polling while that is down, and from the player's own requests.

import { pause } from "../pause.js";
import { Refusal } from "./api.js";

const POLL_MS = 1500;
const POLLS_BETWEEN_STREAMS = 8;
const FIRST_EVENT_MS = 4000; // a proxy that buffers the stream never passes it on
const SILENCE_MS = 25_000; // the server sends a heartbeat every ten seconds
const UNPAID_POLL_MS = 3000; // no event tells that waiting winnings have been paid
const GRACE_MS = 400; // after a deadline, for the news to come by itself

export class Feed {
  /** @type {View | null} */
  latest = null;
  #api;
  #listener;
  #clock = { server: Date.now(), local: performance.now() };
  hasEnded = false;
  #leaving = false;
  #stream = new AbortController();
  #alarm = 0;

  /**
   * @param {Api} api
   * @param {{view: (view: View) => void, online: (online: boolean) => void, ended: (code: string) => void}} listener
   */
  constructor(api, listener) {
    this.#api = api;
    this.#listener = listener;
    // A phone that wakes may hold a stream that died in its sleep.
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    addEventListener("focus", () => this.latest?.session.deposit_url && this.refresh());
    addEventListener("online", () => this.refresh());
    addEventListener("offline", () => this.#stream.abort());
  }

  /** The server's time, whatever the device's clock says. */
  now() {
    return this.#clock.server + performance.now() - this.#clock.local;
  }

  async run() {
    while (!this.hasEnded) {
      const polls = (await this.#listen()) ? 1 : POLLS_BETWEEN_STREAMS;
      for (let done = 0; done < polls && !this.hasEnded; done++) {
        await this.refresh();
        await pause(POLL_MS);
      }
    }
  }

  async refresh() {
    if (this.hasEnded) return;
    try {
      this.accept(await this.#api.table());
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.endsSession) return this.end(error.code);
      this.#listener.online(false);
      this.#stream.abort();
    }
  }

  /** Responses and events can overtake each other. @param {View} view */
  accept(view) {
    if (this.hasEnded) return;
    this.#listener.online(true);
    const held = this.latest;
    if (held && (view.version - held.version || Date.parse(view.now) - Date.parse(held.now)) < 0) return;
    this.latest = view;
    this.#clock = { server: Date.parse(view.now), local: performance.now() };
    const { blocked } = view.protection;
    const soon = blocked?.code === "winnings_unpaid" ? new Date(this.now() + UNPAID_POLL_MS).toISOString() : null;
    this.#lookAgainAt(view.round?.deadline, view.session.idle_at, blocked?.until, soon);
    this.#listener.view(view);
  }

  async leave() {
    this.#leaving = true;
    try {
      await this.#api.leave();
      this.end("left");
    } finally {
      this.#leaving = false;
    }
  }

  /** @param {string} code */
  end(code) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.#stream.abort();
    this.#listener.ended(this.#leaving ? "left" : code); // the stream may bring the news first
  }

  /** Any request makes the server act on an expired deadline. @param {(string | null | undefined)[]} times */
  #lookAgainAt(...times) {
    const due = Math.min(...times.map((time) => (time ? Date.parse(time) : Infinity)));
    clearTimeout(this.#alarm);
    // Spread out, so that a crowd does not ask all at once. A timer cannot hold much more than three weeks.
    const delay = Math.max(0, due - this.now()) + GRACE_MS * (1 + Math.random());
    this.#alarm = setTimeout(() => this.refresh(), Math.min(delay, 2 ** 30));
  }

  /** Read the stream until it breaks. Returns whether it worked at all. */
  async #listen() {
    const stream = new AbortController();
    this.#stream = stream;
    let watchdog = setTimeout(() => stream.abort(), FIRST_EVENT_MS);
    let unread = "";
    let worked = false;
    const response = await this.#api.stream(stream.signal).catch(() => null);
    const reader = response?.ok ? response.body?.pipeThrough(new TextDecoderStream()).getReader() : null;
    while (reader) {
      const chunk = await reader.read().catch(() => null);
      if (!chunk || chunk.done) break;
      clearTimeout(watchdog);
      watchdog = setTimeout(() => stream.abort(), SILENCE_MS);
      const events = (unread + chunk.value).split("\n\n");
      unread = events.pop() ?? "";
      for (const event of events) this.#handle(event);
      worked = true;
    }
    clearTimeout(watchdog);
    return worked;
  }

  /** @param {string} event */
  #handle(event) {
    const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(event) ?? [];
    if (name === "view") this.accept(JSON.parse(data));
    if (name === "closed") this.end(JSON.parse(data).code);
  }
}
