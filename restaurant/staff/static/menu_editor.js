// The menu, or its options: uploaded or pasted, shown as it was understood, and corrected in place.

import { json, request } from "./api.js";
import { h } from "./dom.js";
import { about, field } from "./forms.js";
import { count } from "./format.js";
import { beside, fileField } from "./settings_calls.js";

const COLUMNS = {
  menu: ["name", "price", "variation", "category", "description", "allergens", "dietary", "available", "recommended", "halves", "modifier_groups"],
  modifiers: ["group", "option", "price", "items", "required", "max", "allergens"],
};
const ABOUT = {
  menu: "Upload a spreadsheet with a name and a price column, or a Square export, or paste your menu with a dish and its price on each line. With no menu, no orders are taken.",
  modifiers: "Choices that go with dishes, such as toppings or spice levels. Each row is one option of a group. Under items, name the dishes or categories that the group is for.",
};
const MOST_SHOWN = 300;

export async function menuPage(sheet) {
  let draft = await json("GET", `/owner/sheets/${sheet}`);
  const { version } = draft;
  const view = h("div", { class: "wide draft" });
  const paste = field("Or paste it", "paste", "", { tag: "textarea", rows: 4, wide: true, placeholder: sheet === "menu" ? "Starters\nSamosa 5.50\nOnion bhaji 6" : "group,option,price,items" });
  const pasted = paste.querySelector("textarea");
  let isOpen = false;
  let isDirty = false;

  async function take(file) {
    draft = await json("POST", `/owner/uploads/sheets/${sheet}`, { body: file });
    [pasted.value, isDirty] = ["", true];
    draw();
    view.querySelector("h4").focus();
  }

  async function check() {
    draft = await json("POST", `/owner/uploads/rows/${sheet}`, { body: { grid: draft.grid } });
    draw();
    view.querySelector("h4").focus();
  }

  function cell(row, column) {
    const input = h("input", { "aria-label": `${draft.grid[0][column] || "Extra cell"}, row ${row + 1}` });
    input.value = draft.grid[row][column] ?? "";
    input.oninput = () => {
      const cells = draft.grid[row];
      for (let at = 0; at <= column; at++) cells[at] ??= "";
      [cells[column], isDirty] = [input.value, true];
    };
    return input;
  }

  const remove = (row) => beside(() => (draft.grid.splice(row, 1), (isDirty = true), check()));
  const removal = (row) => h("button", { type: "button", "aria-label": `Remove row ${row + 1}`, onclick: remove(row) }, "Remove");

  function doubt({ row, message }) {
    const cells = row === null ? [] : draft.grid[row].map((_, at) => at).filter((at) => draft.grid[row][at] || /name|item|price|variation/i.test(draft.grid[0][at]));
    const inputs = cells.map((at) => h("label", {}, draft.grid[0][at] || "Extra cell", cell(row, at)));
    return h("li", {}, h("p", {}, message), row !== null && h("div", { class: "cells" }, inputs, removal(row)));
  }

  function addRow() {
    if (!draft.grid.length) draft.grid.push([...COLUMNS[sheet]]);
    draft.grid.push(draft.grid[0].map(() => ""));
    isOpen = true;
    draw();
    view.querySelector(".sheet tbody tr:last-child input").focus();
  }

  function everyRow() {
    const [headings = []] = draft.grid;
    const absent = COLUMNS[sheet].filter((name) => !headings.some((heading) => heading.toLowerCase().replace(" ", "_") === name));
    const addColumn = (name) => () => (headings.push(name), (isOpen = true), draw(), view.querySelector(".sheet td:nth-last-child(2) input")?.focus());
    const rows = draft.grid.map((_, row) => row).slice(1).slice(-MOST_SHOWN);
    const table = h("table", {}, h("thead", {}, h("tr", {}, headings.map((name) => h("th", {}, name)), h("td", {}))), h("tbody", {}, rows.map((row) => h("tr", {}, headings.map((_, at) => h("td", {}, cell(row, at))), h("td", {}, removal(row))))));
    return [
      rows.length < draft.grid.length - 1 && h("p", { class: "quiet" }, `The last ${MOST_SHOWN} rows are shown. Edit the others in a spreadsheet.`),
      h("div", { class: "sheet" }, table),
      h("div", { class: "actions" }, absent.filter((name) => !["name", "price"].includes(name)).map((name) => h("button", { type: "button", onclick: addColumn(name) }, `+ ${name.replace("_", " ")}`))),
    ];
  }

  function draw() {
    const { dishes, choices, doubts, notes } = draft;
    const understood = sheet === "menu" ? dishes.slice(0, MOST_SHOWN).map(([name, category, terms]) => h("li", {}, h("b", {}, name), category && h("span", { class: "quiet" }, ` ${category}`), h("small", {}, terms))) : choices.map((group) => h("li", {}, group));
    const rows = h("details", { class: "folded", open: isOpen }, h("summary", {}, "Edit every row"), isOpen && everyRow());
    rows.ontoggle = () => rows.open !== isOpen && ((isOpen = rows.open), draw(), view.querySelector("summary").focus());
    view.replaceChildren(
      ...[
        h("h4", { tabindex: "-1" }, `${sheet === "menu" ? count(dishes.length, "item") : count(choices.length, "group")} understood${doubts.length ? `, ${doubts.length} to check` : ""}`),
        doubts.length > 0 && h("ul", { class: "doubts", "aria-label": "Rows to check" }, doubts.slice(0, MOST_SHOWN).map(doubt)),
        h("div", { class: "actions" }, draft.grid.length > 1 && h("button", { type: "button", onclick: beside(check) }, "Check again"), h("button", { type: "button", onclick: addRow }, "Add a row")),
        draft.grid.length > 1 && rows,
        understood.length > 0 && h("ul", { class: "understood", "aria-label": "Understood" }, understood),
        ...notes.slice(0, 20).map((note) => h("p", { class: "quiet" }, note)),
      ].filter(Boolean),
    );
  }

  draw();
  const read = beside(() => pasted.value.trim() && take(new Blob([pasted.value])));
  return {
    fields: [about(ABOUT[sheet]), fileField("Upload a spreadsheet", "CSV or Excel, up to 10 MB. It replaces what is here when you save.", ".csv,.xlsx,.txt", take), paste, h("div", { class: "wide" }, h("button", { type: "button", onclick: read }, "Read it")), view],
    async save() {
      if (pasted.value.trim()) return take(new Blob([pasted.value])).then(() => null); // It has not been seen yet.
      return isDirty && request("PUT", `/owner/uploads/rows/${sheet}`, { body: { grid: draft.grid, version } });
    },
  };
}
