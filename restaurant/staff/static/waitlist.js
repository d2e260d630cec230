// Parties that are waiting, and those that a table is being held for.

import { act, confirmed } from "./actions.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import { allergies, button, notes, phoneLink, tag } from "./parts.js";

export const offers = (board) => list("Tables held for the waitlist", board, "offered");
export const waitlist = (board) => list("Waitlist", board, "waiting");

function list(title, board, status) {
  const rows = board.waitlist.filter((party) => party.status === status).map((party) => row(party, board));
  const parties = h("ul", { class: `arrivals card ${status}`, "aria-label": title }, rows);
  return rows.length > 0 && h("div", { key: status, class: "waitlist" }, h("h3", {}, `${title} (${rows.length})`), parties);
}

function row(party, board) {
  const path = `/waitlist/${party.id}`;
  const book = () => act(`${party.name} is booked.`, "PUT", `${path}/booked`, undefined, "Book it anyway");
  async function remove() {
    if (await confirmed(`Take ${party.name} off the waitlist?`, "Yes, take them off")) {
      await act(`${party.name} is off the waitlist.`, "DELETE", path);
    }
  }
  const isHeld = party.status === "offered";
  return h(
    "li",
    { key: party.id },
    h("time", {}, party.date !== board.date && h("small", {}, format.shortDay(party.date)), format.time(party.starts_at)),
    h(
      "div",
      { class: "who" },
      h("p", { class: "tags" }, h("b", {}, party.name), isHeld && (party.needs_call ? tag("Ring them now", "late") : tag("Offered by text", "seated"))),
      h(
        "p",
        { class: "facts" },
        h("span", {}, format.count(party.party_size, "guest")),
        isHeld && h("span", {}, `Table ${party.table}, held until ${format.time(party.held_until)}`),
        phoneLink(party.phone),
      ),
      allergies(party.allergies),
      notes(party.notes),
    ),
    h("div", { class: "actions" }, button("Book", party.name, book, { class: isHeld && "primary" }), button("Remove", party.name, remove)),
  );
}
