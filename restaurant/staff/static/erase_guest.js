// The owner's way to erase one guest: it asks for the number, then whether they are sure.

import { announce, confirmed, onSubmit } from "./actions.js";
import { json } from "./api.js";
import { byId, h } from "./dom.js";
import * as format from "./format.js";
import { about, field, form } from "./forms.js";
import { refresh } from "./live.js";

const PATIENCE_MS = 600_000; // Every call in the log is searched.
const NAMES = { waitlist: "waitlist place", text_consents: "text preference", webhooks: "unsent webhook" };
const WARNING = "Their reservations, orders, messages, texts and calls are deleted, upcoming ones too. Neither they nor the kitchen is told. This cannot be undone.";
const NOT_COMPACTED = " Old copies may remain in the database's files until `hostline erase --thorough` is run.";

export function askWhomToErase() {
  const fields = [
    about("For a guest who asks to be forgotten. It covers everything that is kept under their number."),
    field("Guest's phone number", "erased_phone", "", { type: "tel", required: true, maxlength: 40, wide: true }),
  ];
  const asking = form(fields, h("button", { type: "button", "data-close": true }, "Close"), h("button", { class: "primary" }, "Erase"));
  asking.classList.remove("spread");
  const dialog = h("dialog", { "aria-labelledby": "erase-title" }, h("h2", { id: "erase-title" }, "Erase a guest"), asking);
  onSubmit(asking, async ({ erased_phone: phone }) => {
    if (!(await confirmed(`Erase everything about ${phone}?\n${WARNING}`, "Yes, erase them", "Go back"))) return;
    const erased = await json("POST", "/guests/erase", { body: { phone }, patienceMs: PATIENCE_MS });
    dialog.close();
    await refresh();
    announce(describe(erased));
  });
  dialog.onclose = () => dialog.remove(); // The number goes with it.
  byId("confirm").before(dialog);
  dialog.showModal();
}

function describe({ counts, compacted }) {
  const found = Object.entries(counts).filter(([, count]) => count);
  if (!found.length) return "Nothing is stored for that number.";
  const parts = found.map(([kind, count]) => format.count(count, NAMES[kind] ?? kind.replace(/s$/, "")));
  return `Erased ${parts.join(", ")}.${compacted ? "" : NOT_COMPACTED}`;
}
