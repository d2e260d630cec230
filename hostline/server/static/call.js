// One call, from asking for the microphone to its end. It tells a view what to show, and draws nothing itself.

import { openMicrophone } from "./microphone.js";
import { noticeForEnding } from "./notices.js";
import { loadClient, RoomLine } from "./room-line.js";
import { Session } from "./session.js";
import { SocketLine } from "./socket-line.js";
import { Sound } from "./sound.js";

const ANSWER_WAIT_MS = 30_000;
// The server listens for a moment past the release, since people let go as the last word ends.
const RELEASE_TAIL_MS = 400;
const WATCH_MS = 4000;
const MOST_MISSES = 4;

export class Call {
  #view;
  #session;
  #line;
  #microphone;
  #cleanups = [];
  #answered = false;
  #over = false;
  #hearing = false;
  #typing = false;
  #toldMuted = false;
  #pushToTalk = false;
  #answerTimer;
  #releaseTimer;
  #stateVersion = 0;

  constructor(view) {
    this.#view = view;
  }

  async start({ voice, pushToTalk, venue, rehearsal, clientUrl, clientIntegrity }) {
    try {
      const sound = new Sound(); // Before any wait: browsers let sound start only from a click.
      this.#atEnd(() => sound.close());
      this.#pushToTalk = voice && pushToTalk;
      this.#hearing = voice && !pushToTalk;
      if (voice) await this.#openMicrophone();
      const hasClient = !this.#over && clientUrl && (await loadClient(clientUrl, clientIntegrity));
      if (this.#over) return;
      this.#session = await Session.create({ venue: venue || null, push_to_talk: this.#pushToTalk, rehearsal });
      this.#atEnd(() => this.#answered || this.#session.stop());
      if (!this.#over) await this.#connect(hasClient, sound);
    } catch (error) {
      if (!this.#over) console.warn(error);
      this.#end(error.notice ?? "unreachable");
    }
  }

  hangUp() {
    this.#end(null);
  }

  /** The page is going, perhaps only to be loaded again. */
  leave() {
    if (this.#answered && !this.#over) this.#session.remember();
    this.hangUp();
  }

  setMuted(muted) {
    this.#hearing = !muted;
    this.#applyHearing();
  }

  setTyping(typing) {
    this.#typing = typing;
    this.#applyHearing();
  }

  /** Push-to-talk's `press`, `release` or `cancel`. Between presses, only silence leaves the browser. */
  talk(control) {
    if (this.#over) return;
    clearTimeout(this.#releaseTimer);
    if (control === "press") this.setMuted(false);
    else this.#releaseTimer = setTimeout(() => this.setMuted(true), RELEASE_TAIL_MS);
    this.#line.control(control);
  }

  type(text) {
    return this.#line.type(text);
  }

  async #openMicrophone() {
    const microphone = (this.#microphone = await openMicrophone());
    this.#atEnd(() => microphone.stop());
    microphone.enabled = this.#hearing;
    microphone.addEventListener("ended", () => {
      this.setMuted(true);
      this.#view.microphoneLost();
    });
  }

  async #connect(hasClient, sound) {
    const whileOn = (handler) => (argument) => this.#over || handler(argument);
    const listener = {
      event: whileOn((event) => this.#onEvent(event)),
      caption: whileOn((caption) => this.#view.caption(caption)),
      activity: whileOn((activity) => this.#view.activity(activity)),
      closed: whileOn((notice) => this.#onClosed(notice)),
    };
    if (this.#session.livekit && !hasClient) console.warn("livekit-client did not load, so the call uses the WebSocket.");
    const Line = this.#session.livekit && hasClient ? RoomLine : SocketLine;
    this.#line = new Line(this.#session, listener, sound);
    this.#atEnd(() => this.#line.close());
    // In a room the server decides when to give up on a worker, so the page waits longer than it does.
    const queueMs = Line === RoomLine ? 1000 * this.#session.livekit.answer_wait_s : 0;
    this.#answerTimer = setTimeout(() => this.#end("unanswered"), ANSWER_WAIT_MS + queueMs);
    await this.#line.open(this.#microphone);
    this.#applyHearing(); // Publishing a track turns it on.
  }

  #applyHearing() {
    if (this.#microphone) this.#microphone.enabled = this.#hearing;
    // The agent waits longer for a muted caller, which is what someone who is typing needs too.
    const muted = this.#typing || !(this.#hearing || this.#pushToTalk);
    if (this.#answered && !this.#over && muted !== this.#toldMuted) {
      this.#toldMuted = muted;
      this.#line.control(muted ? "mute" : "unmute");
    }
  }

  #onEvent({ type, data }) {
    if (data.state) {
      this.#stateVersion++;
      this.#view.state(data.state);
    }
    if (type === "session_started") {
      this.#answered = true;
      clearTimeout(this.#answerTimer);
      this.#applyHearing();
      this.#view.answered(data.agent);
      if (this.#line instanceof SocketLine) this.#watchServer();
    } else if (type === "handoff") {
      this.#view.agent(data.to_agent);
    } else if (type === "tool_call") {
      this.#refreshState(); // Or the details would wait until the agent had finished talking about them.
    } else if (type === "session_ended" || type === "session_failed") {
      this.#end(noticeForEnding(data.reason, this.#answered));
    }
  }

  /** A server that hangs keeps its socket open, and a quiet call sends nothing over it. */
  async #watchServer() {
    for (let misses = 0; !this.#over; await new Promise((resolve) => setTimeout(resolve, misses ? 0 : WATCH_MS))) {
      const [isUp] = await Promise.all([this.#session.isReachable(), misses && new Promise((resolve) => setTimeout(resolve, WATCH_MS))]);
      if (this.#over) return;
      if (misses || !isUp) this.#view.stalled(!isUp);
      misses = isUp ? 0 : misses + 1;
      if (misses === MOST_MISSES) this.#end("lost");
    }
  }

  async #refreshState() {
    const version = ++this.#stateVersion;
    const record = await this.#session.read();
    if (record && version === this.#stateVersion) this.#view.state(record.state);
  }

  async #onClosed(notice) {
    if (notice) return this.#end(notice);
    // A room can close just ahead of the event that says why.
    const reason = (await this.#session.read())?.end_reason;
    this.#end(this.#answered || reason === "no_worker" ? noticeForEnding(reason, this.#answered) : "unreachable");
  }

  /** What is acquired after a hang-up is let go at once. */
  #atEnd(cleanup) {
    if (this.#over) cleanup();
    else this.#cleanups.unshift(cleanup);
  }

  #end(notice) {
    if (this.#over) return;
    this.#over = true;
    clearTimeout(this.#answerTimer);
    for (const cleanup of this.#cleanups) cleanup();
    this.#view.ended(notice);
    if (this.#answered) this.#refreshState(); // Something may have been confirmed in the last moment.
  }
}
