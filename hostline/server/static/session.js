// The server's side of one call. Addresses are relative, so the page works under a proxy's path.

import { Trouble } from "./notices.js";

const DEADLINE_MS = 15_000;
const STORED = "hostline-call";
const RETRY_MS = 1000;
const REFUSALS = { 403: "closed", 422: "no_venue" };

export class Session {
  static async create(wishes) {
    const response = await fetch("v1/calls", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(wishes),
      signal: AbortSignal.timeout(DEADLINE_MS),
    }).catch((error) => {
      throw new Trouble("unreachable", error);
    });
    if (response.ok) return new Session(await response.json());
    // A full server asks for a second's wait, and a used-up allowance for longer.
    if (response.status === 429) throw new Trouble(response.headers.get("Retry-After") > 1 ? "too_many" : "busy");
    throw new Trouble(REFUSALS[response.status] ?? "failed");
  }

  /** The call that this tab was on when it was last left, if any. It is given only once. */
  static left() {
    try {
      const stored = JSON.parse(sessionStorage.getItem(STORED));
      sessionStorage.removeItem(STORED);
      return stored && new Session(stored);
    } catch {
      return null; // A browser may refuse storage.
    }
  }

  /** So that the page can still read how the call ended after a reload. */
  remember() {
    try {
      sessionStorage.setItem(STORED, JSON.stringify({ id: this.id, token: this.token }));
    } catch (error) {
      console.warn(error);
    }
  }

  /** Whether the server answers at all. It needs no token, so it uses up no allowance. */
  isReachable() {
    return fetch("healthz", { cache: "no-store", signal: AbortSignal.timeout(DEADLINE_MS / 3) }).then(() => true, () => false);
  }

  constructor({ id, token, livekit }) {
    this.id = id;
    this.path = `v1/sessions/${id}`;
    this.token = token;
    this.livekit = livekit;
  }

  audioUrl(rate) {
    const url = new URL(`${this.path}/audio`, document.baseURI);
    url.protocol = url.protocol.replace("http", "ws");
    url.search = new URLSearchParams({ token: this.token, rate, captions: true });
    return url;
  }

  /** The record, or null if it cannot be had. */
  read() {
    return this.#request("", { signal: AbortSignal.timeout(DEADLINE_MS / 3) })
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
  }

  stop() {
    this.#request("/stop", { method: "POST", keepalive: true }).catch(() => {}); // It also ends by itself.
  }

  /** Reports every event until `signal` aborts, resuming after a break. `EventSource` cannot send the token. */
  async follow(onEvent, signal) {
    let lastId = 0;
    while (!signal.aborted) {
      try {
        const response = await this.#request("/events", { signal }, lastId ? { "Last-Event-ID": lastId } : {});
        for await (const line of linesOf(response.body)) {
          if (!line.startsWith("data: ")) continue;
          const event = JSON.parse(line.slice("data: ".length));
          lastId = event.id;
          onEvent(event);
        }
      } catch (error) {
        if (!signal.aborted) console.warn("The event stream broke.", error);
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  #request(suffix, options, headers = {}) {
    return fetch(this.path + suffix, { ...options, headers: { Authorization: `Bearer ${this.token}`, ...headers } });
  }
}

async function* linesOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    yield* lines;
  }
}
