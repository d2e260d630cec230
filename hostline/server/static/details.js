// The session's state as cards: one for each object in it that has something to show.

import { element } from "./dom.js";
import { format, isBlank, isObject, label } from "./format.js";

const TITLES = { caller: "Your details" };

/** Whatever has a receipt is shown by that. */
export function cardsFor({ receipts = [], ...state }, currency) {
  const entries = Object.entries(state).filter(([, fields]) => !receipts.some(({ key }) => key === fields?.code));
  const loose = Object.fromEntries(entries.filter(([, value]) => !isObject(value)));
  return [...entries.filter(([, value]) => isObject(value)), ["details", loose]]
    .filter(([, fields]) => !isBlank(fields))
    .sort(([, a], [, b]) => ("code" in b) - ("code" in a)) // What can be confirmed is what the call is about.
    .map(([name, fields]) => card(name, fields, currency));
}

/** A sentence for each thing that has been confirmed, with its code spaced out to be read digit by digit. */
export function confirmations(state) {
  return Object.entries(state)
    .filter(([, fields]) => fields?.code)
    .map(([name, { code }]) => `${label(name)} confirmed. Code ${[...String(code)].join(" ")}.`);
}

export function card(name, { code, ...fields }, currency) {
  const lines = Array.isArray(fields.lines) ? fields.lines : null;
  // A null is a detail still to come, and is shown as a gap. An empty list is nothing at all.
  const rows = Object.entries(fields)
    .filter(([key, value]) => !(lines && key === "lines") && ((value === null && !code) || !isBlank(value, key)))
    .map(([key, value]) => element("div", "", element("dt", "", label(key)), cell(key, value, currency)));
  return element(
    "article",
    code ? "card confirmed" : "card",
    element("h2", "", Object.hasOwn(TITLES, name) ? TITLES[name] : label(name)),
    lines?.length && element("ul", "", ...lines.map((line) => item(line, currency))),
    element("dl", "", ...rows),
    code && element("p", "code", "Confirmation code ", element("strong", "", String(code))),
  );
}

function cell(key, value, currency) {
  if (value !== null) return element("dd", "", format(key, value, currency));
  const dash = element("span", "", "—");
  dash.setAttribute("aria-hidden", "true");
  return element("dd", "missing", dash, element("span", "unseen", "Not given yet"));
}

/** A line is named by its first field, and described by the others. */
function item(line, currency) {
  if (!isObject(line)) return element("li", "", format("", line, currency));
  const { quantity, price_cents: cents, ...fields } = line;
  const [name, ...rest] = Object.entries(fields)
    .filter(([key, value]) => !isBlank(value, key))
    .map(([key, value]) => format(key, value, currency));
  return element("li", "", quantity && `${quantity} × `, name, cents && element("span", "price", format("price_cents", cents, currency)), rest.length && element("small", "", rest.join(" · ")));
}
