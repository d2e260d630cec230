// The call log, beside the call that is open.

import { json } from "./api.js";
import { callDetail, callerOf, forgetRecording, outcomes } from "./call_detail.js";
import { byId, h, render } from "./dom.js";
import * as format from "./format.js";
import { OUTCOMES } from "./insights.js";
import { refresh } from "./live.js";
import { empty, onTyping, tag } from "./parts.js";
import { detailOf } from "./place.js";

const PAGE_SIZE = 25;
const cursors = [];
let shownId;

const [search, day] = [byId("call-search"), byId("call-day")];

function filter() {
  cursors.length = 0;
  refresh("calls");
}
onTyping(search, filter);
day.onchange = filter;

export async function readCalls() {
  const openId = detailOf("calls") ?? undefined;
  const date = day.validity.valid && day.value;
  const wanted = { q: search.value.trim(), since: date && format.midnight(date), until: date && format.midnight(format.addDays(date, 1)) };
  const query = new URLSearchParams(Object.entries({ ...wanted, limit: PAGE_SIZE, cursor: cursors.at(-1) }).filter(([, value]) => value));
  const [page, call] = await Promise.all([json("GET", `/call-log?${query}`), readCall(openId)]);
  const previousId = shownId;
  shownId = openId;
  if (openId !== previousId) forgetRecording();
  const none = empty(openId ? "That call is no longer in the log." : "Choose a call to read it.");
  render(
    byId("calls-view"),
    page.items.length || cursors.length || call
      ? h("div", { class: `calls ${call ? "reading" : ""}` }, log(page, openId), call ? callDetail(call, detailOf("calls", 1)) : none)
      : empty(wanted.q || date ? "No call matches." : "No calls yet."),
  );
  if (openId !== previousId) (call ? (byId("marked-turn") ?? byId("call-title")) : byId(`call-${previousId}`))?.focus();
}

async function readCall(id) {
  try {
    if (!id) return null;
    const path = `/call-log/${encodeURIComponent(id)}`;
    const [call, writes] = await Promise.all([json("GET", path), json("GET", `${path}/writes`)]);
    return { ...call, writes };
  } catch (error) {
    if (error.status === 404 || error.status === 422) return null;
    throw error;
  }
}

function log(page, openId) {
  const turnPage = (label, move) => h("button", { key: label, onclick: () => (move(), refresh()) }, label);
  return h(
    "div",
    { class: "log" },
    h("ul", { class: "card", "aria-label": "Call log" }, page.items.map((call) => entry(call, openId))),
    h(
      "div",
      { class: "actions" },
      cursors.length > 0 && turnPage("Newer calls", () => cursors.pop()),
      page.next && turnPage("Older calls", () => cursors.at(-1) === page.next || cursors.push(page.next)),
    ),
  );
}

function entry(call, openId) {
  const turns = format.count(call.metrics.turn_count, "turn");
  return h(
    "li",
    { key: call.id },
    h(
      "a",
      { id: `call-${call.id}`, href: `#calls/${call.id}`, "aria-current": call.id === openId && "true" },
      h("span", { class: "top" }, h("b", {}, callerOf(call)), h("span", { class: "quiet" }, format.moment(call.created_at))),
      h(
        "span",
        { class: "facts" },
        call.status === "active" && tag("Open", "seated"),
        call.status === "failed" && tag("Failed", "late"),
        call.rehearsal && tag("Test"),
        outcomes(call).map(({ outcome }) => tag(OUTCOMES[outcome])),
        h("span", {}, turns),
      ),
    ),
  );
}
