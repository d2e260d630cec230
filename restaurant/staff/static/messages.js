// What callers left for the staff, and the latest texts.

import { act } from "./actions.js";
import { byId, h, render } from "./dom.js";
import * as format from "./format.js";
import { button, empty, folded, phoneLink, tag } from "./parts.js";

const KINDS = { person: "Asked for a person", other: "Message" };

export function showMessages(board) {
  const cards = (status) => board.messages.filter((message) => message.status === status).map((m) => card(m, board));
  const waiting = cards("new");
  render(
    byId("messages-view"),
    waiting.length ? h("ul", { class: "tickets", "aria-label": "New messages" }, waiting) : empty("No new messages."),
    folded("Recently done", cards("done"), { class: "tickets" }),
    board.texts && [h("h3", { class: "subtitle" }, "Texts"), board.texts.length ? h("ul", { class: "card texts listing", "aria-label": "Texts" }, board.texts.map((each) => text(each, board))) : empty("No texts yet.")],
  );
}

function text({ phone, body, status, reason, created_at: at }, board) {
  const mark = tag(format.sentence(status), { sent: "seated", failed: "late", not_sent: "late" }[status]);
  return h(
    "li",
    {},
    h("p", { class: "facts" }, h("span", {}, status === "received" ? "From " : "To ", phoneLink(phone)), h("span", {}, format.when(at, board.now)), mark, reason && h("span", {}, reason)),
    h("p", {}, body),
  );
}

function card(message, board) {
  const name = message.name ?? "A caller";
  const [label, status] = message.status === "new" ? ["Mark done", "done"] : ["Reopen", "new"];
  const mark = () => act(`The message is marked ${status}.`, "PATCH", `/messages/${message.id}`, { status });
  const kind = tag(KINDS[message.kind] ?? format.sentence(message.kind), message.kind === "complaint" ? "late" : "");
  return h(
    "li",
    { key: message.id, class: "card ticket" },
    h("div", { class: "top" }, h("h3", {}, name), h("span", { class: "quiet" }, format.when(message.created_at, board.now))),
    h("p", { class: "facts" }, kind, phoneLink(message.phone)),
    h("p", { class: "lines" }, message.text),
    h("div", { class: "actions" }, button(label, `message from ${name}`, mark)),
  );
}
