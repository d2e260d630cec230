// The dialog that adds a reservation, a walk-in or a waiting party, or moves and edits a reservation.

import { announce, knowingly, onSubmit } from "./actions.js";
import { json } from "./api.js";
import { seating } from "./book.js";
import { byId, h } from "./dom.js";
import * as format from "./format.js";
import { refresh } from "./live.js";

const QUARTER_MS = 15 * 60_000;
const dialog = byId("reservation");
const form = dialog.querySelector("form");
const list = (text) => text.split(",").map((part) => part.trim()).filter(Boolean);
const READERS = { party_size: Number, allergies: list, notes: list };
// With the key, saving again after a lost answer makes no second reservation.
const newKey = () => ({ "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") });
let save;

export function addReservation(board, { table = "", at = nextSeating(board) } = {}) {
  const headers = newKey();
  open("Add a reservation", board, { date: board.date, time: at ? format.timeField(at) : "", party_size: 2, table });
  byId("to-waitlist").hidden = false;
  save = (fields, override, waits) => json("POST", waits ? "/waitlist" : "/reservations", { body: { ...body(Object.entries(fields)), override }, headers });
}

export function seatWalkIn(board) {
  const headers = newKey();
  open("Seat a walk-in", board, { name: "Walk-in", party_size: 2 }, { isNow: true });
  form.elements.party_size.select();
  save = (fields, override) => json("POST", "/reservations/walk-ins", { body: { ...body(Object.entries(fields)), override }, headers });
}

export function editReservation(party, board) {
  const lists = { allergies: party.allergies.join(", "), notes: party.notes.join(", ") };
  open(`#${party.code}, at table ${party.table}`, board, { ...party, ...lists, table: "" });
  byId("seating").append(...seating(party, board, () => dialog.close()));
  const before = Object.fromEntries(new FormData(form));
  save = async (fields, override) => {
    // Only what was changed is sent, so whatever a caller changes meanwhile is kept.
    const changed = Object.entries(fields).filter(([name, value]) => value !== before[name]);
    if (before.phone && !fields.phone) throw new Error("A phone number can be changed, but not removed.");
    const changes = { ...body(changed), override };
    if (changes.allergies || changes.notes) await rebase(changes, party);
    return json("PATCH", `/reservations/${party.code}`, { body: changes });
  };
}

/** A list is replaced whole, so what has been added to it since the form opened is put back in. */
async function rebase(changes, party) {
  const { reservations } = await json("GET", `/search?q=${party.code}`);
  const latest = reservations.find(({ code }) => code === party.code) ?? party;
  for (const name of ["allergies", "notes"].filter((name) => changes[name])) {
    changes[name] = [...new Set([...changes[name], ...latest[name].filter((entry) => !party[name].includes(entry))])];
  }
  changes.revision = latest.revision;
}

function body(fields) {
  const given = fields.filter(([name, value]) => value || READERS[name]);
  return Object.fromEntries(given.map(([name, value]) => [name, (READERS[name] ?? String)(value)]));
}

function nextSeating(board) {
  const soonest = (Math.floor(Date.parse(board.now) / QUARTER_MS) + 1) * QUARTER_MS;
  const service = board.services.find(({ ends_at }) => Date.parse(ends_at) > soonest);
  return service && Math.max(soonest, Date.parse(service.starts_at));
}

function open(title, board, values, { isNow = false } = {}) {
  const tables = [...board.tables, ...board.joins].map(({ label, seats }) => h("option", { value: label }, `${label} (${seats} seats)`));
  form.reset();
  form.elements.table.replaceChildren(h("option", { value: "" }, "Automatic"), ...tables);
  for (const field of form.querySelectorAll("[name]")) field.value = values[field.name] ?? "";
  for (const field of [form.elements.date, form.elements.time]) field.disabled = field.parentElement.hidden = isNow;
  byId("reservation-title").textContent = title;
  byId("save-reservation").textContent = isNow ? "Seat now" : "Save";
  byId("seating").replaceChildren();
  byId("to-waitlist").hidden = true;
  dialog.showModal();
}

onSubmit(form, async (fields, submitter) => {
  const waits = submitter?.id === "to-waitlist";
  const party = await (waits ? save(fields, false, true) : knowingly((override) => save(fields, override), "Do it anyway"));
  if (!party) return;
  dialog.close();
  await refresh();
  announce(`Saved: ${party.name}, ${format.moment(party.starts_at)}, ${waits ? "on the waitlist" : `table ${party.table}`}.`);
});
