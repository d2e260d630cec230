// What the page shows of one call.

import { cardsFor, confirmations } from "./details.js";
import { byId, element } from "./dom.js";
import { label } from "./format.js";
import { wordsFor } from "./notices.js";
import { keep } from "./receipts.js";

const ACTIVITIES = {
  connecting: "Connecting…",
  reconnecting: "Reconnecting…",
  listening: "Listening",
  thinking: "Thinking",
  speaking: "Speaking",
  ended: "Call ended",
};
const page = document.body;

export function showNotice(notice) {
  const [title, advice] = wordsFor(notice) ?? [];
  byId("notice").replaceChildren(...(title ? [element("strong", "", title), ` ${advice}`] : []));
}

export class View {
  #transcript;
  #voice;
  #pushToTalk;
  #muted = false;
  #activity = "connecting";
  #announced = new Set();
  #shownState;
  #replaced = false;

  constructor(transcript, { voice, pushToTalk }) {
    this.#transcript = transcript;
    this.#voice = voice;
    this.#pushToTalk = voice && pushToTalk;
    transcript.clear();
    showNotice(null);
    byId("drafts").replaceChildren();
    byId("agent").textContent = byId("message").value = "";
    byId("talk").hidden = !this.#pushToTalk;
    byId("mute").hidden = !voice || pushToTalk;
    this.setMuted(false);
    this.#enter("connecting");
    this.#announce("Connecting.");
    byId("hang-up").focus();
  }

  /** The next call has the page now. */
  retire() {
    this.#replaced = true;
  }

  answered(agent) {
    page.classList.add("conversing");
    this.#enter("live");
    this.agent(agent);
    this.activity(this.#activity === "connecting" ? "listening" : this.#activity);
    // Off the hang-up button, where a stray space would end the call.
    byId(this.#pushToTalk ? "talk" : this.#voice ? "mute" : "message").focus();
    this.#announce("Connected.");
  }

  agent(name) {
    byId("agent").textContent = label(name);
  }

  activity(activity) {
    this.#activity = activity;
    const shown = page.dataset.phase === "connecting" ? "connecting" : activity;
    const deaf = this.#muted ? "Muted" : !this.#voice && "Your turn";
    page.dataset.activity = shown;
    byId("activity").textContent = (shown === "listening" && deaf) || ACTIVITIES[shown];
  }

  caption(caption) {
    this.#transcript.caption(caption);
  }

  state(state) {
    const before = [...document.querySelectorAll("#details .card")].map((card) => card.textContent);
    keep(state.receipts ?? []);
    const json = JSON.stringify(state);
    if (this.#replaced || json === this.#shownState) return; // Redrawing would lose a screen reader's place.
    this.#shownState = json;
    byId("drafts").replaceChildren(...cardsFor(state, page.dataset.currency));
    // A phone has room for one or two.
    [...document.querySelectorAll("#details .card")].find((card) => !before.includes(card.textContent))?.scrollIntoView({ block: "nearest" });
    const news = confirmations(state).filter((sentence) => !this.#announced.has(sentence));
    for (const sentence of news) this.#announced.add(sentence);
    if (news.length) this.#announce(news.join(" "));
  }

  setMuted(muted) {
    this.#muted = muted;
    byId("mute").setAttribute("aria-pressed", muted);
    // A screen reader that read captions into an open microphone would be taken for the caller.
    const open = this.#voice && !this.#pushToTalk && !muted;
    byId("transcript").setAttribute("aria-live", open ? "off" : "polite");
    this.activity(this.#activity);
  }

  stalled(isStalled) {
    if (isStalled) this.activity("reconnecting");
    else if (this.#activity === "reconnecting") this.activity("listening");
    showNotice(isStalled ? "stalled" : null);
  }

  microphoneLost() {
    this.#voice = this.#pushToTalk = false;
    byId("talk").hidden = byId("mute").hidden = true;
    this.setMuted(false);
    showNotice("microphone_lost");
    byId("message").focus();
  }

  ended(notice) {
    const answered = page.dataset.phase === "live";
    this.#transcript.finish();
    page.classList.toggle("conversing", answered);
    this.#enter(answered ? "ended" : "idle");
    this.activity("ended");
    if (!answered) delete page.dataset.activity;
    byId("agent").textContent = "";
    byId("start").lastChild.textContent = answered ? "Call again" : "Start a call";
    byId(this.#voice ? "start" : "start-typing").focus();
    showNotice(notice === "silence" && !this.#voice ? "idle" : notice);
    this.#announce(notice ? "" : "Call ended.");
  }

  #enter(phase) {
    const on = phase === "connecting" || phase === "live";
    page.dataset.phase = phase;
    byId("before").hidden = on;
    byId("during").hidden = !on;
    for (const id of ["talk", "mute", "message", "send"]) byId(id).disabled = phase !== "live";
    this.activity(this.#activity);
  }

  #announce(text) {
    byId("announcer").textContent = text;
  }
}
