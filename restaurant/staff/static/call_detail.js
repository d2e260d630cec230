// One call: its figures, recording, latency and transcript, and the buttons that undo it or block its number.

import { act, announce, confirmed } from "./actions.js";
import { json, request } from "./api.js";
import { byId, h } from "./dom.js";
import * as format from "./format.js";
import { OUTCOMES } from "./insights.js";
import { latencyChart } from "./latency_chart.js";
import { refresh } from "./live.js";
import { phoneLink, tag } from "./parts.js";

const DOWNLOAD_MS = 300_000;
let recording = null;

export function callerOf({ state, calling_number: number }) {
  return state.caller?.name ?? (number ? format.phone(number) : "Unknown caller");
}

/** A call from before there were receipts shows only what it ended with in hand. */
export function outcomes({ state }) {
  const earlier = [state.reservation?.code && { outcome: "booked", key: state.reservation.code }, state.order?.code && { outcome: "ordered", key: state.order.code }];
  return state.receipts ?? earlier.filter(Boolean);
}

function recordLink({ outcome, key, fields }) {
  const href = { message: "#messages", waitlisted: `#book/${fields?.date}` }[outcome];
  return h("a", { href: href ?? `#book/find/${key}` }, href ? OUTCOMES[outcome] : `${OUTCOMES[outcome]}: #${key}`);
}

export function forgetRecording() {
  if (recording) URL.revokeObjectURL(recording.url);
  recording = null;
}

/** `marked` is the index of a turn to open it at. */
export function callDetail(call, marked) {
  const { metrics, cost } = call;
  const figures = {
    Length: format.duration(metrics.session_duration_ms),
    "Average reply": metrics.turn_count ? format.delay(metrics.avg_total_latency_ms) : "None",
    Cost: price(cost.total, cost.currency),
    Ended: call.end_reason ? format.sentence(call.end_reason) : "Not yet",
  };
  const usage = (line) => h("span", {}, `${line.provider} ${line.model}: ${price(line.cost, cost.currency)}`);
  return h(
    "article",
    { class: "card call", key: call.id, "aria-labelledby": "call-title" },
    h("a", { class: "back", href: "#calls" }, "All calls"),
    h("h3", { id: "call-title", tabindex: "-1" }, callerOf(call)),
    h("p", { class: "facts" }, h("span", {}, format.moment(call.created_at)), phoneLink(call.calling_number ?? call.state.caller?.phone)),
    !call.rehearsal && h("p", { class: "facts", key: "records" }, outcomes(call).map(recordLink)),
    !call.rehearsal && remedies(call),
    h("dl", {}, Object.entries(figures).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)))),
    cost.usage.length > 0 && h("p", { class: "facts", key: "usage" }, cost.usage.map(usage)),
    call.has_recording && player(call),
    call.latencies.length > 0 && latencyChart(call.latencies),
    h("h4", {}, "Transcript"),
    h("ol", { class: "transcript", "aria-label": "Transcript" }, call.transcript.map((each, at) => turn(each, String(at) === marked))),
  );
}

function remedies({ id, writes: { standing, undone, numbers } }) {
  return h(
    "div",
    { class: "actions", key: "remedies" },
    standing > 0 && h("button", { key: "undo", onclick: () => undo(id, standing) }, "Undo this call"),
    undone > 0 && tag(standing ? "Partly undone" : "Undone"),
    numbers.map(blockButton),
  );
}

async function undo(id, standing) {
  const question = `Undo all that this call did?\nIt made or changed ${format.count(standing, "record")}. What it made is cancelled, its messages are marked done, and what it changed is put back.`;
  if (!(await confirmed(question, "Yes, undo it", "Go back"))) return;
  try {
    const { items } = await json("POST", `/call-log/${id}/undo`);
    const left = items.filter(({ problem }) => problem).map((item) => `${recordName(item)}: ${item.problem}`);
    if (left.length) announce(`Not everything was undone. ${left.join(" ")}`, "trouble");
    else announce("The call is undone.");
  } catch (error) {
    announce(error.message, "trouble");
  }
  await refresh();
}

function recordName({ kind, record }) {
  return { waitlist: "Waitlist", messages: "Message" }[kind] ?? `#${record}`;
}

function blockButton({ phone, blocked }) {
  const [number, path] = [format.phone(phone), `/blocked-numbers/${encodeURIComponent(phone)}`];
  async function block() {
    const question = `Block ${number}?\nThe agent will take no booking, order or message from it or under it.`;
    if (await confirmed(question, "Yes, block it", "Go back")) await act(`${number} is blocked.`, "PUT", path);
  }
  const unblock = () => act(`${number} is no longer blocked.`, "DELETE", path);
  return h("button", { key: `${phone} ${blocked}`, onclick: blocked ? unblock : block }, `${blocked ? "Unblock" : "Block"} ${number}`);
}

function price(amount, currency) {
  return amount === null ? "No price known" : format.money(amount, currency, { maximumFractionDigits: 4 });
}

// An audio element cannot send the token, so the file is fetched and played from memory.
function player(call) {
  if (recording?.id === call.id) return h("audio", { id: "recording", controls: true, src: recording.url, "aria-label": "Recording" });
  async function load() {
    try {
      const response = await request("GET", `/call-log/${call.id}/recording`, { patienceMs: DOWNLOAD_MS });
      const url = URL.createObjectURL(await response.blob());
      forgetRecording();
      recording = { id: call.id, url };
    } catch (error) {
      return announce(error.message, "trouble");
    }
    await refresh();
    byId("recording")?.play?.().catch(() => null); // A browser that will not start it still shows its play button.
  }
  return h("button", { id: "recording", onclick: load }, "Play recording");
}

function turn({ role, speaker, text, interrupted, tool_calls: tools }, isMarked) {
  const who = role === "agent" ? "Agent" : "Caller";
  return h(
    "li",
    { class: role, id: isMarked && "marked-turn", tabindex: isMarked && "-1" },
    h("b", {}, speaker ? `${who} (${speaker})` : who),
    h("div", {}, h("p", {}, text, " ", interrupted && tag("Interrupted")), tools.map(toolCall)),
  );
}

function toolCall({ name, arguments: given, result, error, duration_ms: ms }) {
  return h(
    "details",
    {},
    h("summary", {}, h("code", {}, name), ` ${format.delay(ms)} `, error && tag("Failed", "late")),
    h("pre", {}, `Arguments: ${JSON.stringify(given, null, 2)}\n${error ? `Error: ${error}` : `Result: ${result ?? "none"}`}`),
  );
}
