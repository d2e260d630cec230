// The day's book: choosing the day, searching, and the list of arrivals with the timeline.

import { act, confirmed } from "./actions.js";
import { json } from "./api.js";
import { byId, h, render, setText, unseen } from "./dom.js";
import * as format from "./format.js";
import { refresh } from "./live.js";
import { ticket } from "./orders.js";
import { allergies, button, empty, folded, notes, onTyping, phoneLink, tag } from "./parts.js";
import { detailOf, place } from "./place.js";
import { addReservation, editReservation, seatWalkIn } from "./reservation_form.js";
import { scrollToAction, standing, timeline } from "./timeline.js";
import { offers, waitlist } from "./waitlist.js";

const dayField = byId("day");
const searchField = byId("guest-search");
let chosen = null;
let scrolledFor = null;
let found = null;
let shown;

/** Null while the page follows today, so that a screen left on turns over by itself. */
export function chosenDay() {
  if (place().name === "book") chosen = /^\d{4}-\d\d-\d\d$/.test(detailOf("book")) ? detailOf("book") : null;
  return chosen;
}

function choose(day, board) {
  history.replaceState(null, "", day === board.today ? "#book" : `#book/${day}`);
  if (dayField.value !== day) dayField.value = day;
  searchField.value = "";
  refresh();
}

export async function readFound() {
  if (detailOf("book") === "find") {
    searchField.value = decodeURIComponent(detailOf("book", 1) ?? "");
    history.replaceState(null, "", "#book");
  }
  const words = searchField.value.trim();
  const fresh = words ? await json("GET", `/search?q=${encodeURIComponent(words)}`) : null;
  if (words !== searchField.value.trim() || (!fresh && !found)) return;
  found = fresh;
  if (shown) showBook(shown);
}

onTyping(searchField, () => refresh("board"));

export function showBook(board) {
  shown = board;
  const step = (days) => choose(format.addDays(chosen ?? board.today, days), board);
  byId("day-before").onclick = () => step(-1);
  byId("day-after").onclick = () => step(1);
  byId("today").onclick = () => choose(board.today, board);
  byId("add").onclick = () => addReservation(board);
  byId("walk-in").onclick = () => seatWalkIn(board);
  dayField.onchange = () => dayField.value && dayField.validity.valid && choose(dayField.value, board);
  if (document.activeElement !== dayField) dayField.value = board.date;
  setText(byId("book-title"), found ? "Search" : format.day(board.date));
  if (found) return showFound(board);

  const withStatus = (status) => board.reservations.filter((party) => party.status === status);
  const parties = withStatus("confirmed");
  const those = (...states) => parties.filter((party) => states.includes(board.date === board.today ? standing(party, board) : "expected"));
  const row = (party) => arrival(party, board);
  // During a service, neither lunch nor the full room should stand between the host and the next arrival.
  const current = [...those("expected", "late"), ...those("seated")];
  const none = board.services.length ? `No ${parties.length ? "more " : ""}reservations for this day.` : "Closed on this day.";
  render(
    byId("book-view"),
    parties.length > 0 && h("p", { class: "quiet totals" }, totals(parties)),
    offers(board),
    h(
      "div",
      { class: "day", key: "day" },
      current.length ? h("ul", { class: "arrivals card", "aria-label": "Arrivals" }, current.map(row)) : empty(none),
      board.hours.length > 0 && board.tables.length > 0 && timeline(board, parties),
    ),
    waitlist(board),
    folded("Earlier", those("over").map(row), { class: "arrivals card" }),
    folded("Cancelled", withStatus("cancelled").map(row), { class: "arrivals card" }),
  );
  if (scrolledFor !== board.date) scrollToAction(byId("book-view").querySelector(".timeline"));
  scrolledFor = board.date;
}

function showFound(board) {
  const { reservations, orders } = found;
  const bare = (text) => text.normalize("NFD").replace(/[^\p{L}\p{N} ]/gu, "").toLowerCase();
  const words = bare(searchField.value).split(" ");
  const waiting = board.waitlist.filter((party) => words.every((word) => bare(`${party.name} ${party.phone}`).includes(word)));
  const isAhead = (party) => party.date >= board.today && party.status === "confirmed";
  const parties = [...reservations.filter(isAhead).sort((a, b) => a.starts_at.localeCompare(b.starts_at)), ...reservations.filter((party) => !isAhead(party))];
  render(
    byId("book-view"),
    h("p", { class: "quiet totals", role: "status" }, `${format.count(parties.length, "reservation")} · ${format.count(orders.length, "order")}`),
    parties.length > 0 && h("ul", { class: "arrivals card", "aria-label": "Reservations found" }, parties.map((party) => arrival(party, board))),
    orders.length > 0 && h("ul", { class: "tickets found", "aria-label": "Orders found" }, orders.map((order) => ticket(order, board))),
    waiting.length > 0 && [offers({ ...board, waitlist: waiting }), waitlist({ ...board, waitlist: waiting })],
    !parties.length && !orders.length && !waiting.length && empty("Nobody has that name, number or code."),
  );
}

function totals(parties) {
  const guests = parties.reduce((sum, party) => sum + party.party_size, 0);
  const seated = parties.filter((party) => party.seated_at && !party.left_at).length;
  return `${format.count(parties.length, "reservation")} · ${format.count(guests, "guest")} · ${seated} seated`;
}

function arrival(party, board) {
  const state = party.status === "confirmed" && standing(party, board);
  const delay = party.late_minutes ? ` ${party.late_minutes} min` : "";
  return h(
    "li",
    { key: party.code },
    h("time", { datetime: party.starts_at }, found && h("small", {}, format.shortDay(party.date)), format.time(party.starts_at)),
    h(
      "div",
      { class: "who" },
      h(
        "p",
        { class: "tags" },
        h("b", {}, party.name),
        !state && tag("Cancelled"),
        ["seated", "late"].includes(state) && tag(format.sentence(state), state),
        party.late_minutes !== null && !party.seated_at && tag(`Running${delay} late`, "late"),
        party.overridden.filter((rule) => rule !== "past").map((rule) => tag(format.sentence(rule), "late")),
      ),
      h(
        "p",
        { class: "facts" },
        h("span", {}, format.count(party.party_size, "guest")),
        h("span", {}, `Table ${party.table}`),
        phoneLink(party.phone),
        h("span", {}, unseen("Code "), `#${party.code}`),
      ),
      allergies(party.allergies),
      notes(party.notes),
    ),
    state && h("div", { class: "actions" }, seating(party, board), button("Move or edit", party.name, () => editReservation(party, board)), button("Cancel", party.name, () => cancel(party))),
  );
}

/** The buttons for a party's coming and going. `then` runs first, for a dialog that must close. */
export function seating(party, board, then = () => {}) {
  const step = (label, done, method, state, attributes) =>
    button(label, party.name, () => (then(), act(`${party.name} ${done}.`, method, `/reservations/${party.code}/${state}`, undefined, "Seat them anyway")), { type: "button", ...attributes });
  if (party.date > board.today) return [];
  if (party.left_at) return [step("Still here", "is still seated", "DELETE", "left", { key: "seat" })];
  if (!party.seated_at) return [step("Seat", "is seated", "PUT", "seated", { key: "seat", class: "primary" })];
  return [step("Unseat", "is no longer seated", "DELETE", "seated", { key: "seat" }), step("Left", "has left", "PUT", "left", { key: "left" })];
}

async function cancel(party) {
  if (await confirmed(`Cancel the ${format.time(party.starts_at)} reservation for ${party.name}?`)) {
    await act(`The reservation for ${party.name} is cancelled.`, "DELETE", `/reservations/${party.code}`);
  }
}
