// What a period's calls brought in, and what to fix.

import { announce, onSubmit } from "./actions.js";
import { json, request, signedIn } from "./api.js";
import { byId, h } from "./dom.js";
import { field, form } from "./forms.js";
import * as format from "./format.js";
import { button, empty, tag } from "./parts.js";
import { detailOf } from "./place.js";

const PERIODS = { Today: [0, 0], Yesterday: [1, 1], "7 days": [6, 0], "30 days": [29, 0], Year: [364, 0] };
const MOST_COLUMNS = 62;
export const OUTCOMES = {
  booked: "Booked a table",
  ordered: "Placed an order",
  changed: "Made a change",
  cancelled: "Cancelled",
  waitlisted: "Joined the waitlist",
  late: "Running late",
  message: "Left a message",
  transferred: "Put through to staff",
  enquiry: "Only asked",
  unfinished: "Left before finishing",
  silent: "Said nothing",
};
const TROUBLES = { failed: "Something failed", misunderstood: "Misunderstood more than once", unfinished: "Left before finishing" };
const hourName = (hour) => new Date(Date.UTC(2000, 0, 1, hour)).toLocaleTimeString([], { hour: "numeric", timeZone: "UTC" });

export async function showInsights(board) {
  const today = format.dateField(board.now);
  const [from, to] = [detailOf("insights") ?? format.addDays(today, -6), detailOf("insights", 1) ?? today];
  const hadFocus = document.activeElement.id;
  showPeriod(today, from, to);
  byId(hadFocus)?.focus();
  const data = await json("GET", `/insights?${new URLSearchParams({ from, to })}`);
  const again = () => showInsights(board);
  byId("insights-view").replaceChildren(
    ...(data.calls
      ? [figures(data, board), h("div", { class: "panels" }, charts(data), questions(data, again), troubles(data))]
      : [empty("No call ended in this period.")]),
  );
}

function showPeriod(today, from, to) {
  const links = Object.entries(PERIODS).map(([name, back]) => {
    const days = back.map((count) => format.addDays(today, -count));
    return h("a", { id: `period-${back[0]}`, href: `#insights/${days.join("/")}`, "aria-current": String(days) === String([from, to]) && "true" }, name);
  });
  byId("periods").replaceChildren(...links);
  const fields = [byId("insights-from"), byId("insights-to")];
  for (const [at, input] of fields.entries()) {
    if (document.activeElement !== input) input.value = [from, to][at];
    input.onchange = () => fields.every((each) => each.value && each.validity.valid) && location.replace(`#insights/${fields[0].value}/${fields[1].value}`);
  }
}

function figures(data, board) {
  const figure = (name, value, note) => h("div", { class: "card" }, h("dt", {}, name), h("dd", {}, value, note && h("small", {}, note)));
  return h(
    "dl",
    { class: "figures" },
    figure("Calls", data.calls.toLocaleString(), `${data.went_badly.toLocaleString()} went badly`),
    figure("Guests booked", data.guests.toLocaleString()),
    figure("Order value", format.money(data.order_cents / 100, board.currency), "with tax"),
    figure("After hours", data.after_hours.toLocaleString(), `${Math.round((100 * data.after_hours) / data.calls)}% of calls`),
    figure("Wait for an answer", data.median_wait_ms === null ? "None" : format.delay(data.median_wait_ms), data.p90_wait_ms !== null && `9 calls in 10 under ${format.delay(data.p90_wait_ms)}`),
    figure("Cost", format.money(data.cost, "USD"), "of hosted providers"),
  );
}

const panel = (title, ...children) => h("section", { class: "card panel", "aria-label": title }, h("h3", {}, title), children);

function charts(data) {
  const length = Math.round((Date.parse(data.end) - Date.parse(data.start)) / 86_400_000) + 1;
  const per = Math.ceil(length / MOST_COLUMNS);
  const starts = Array.from({ length: Math.ceil(length / per) }, (_, at) => format.addDays(data.start, at * per));
  const within = (start) => data.by_day.filter(({ date }) => date >= start && date < format.addDays(start, per));
  const byDay = (name) => starts.map((start) => [format.shortDay(start), within(start).reduce((sum, day) => sum + day[name], 0)]);
  const span = per === 1 ? "day" : `${per} days`;
  return [
    panel("Calls by hour", columns(data.by_hour.map((calls, hour) => [hourName(hour), calls]))),
    panel("Calls by outcome", bars(Object.entries(data.by_outcome).map(([name, calls]) => [OUTCOMES[name], calls]))),
    length > 1 && [panel(`Calls by ${span}`, columns(byDay("calls"))), panel(`Guests booked by ${span}`, columns(byDay("guests")))],
  ];
}

function columns(pairs) {
  const most = Math.max(1, ...pairs.map(([, value]) => value));
  const column = ([name, value]) => h("li", { title: `${name}: ${value}`, "aria-label": `${name}: ${value}`, vars: { share: value / most } });
  const marks = [0, Math.floor(pairs.length / 2), pairs.length - 1].map((at) => h("span", {}, pairs[at][0]));
  return [h("p", { class: "axis" }, `At most ${most.toLocaleString()}`), h("ol", { class: "columns" }, pairs.map(column)), h("p", { class: "axis", "aria-hidden": "true" }, marks)];
}

function bars(pairs) {
  const most = Math.max(...pairs.map(([, value]) => value));
  return h("ul", { class: "bars" }, pairs.map(([name, value]) => h("li", {}, h("span", {}, name), h("i", { vars: { share: value / most } }), h("b", {}, value.toLocaleString()))));
}

function questions({ unanswered }, again) {
  function topic({ id, times, questions: [question, ...others] }) {
    async function dismiss() {
      await request("DELETE", `/owner/topics/${id}`).catch((error) => announce(error.message, "trouble"));
      await again();
    }
    const box = form([field("Answer", "answer", "", { required: true, maxlength: 1000, "aria-label": `Answer: ${question}` })], h("button", { class: "primary" }, "Add answer"), button("Dismiss", question, dismiss, { type: "button" }));
    onSubmit(box, async ({ answer }) => {
      await request("POST", "/owner/answers", { body: { question, answer, topic: id } });
      announce("Added. The next caller who asks will hear it.");
      await again();
    });
    return h("li", {}, h("p", { class: "tags" }, h("b", {}, question), tag(times === 1 ? "Once" : `${times} times`)), others.length > 0 && h("p", { class: "quiet" }, `Also: ${others.join(" · ")}`), signedIn().owner && box);
  }
  const note = h("p", { class: "quiet" }, signedIn().owner ? "Write each answer as you would say it. Allergens and dishes’ prices come only from the menu." : "The owner can add the answers.");
  return panel("Questions that got no answer", unanswered.length ? [note, h("ul", { class: "listing" }, unanswered.map(topic))] : empty("Every question was answered."));
}

function troubles({ troubles: calls }) {
  const entry = (call) => h("li", {}, h("a", { class: "top", href: `#calls/${call.session_id}/${call.trouble_turn}` }, h("span", {}, TROUBLES[call.trouble]), h("span", { class: "quiet" }, `${format.shortDay(call.day)}, ${hourName(call.hour)}`)));
  return panel("Calls that went badly", calls.length ? h("ul", { class: "listing" }, calls.map(entry)) : empty("None."));
}
