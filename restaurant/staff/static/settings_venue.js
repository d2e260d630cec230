// The settings pages for the restaurant itself: who it is, its hours and its tables.

import { json, renew } from "./api.js";
import { h } from "./dom.js";
import { about, choice, field, subheading } from "./forms.js";

const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const USUAL_SIZES = [2, 4, 6, 8];
const whole = { type: "number", min: 1, inputmode: "numeric" };

/** Of the `typed` keys that are settings, those that differ. An empty field takes its key out. */
export function changed(typed, values) {
  const read = (key, text) => (text.trim() === "" ? null : /minutes|hour|party|per_day|percent/.test(key) ? Number(text) : text.trim());
  const edits = Object.entries(typed).filter(([key, text]) => key in values && text !== String(values[key] ?? ""));
  return Object.fromEntries(edits.map(([key, text]) => [key, read(key, text)]));
}

export function restaurantPage({ values: stored, is_sample: isNew, isSettingUp, change }) {
  const blank = Object.fromEntries(Object.keys(stored).map((key) => [key, null]));
  const values = isNew ? blank : stored;
  const zone = values.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = [...new Set([zone, ...Intl.supportedValuesOf("timeZone")])].sort().map((name) => [name, name.replaceAll("_", " ")]);
  const text = (label, key, attributes) => field(label, key, values[key], { maxlength: 200, ...attributes });
  return {
    fields: [
      isNew && about("Until you save this page, calls go to a sample restaurant."),
      text("Name", "name", { required: true, wide: true }),
      text("Address", "address", { wide: true, hint: "As callers should hear it." }),
      choice("Time zone", "timezone", zone, zones),
      text("Phone number", "phone", { type: "tel", hint: "The one that guests ring." }),
      text("Staff’s phone", "staff_phone", { type: "tel", hint: "For callers who need a person." }),
      field("Currency", "currency", values.currency ?? "USD", { maxlength: 3, required: true }),
      text("Sales tax, %", "tax_percent", { type: "number", min: 0, max: 100, step: "any", hint: "Added to orders. Leave it empty if prices include it." }),
      (isNew || isSettingUp) && field("Your password", "password", "", { type: "password", minlength: 10, required: isNew, autocomplete: "new-password", hint: "10 characters or more. You will sign in with it." }),
    ],
    async save(typed) {
      const changes = changed(typed, values);
      const saved = await (isNew ? renew(create(changes, typed.password)) : change(changes));
      if (!isNew && typed.password) await renew(json("PUT", "/staff/passwords", { body: { owner: typed.password } }));
      return saved;
    },
  };
}

async function create(changes, owner) {
  const { token } = await json("POST", "/owner/venue", { body: { changes } });
  return json("PUT", "/staff/passwords", { body: { owner }, credential: token });
}

export function hoursPage({ values, change }) {
  const dates = h("div", { class: "wide rows-of-fields" });
  let rows = 0;
  function addDates(key = "", hours = "") {
    const [from, to] = key.match(/\d{4}-\d\d-\d\d/g) ?? [];
    const at = rows++;
    const row = h(
      "div",
      { class: "fields spread", "data-written": key },
      field("From", `from-${at}`, from, { type: "date", required: true }),
      field("To", `to-${at}`, to, { type: "date" }),
      field("Hours", `open-${at}`, hours, { placeholder: "Closed" }),
      h("button", { type: "button", onclick: () => row.remove() }, "Remove"),
    );
    dates.append(row);
    return row;
  }
  for (const [key, hours] of Object.entries(values.dates)) addDates(key, hours);
  const copy = () => WEEKDAYS.forEach((_, day) => (dates.closest("form").elements[`day-${day}`].value = dates.closest("form").elements["day-0"].value));
  return {
    fields: [
      about("Type hours with am and pm, such as 11:30am-2:30pm, 5pm-10pm. Leave a day empty if you are closed."),
      h("div", { class: "wide week" }, WEEKDAYS.map((name, day) => field(name, `day-${day}`, values.hours[day], { placeholder: "Closed" }))),
      h("div", { class: "wide" }, h("button", { type: "button", onclick: copy }, "Use Monday’s for every day")),
      subheading("Closures and special hours"),
      dates,
      h("div", { class: "wide" }, h("button", { type: "button", onclick: () => addDates().querySelector("input").focus() }, "Add dates")),
    ],
    save(typed) {
      const days = WEEKDAYS.map((_, day) => [day, typed[`day-${day}`].trim()]).filter(([day, hours]) => hours !== values.hours[day]);
      const kept = [...dates.children].map((row) => {
        const [from, to, hours] = row.querySelectorAll("input");
        const [written, run] = [row.dataset.written, to.value && to.value !== from.value ? [from.value, to.value] : [from.value]];
        return [String(written.match(/\d{4}-\d\d-\d\d/g)?.slice(0, 2)) === String(run) ? written : run.join(" to "), hours.value.trim()];
      });
      const gone = Object.keys(values.dates).filter((key) => !kept.some(([own]) => own === key)).map((key) => [key, null]);
      return change({ hours: Object.fromEntries(days), dates: Object.fromEntries([...gone, ...kept.filter(([key, hours]) => hours !== values.dates[key])]) });
    },
  };
}

export function tablesPage({ values, change }) {
  const tables = values["reservations.tables"];
  const sizes = [...new Set([...USUAL_SIZES, ...tables])].sort((a, b) => a - b);
  const joins = values["reservations.joins"].map((join) => join.join(" + ")).join(", ");
  const number = (label, key, attributes) => field(label, key, values[key], { ...whole, ...attributes });
  return {
    fields: [
      about("How many tables of each size can be booked? With none, callers who want one leave a message."),
      sizes.map((seats) => field(`Tables for ${seats}`, `seats-${seats}`, tables.filter((size) => size === seats).length, { ...whole, min: 0, max: 200 })),
      field("Tables of other sizes", "others", "", { pattern: "[0-9, ]*", hint: "The seats at each, such as 3, 10." }),
      field("Tables that can be pushed together", "joins", joins, { hint: "4-1 + 4-2 joins the first and second tables for 4. Put commas between joins." }),
      subheading("Bookings"),
      number("Minutes that a party stays", "reservations.turn_minutes", { min: 5 }),
      number("Largest party", "reservations.max_party", { hint: "Empty for as many as a table or join seats." }),
      number("Last seating, minutes before closing", "reservations.last_seating_minutes", { min: 0 }),
      number("Most guests arriving in 15 minutes", "reservations.guests_per_quarter_hour", { hint: "Empty for no limit." }),
      number("Minutes that a late party’s table is held", "reservations.late_grace_minutes", { min: 0 }),
      choice("Waitlist", "waitlist", String(values["reservations.waitlist"]), [["true", "Offer it when a time is taken"], ["false", "Off"]]),
      number("Minutes that a freed table is held", "reservations.hold_minutes"),
      subheading("Orders"),
      number("Minutes to make an order", "takeout.prep_minutes", { min: 0 }),
      number("Most orders due in 15 minutes", "takeout.orders_per_quarter_hour", { hint: "Empty for no limit." }),
    ],
    save(typed) {
      const seats = [...sizes.flatMap((size) => Array(Number(typed[`seats-${size}`])).fill(size)), ...(typed.others.match(/\d+/g) ?? []).map(Number)].sort((a, b) => a - b);
      const changes = changed(typed, values);
      if (typed.joins !== joins) changes["reservations.joins"] = typed.joins.split(",").filter((join) => join.trim()).map((join) => join.split(/\+|&| and /).map((name) => name.trim()));
      if (typed.waitlist !== String(values["reservations.waitlist"])) changes["reservations.waitlist"] = typed.waitlist === "true";
      if (!tables.length || String(seats) !== String([...tables].sort((a, b) => a - b))) changes["reservations.tables"] = seats;
      return change(changes);
    },
  };
}
