// The owner's settings. As `#setup`, the same pages lead a new owner through one after another.

import { announce, knowingly, onSubmit } from "./actions.js";
import { json, request } from "./api.js";
import { byId, h, setText } from "./dom.js";
import { askWhomToErase } from "./erase_guest.js";
import { form } from "./forms.js";
import { refresh } from "./live.js";
import { menuPage } from "./menu_editor.js";
import { place } from "./place.js";
import { documentsPage, passwordsPage, phonePage, testCallPage, voicePage } from "./settings_calls.js";
import { hoursPage, restaurantPage, tablesPage } from "./settings_venue.js";

// Each gives its `fields`, and a `save` that is passed their values. A `save` that gives null has not saved.
const PAGES = {
  restaurant: ["Your restaurant", restaurantPage],
  hours: ["Hours and closures", hoursPage],
  tables: ["Tables", tablesPage],
  menu: ["Menu", (context) => menuPage("menu", context)],
  options: ["Menu options", (context) => menuPage("modifiers", context)],
  documents: ["Documents", documentsPage],
  voice: ["Greeting and voice", voicePage],
  test: ["Test call", testCallPage],
  phone: ["Phone number", phonePage],
  passwords: ["Passwords", passwordsPage],
};
const AFTER_SET_UP = ["options", "passwords"];

export async function showSettings() {
  const { name: mode, details } = place();
  const settings = await json("GET", "/owner/settings");
  const isSettingUp = mode === "setup";
  const names = Object.keys(PAGES).filter((name) => (settings.is_sample ? ["restaurant", ...(isSettingUp ? [] : ["passwords"])].includes(name) : true));
  const steps = isSettingUp ? Object.keys(PAGES).filter((name) => !AFTER_SET_UP.includes(name)) : names;
  const name = names.includes(details[0]) && steps.includes(details[0]) ? details[0] : "restaurant";
  const [title, page] = PAGES[name];

  function change(changes) {
    const body = { title: title.toLowerCase(), changes, version: settings.version };
    return knowingly((override) => request("PATCH", `/owner/settings?override=${override}`, { body }), "Save anyway");
  }
  const { fields, save } = await page({ ...settings, isSettingUp, change, reload: showSettings });
  if (location.hash.slice(1) !== [mode, ...details].join("/")) return;

  const next = steps[steps.indexOf(name) + 1];
  const label = isSettingUp ? (next ? (save ? "Save and continue" : "Continue") : "Finish") : save && "Save";
  const made = onSubmit(form(fields, label && h("button", { class: "primary" }, label)), async (values) => {
    if (save && (await save(values)) === null) return;
    if (settings.is_sample && name === "restaurant") {
      history.replaceState(null, "", "#setup/hours");
      return location.reload(); // It is another venue now.
    }
    if (isSettingUp) return location.assign(next ? `#setup/${next}` : "#book");
    await Promise.all([refresh(), showSettings()]);
    announce("Saved. The next call uses it.");
  });
  const step = (key) => h(names.includes(key) ? "a" : "span", { href: names.includes(key) && `#${mode}/${key}`, "aria-current": key === name && "step" }, PAGES[key][0]);
  setText(byId("settings-title"), isSettingUp ? `Set-up: step ${steps.indexOf(name) + 1} of ${steps.length}` : "Settings");
  Object.assign(byId("erase-guest"), { hidden: isSettingUp, onclick: askWhomToErase });
  showUndo(isSettingUp ? null : settings.last_edit);
  byId("settings-view").replaceChildren(
    h("ol", { class: "steps", "aria-label": "Pages" }, steps.map((key) => h("li", {}, step(key)))),
    h("div", { class: "card page" }, h("h3", { id: "page-title", tabindex: "-1" }, title), name === "restaurant" && !isSettingUp && settings.warnings.slice(0, 5).map((words) => h("p", { class: "banner" }, words)), made),
  );
  byId("page-title").focus();
  byId("settings-view").querySelector("[aria-current]").scrollIntoView({ block: "nearest", inline: "center" });
}

function showUndo(edit) {
  const button = byId("undo");
  button.hidden = !edit;
  button.textContent = `Undo: ${edit}`;
  button.onclick = async (event) => {
    if (event.detail > 1) return;
    try {
      if (await knowingly((override) => request("POST", `/owner/undo?override=${override}`), "Undo anyway")) announce("Undone.");
      await showSettings();
    } catch (error) {
      announce(error.message, "trouble");
    }
  };
}
