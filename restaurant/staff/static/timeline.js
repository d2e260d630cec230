// The day's reservations drawn against time, with a row for each table.

import { h } from "./dom.js";
import * as format from "./format.js";
import { addReservation, editReservation } from "./reservation_form.js";

const STEP_MS = 15 * 60_000;

/** A party that is seated stays so until it has left, or has had its table for as long again. */
export function standing(party, { now, late_grace_minutes: grace }) {
  const overstay = party.seated_at ? format.minutesBetween(party.starts_at, party.ends_at) : 0;
  if (party.left_at || format.minutesBetween(party.ends_at, now) >= overstay) return "over";
  if (party.seated_at) return "seated";
  return format.minutesBetween(party.starts_at, now) >= Math.max(grace, 1) ? "late" : "expected";
}

export function timeline(board, parties) {
  const [first, last] = [board.hours[0], board.hours.at(-1)].map(Date.parse);
  const at = (instant) => (Date.parse(instant) - first) / (last - first);
  const span = (period) => ({ from: at(period.starts_at), to: at(period.ends_at) });
  const isNow = at(board.now) >= 0 && at(board.now) <= 1;
  // A party keeps its row when the owner has since removed its table.
  const labels = new Set([...board.tables.map((table) => table.label), ...parties.flatMap((party) => party.table.split("+"))]);

  function addHere(event, table) {
    if (event.target.closest("button")) return;
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const offset = ((event.clientX - left) / width) * (last - first);
    addReservation(board, { table, at: first + Math.floor(offset / STEP_MS) * STEP_MS });
  }

  const row = (label) =>
    h(
      "div",
      { class: "row", key: label },
      h("span", { class: "table", "aria-hidden": "true" }, label),
      h(
        "div",
        { class: "lane", onclick: (event) => addHere(event, label) },
        board.services.map((service) => h("span", { class: "service", vars: span(service) })),
        isNow && h("span", { class: "now", key: "now", vars: { from: at(board.now) } }),
        parties.filter((party) => party.table.split("+").includes(label)).map((party) => block(party, board, span(party), label)),
      ),
    );

  const scale = h(
    "div",
    { class: "row scale", "aria-hidden": "true" },
    h("span", { class: "table" }, "Table"),
    h("div", { class: "lane" }, board.hours.slice(0, -1).map((hour) => h("span", {}, format.hour(hour)))),
  );
  return h(
    "div",
    { class: "timeline card", role: "group", "aria-label": "Timeline by table", tabindex: "0" },
    h("div", { class: "rows", vars: { hours: board.hours.length - 1 } }, scale, [...labels].map(row)),
  );
}

/** On a narrow screen, brings the present into view, or else the day's first party. */
export function scrollToAction(element) {
  const marks = element?.querySelectorAll(element.querySelector(".now") ? ".now" : ".party") ?? [];
  if (marks.length) element.scrollLeft = Math.min(...[...marks].map((mark) => mark.offsetLeft)) - element.clientWidth / 5;
}

function block(party, board, vars, table) {
  const state = standing(party, board);
  const hasAllergy = party.allergies.length > 0;
  const label = [
    party.name,
    format.count(party.party_size, "guest"),
    format.time(party.starts_at),
    `table ${party.table}`,
    state,
    ...(hasAllergy ? [`allergy: ${party.allergies.join(", ")}`] : []),
  ].join(", ");
  const onclick = () => editReservation(party, board);
  return h(
    "button",
    { key: party.code, id: `party-${party.code}${party.table.startsWith(table) ? "" : `-${table}`}`, tabindex: "-1", class: `party ${state}`, "aria-label": label, title: label, vars, onclick },
    h("b", {}, String(party.party_size)),
    h("span", {}, state === "seated" && "✓ ", party.table.includes("+") && "⇅ ", party.name),
    hasAllergy && h("i", {}, "!"),
  );
}
