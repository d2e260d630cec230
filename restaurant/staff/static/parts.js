// Small pieces that several views share.

import { h } from "./dom.js";
import * as format from "./format.js";

export const empty = (text) => h("p", { class: "empty", key: "empty" }, text);
export const tag = (text, tone = "") => h("span", { class: `tag ${tone}` }, text);
export const phoneLink = (number) => number && h("a", { href: `tel:${number}` }, format.phone(number));

export function allergies(listed) {
  return listed.length > 0 && h("p", { class: "allergy", key: "allergy" }, h("b", {}, "Allergy: "), listed.join(", "));
}

export const notes = (listed) => listed.length > 0 && h("p", { class: "quiet", key: "notes" }, listed.join(" · "));

/** `about` tells a screen reader which of many like buttons this is. */
export function button(label, about, onclick, attributes = {}) {
  return h("button", { "aria-label": `${label}: ${about}`, onclick, ...attributes }, label);
}

export function toggle(label, isOn, onclick, attributes = {}) {
  return h("button", { role: "switch", "aria-checked": String(isOn), onclick, ...attributes }, label);
}

export function folded(title, items, attributes) {
  const summary = h("summary", {}, `${title} (${items.length})`);
  return items.length > 0 && h("details", { class: "folded", key: title }, summary, h("ul", attributes, items));
}

/** Once the typing pauses. */
export function onTyping(input, act) {
  let timer;
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(act, 250);
  };
}
