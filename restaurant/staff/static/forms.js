// Builds the owner's forms.

import { h } from "./dom.js";

/** `hint` is shown under it, and `wide` takes a whole row. The other attributes are the input's. */
export function field(label, name, value, { hint, wide, tag = "input", children = [], ...attributes } = {}) {
  const input = h(tag, { id: attributes["aria-label"] ? undefined : `field-${name}`, name, autocomplete: "off", "aria-describedby": hint && `hint-${name}`, ...attributes }, children);
  input.value = value ?? "";
  const title = h("label", { for: input.id || undefined, class: !input.id && "unseen" }, label);
  if (!input.id) input.placeholder = label;
  return h("div", { class: wide && "wide" }, title, input, hint && h("small", { id: `hint-${name}` }, hint));
}

/** `choices` are values, or pairs of a value and its name. */
export function choice(label, name, value, choices, attributes = {}) {
  const children = choices.map((each) => (Array.isArray(each) ? each : [each, each])).map(([key, text]) => h("option", { value: key }, text));
  return field(label, name, value, { tag: "select", children, ...attributes });
}

export function form(fields, ...buttons) {
  const problem = h("p", { class: "problem wide", role: "alert" });
  return h("form", { class: "fields spread", method: "post" }, fields, problem, h("div", { class: "actions wide" }, buttons));
}

export const about = (...words) => h("p", { class: "quiet wide" }, words);
export const subheading = (words) => h("h4", { class: "wide" }, words);
