// Connects the page's controls to the call in progress.

import { Call } from "./call.js";
import { byId } from "./dom.js";
import { keep, showReceipts } from "./receipts.js";
import { Session } from "./session.js";
import { wireTalkButton } from "./talk-button.js";
import { Transcript } from "./transcript.js";
import { showNotice, View } from "./view.js";

const { obstacle, venue, clientUrl, clientIntegrity } = document.body.dataset;
const rehearsal = new URLSearchParams(location.search).has("test");
const transcript = new Transcript(byId("transcript"));
const message = byId("message");
const cancelPress = wireTalkButton(byId("talk"), (control) => call.talk(control));
let call;
let view;

function start(voice) {
  cancelPress();
  const manner = { voice, pushToTalk: byId("push-to-talk").checked };
  view?.retire();
  view = new View(transcript, manner);
  call = new Call(view);
  call.start({ ...manner, venue, rehearsal, clientUrl, clientIntegrity });
}

// These buttons take each other's place, so the second half of a double click must not land on the new one.
function onFirstClick(id, action) {
  byId(id).addEventListener("click", (event) => event.detail > 1 || action());
}

onFirstClick("start", () => start(true));
onFirstClick("start-typing", () => start(false));
onFirstClick("hang-up", () => call.hangUp());
addEventListener("pagehide", () => call?.leave());

byId("mute").addEventListener("click", () => {
  const muted = byId("mute").getAttribute("aria-pressed") !== "true";
  call.setMuted(muted);
  view.setMuted(muted);
});

message.addEventListener("input", () => call.setTyping(message.value !== ""));

byId("composer").addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = message.value.trim();
  if (!text) return;
  message.value = "";
  call.setTyping(false);
  try {
    await call.type(text);
    transcript.typed(text);
  } catch {
    message.value ||= text;
    showNotice("unsent");
  }
});

if (obstacle) {
  byId("before").hidden = true;
  showNotice(obstacle);
}

byId("test-call").hidden = !rehearsal;
showReceipts();
const left = Session.left();
if (left) {
  showNotice("reloaded");
  keep((await left.read())?.state.receipts ?? []); // Something may have been confirmed as the page went.
}
