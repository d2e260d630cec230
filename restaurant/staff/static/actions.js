// Sends what staff do, and says how it went, on screen and to a screen reader.

import { request } from "./api.js";
import { byId } from "./dom.js";
import { refresh } from "./live.js";

const SHOWN_MS = { news: 6000, trouble: 15_000 };
const SECOND_TAP_MS = 900;
const SAME_SPOT_PX = 40;
let timer;
let lastTap = null;
let deafUntil = 0;

// An action moves another button under the finger, and a second tap must not land on that.
document.addEventListener(
  "click",
  (event) => {
    const isSameSpot = lastTap && Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) < SAME_SPOT_PX;
    if (event.detail && isSameSpot && performance.now() < deafUntil) {
      event.stopPropagation();
      event.preventDefault();
    } else {
      lastTap = event.detail ? { x: event.clientX, y: event.clientY } : null;
      deafUntil = 0;
    }
  },
  { capture: true },
);

export function announce(text, where = "news") {
  for (const id of Object.keys(SHOWN_MS)) byId(id).textContent = id === where ? text : "";
  clearTimeout(timer);
  timer = setTimeout(() => (byId(where).textContent = ""), SHOWN_MS[where]);
}

/** With `anyway`, a refusal by one of the venue's rules is put to the staff, on a button with that label. */
export async function act(done, method, path, body, anyway) {
  deafUntil = performance.now() + SECOND_TAP_MS;
  try {
    const send = (override) => request(method, override ? `${path}?override=true` : path, { body });
    if (await (anyway ? knowingly(send, anyway) : send(false))) announce(done);
  } catch (error) {
    announce(error.message, "trouble");
  }
  await refresh();
}

/** What `send` gives, or null if it was refused and the staff let that stand. */
export async function knowingly(send, label) {
  try {
    return await send(false);
  } catch (error) {
    if (!error.canOverride) throw error;
    return (await confirmed(error.message, label, "Go back")) ? send(true) : null;
  }
}

export function confirmed(question, yes = "Yes, cancel it", no = "Keep it") {
  const dialog = byId("confirm");
  const [first, ...rest] = question.split("\n");
  byId("confirm-question").textContent = first;
  byId("confirm-detail").textContent = rest.join("\n");
  dialog.querySelector("[value=yes]").textContent = yes;
  dialog.querySelector("[value=no]").textContent = no;
  dialog.returnValue = "";
  dialog.showModal();
  deafUntil = 0;
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** `send` gets the form's fields, one submission at a time. What it throws is shown in the form. */
export function onSubmit(form, send) {
  const problem = form.querySelector(".problem");
  let sending = false;
  form.querySelector("[data-close]")?.addEventListener("click", () => form.closest("dialog").close());
  form.addEventListener("reset", () => (problem.textContent = ""));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    problem.textContent = "";
    try {
      await send(Object.fromEntries(new FormData(form)), event.submitter);
    } catch (error) {
      problem.textContent = error.message;
    }
    sending = false;
  });
  return form;
}
