// The settings pages for calls: what the agent knows, how it sounds, trying it, connecting it, and who may sign in.

import { announce, confirmed, knowingly } from "./actions.js";
import { json, renew, request, signedIn } from "./api.js";
import { byId, h } from "./dom.js";
import { about, choice, field, subheading } from "./forms.js";
import { button, empty, tag } from "./parts.js";
import { changed } from "./settings_venue.js";

const LONG_MS = 180_000;
const MOST_BYTES = 10_000_000;
const STAGES = { stt: "Hearing", llm: "Understanding", tts: "Speaking" };
const VOICES = { "en_US-ljspeech-medium": "American, a woman", "en_US-john-medium": "American, a man", "en_GB-cori-high": "British, a woman" };

/** For a control beside a form's own button. What `work` throws is shown in the form. */
export const beside = (work) => async (event) => {
  const problem = event.target.closest("form").querySelector(":scope > .problem");
  problem.textContent = "";
  try {
    await work(event);
  } catch (error) {
    problem.textContent = error.message;
    problem.scrollIntoView({ block: "nearest" });
  }
};

export function fileField(label, hint, accept, take) {
  const made = field(label, "file", "", { type: "file", accept, hint, wide: true });
  made.querySelector("input").onchange = beside(async ({ target }) => {
    const [file] = target.files;
    target.value = "";
    if (file?.size > MOST_BYTES) throw new Error("A file can be up to 10 MB.");
    if (file) await take(file);
  });
  return made;
}

export function documentsPage({ documents, reload }) {
  async function upload(file) {
    const path = `/owner/uploads/documents/${encodeURIComponent(file.name)}`;
    if (await knowingly((override) => request("PUT", `${path}?override=${override}`, { body: file, patienceMs: LONG_MS }), "Replace it")) await reload();
  }
  async function addAnswer() {
    const [question, answer] = ["question", "answer"].map((name) => byId(`field-${name}`).value.trim());
    if (question || answer) await request("POST", "/owner/answers", { body: { question, answer }, patienceMs: LONG_MS });
    return Boolean(question);
  }
  const remove = (name) =>
    beside(async () => {
      if (!(await confirmed(`Remove ${name}?`, "Yes, remove it"))) return;
      await request("DELETE", `/owner/documents/${encodeURIComponent(name)}`);
      await reload();
    });
  const another = beside(async () => {
    if (!(await addAnswer())) return;
    await reload();
    announce("Added.");
    byId("field-question").focus();
  });
  const row = (name) => h("li", { class: "top" }, h("span", {}, name), button("Remove", name, remove(name), { type: "button" }));
  return {
    fields: [
      about("The agent answers callers’ other questions from these, such as on parking, dogs or gift cards. It never guesses."),
      h("div", { class: "wide" }, documents.length ? h("ul", { class: "listing", "aria-label": "Documents" }, documents.map(row)) : empty("No documents yet.")),
      fileField("Add a document", "PDF, text, Markdown, a saved web page, or a CSV of questions and answers. Up to 10 MB.", ".pdf,.txt,.md,.html,.htm,.csv", upload),
      subheading("Or write an answer"),
      field("Question", "question", "", { maxlength: 200, placeholder: "Is there parking?", wide: true }),
      field("Answer", "answer", "", { maxlength: 1000, tag: "textarea", rows: 2, wide: true }),
      h("div", { class: "wide" }, h("button", { type: "button", onclick: another }, "Add it, and write another")),
    ],
    save: addAnswer,
  };
}

export async function voicePage({ values, change }) {
  const { providers, local_voices: local } = await json("GET", "/owner/connections");
  const { provider } = providers.find(({ stage }) => stage === "tts");
  const key = `voice.${provider}`;
  const opening = `Thanks for calling ${values.name}.`;
  const player = h("audio", { controls: true, hidden: true, "aria-label": "Sample" });
  const hear = beside(async ({ target }) => {
    const { greeting, [key]: voice } = target.form.elements;
    const body = { text: `${greeting.value.trim() || opening} I'm an automated assistant. How can I help?`, voice: voice.value.trim() || null };
    target.textContent = "Making it…";
    const response = await request("POST", "/owner/voice-sample", { body, patienceMs: LONG_MS }).finally(() => (target.textContent = "Hear a sample"));
    URL.revokeObjectURL(player.src);
    Object.assign(player, { src: URL.createObjectURL(await response.blob()), hidden: false });
    player.play().catch(() => null); // A browser that will not start it still shows its play button.
  });
  const names = [["", "The standard voice"], ...[...new Set([...local, values[key]])].filter(Boolean).map((name) => [name, VOICES[name] ?? name])];
  return {
    fields: [
      field("Greeting", "greeting", values.greeting, { wide: true, maxlength: 200, placeholder: opening, hint: "It is always followed by “I’m an automated assistant. How can I help?”" }),
      provider === "piper" ? choice("Voice", key, values[key], names, { hint: "A voice is downloaded the first time that it is used." }) : field("Voice", key, values[key], { hint: `A voice’s name or id at ${provider}. Empty for the standard one.` }),
      h("div", { class: "wide actions" }, h("button", { type: "button", onclick: hear }, "Hear a sample"), player),
    ],
    save: (typed) => change(changed(typed, values)),
  };
}

export function testCallPage() {
  const href = `/?${new URLSearchParams({ venue: signedIn().venue, test: "yes" })}`;
  return {
    fields: [
      about("Ring your own agent, by voice or by typing. It uses your hours, tables, menu and documents, but nothing that it books or orders is real."),
      h("ul", { class: "wide bullets" }, ["Ask for a table for tomorrow evening.", "Order two things from your menu.", "Ask something that guests often ask."].map((idea) => h("li", {}, idea))),
      h("p", { class: "wide" }, h("a", { class: "button", href, target: "_blank" }, "Start a test call in a new tab")),
    ],
  };
}

export async function phonePage({ values, change }) {
  const state = await json("GET", "/owner/connections");
  const line = (name, isOn, words) => h("li", { class: "top" }, h("span", {}, name), tag(words, isOn ? "seated" : "late"));
  const set = (name, isOn) => line(name, isOn, isOn ? "Set" : "Not set");
  const provider = ({ stage, provider: name, local, state: how }) => line(`${STAGES[stage]}: ${name}${local ? ", on this machine" : ""}`, how === "ready", how === "ready" ? (local ? "Ready" : "Key set") : "Refusing requests");
  const code = (text) => h("code", {}, text);
  const address = state.is_public ? state.address : "https://your-public-address";
  return {
    fields: [
      about("Guests can already call from a browser, at ", h("a", { href: `/?venue=${encodeURIComponent(signedIn().venue)}`, target: "_blank" }, state.address), ". A phone number needs an account with a carrier, and a few lines in the server’s .env file. Whoever started the server can add those."),
      h(
        "ol",
        { class: "wide bullets" },
        h("li", {}, "Buy a number at Twilio. Put it on the first page as your phone number, or forward yours to it."),
        h("li", {}, "In .env, set ", code("TWILIO_AUTH_TOKEN"), ", ", code("TWILIO_ACCOUNT_SID"), " and ", code("HOSTLINE_PUBLIC_URL"), ", the server’s public https address. Start the server again."),
        h("li", {}, "On the number’s page at Twilio, send calls to ", code(`${address}/v1/twilio/voice`), " and messages to ", code(`${address}/v1/twilio/sms`), "."),
      ),
      subheading("How it stands"),
      h("ul", { class: "wide listing" }, set("A public address", state.is_public), set("Twilio, for calls", state.twilio_calls), set("Twilio, for texts", state.twilio_texts), line("LiveKit, for other carriers and transfers", state.livekit, state.livekit ? "Set" : "Not set, and optional"), state.providers.map(provider)),
      subheading("Texts"),
      field("Send texts from", "texts.from", values["texts.from"], { type: "tel", hint: "Your Twilio number. Empty for no texts." }),
      field("Most texts in a day", "texts.per_day", values["texts.per_day"], { type: "number", min: 1 }),
      field("Reminder, hours before a table", "texts.remind_hours", values["texts.remind_hours"], { type: "number", min: 0, hint: "0 for none." }),
    ],
    save: (typed) => change(changed(typed, values)),
  };
}

export function passwordsPage() {
  const password = (label, name, hint) => field(label, name, "", { type: "password", minlength: 10, maxlength: 200, autocomplete: "new-password", hint });
  return {
    fields: [
      about("Staff see everything but these settings. Whoever used a password that you change is signed out."),
      password("New staff password", "staff", "10 characters or more. Empty to keep the present one."),
      password("New owner’s password", "owner", "Yours alone. Empty to keep the present one."),
    ],
    async save({ staff, owner }) {
      if (!staff && !owner) throw new Error("Type a new password.");
      await renew(json("PUT", "/staff/passwords", { body: { staff: staff || null, owner: owner || null } }));
    },
  };
}
