// Times, money and counts as staff read them. Times are on the venue's clock, wherever the browser is.

let zone = "UTC";

export const useZone = (name) => (zone = name);

const formats = new Map();

function show(instant, options, locale) {
  const all = { timeZone: zone, ...options };
  const key = JSON.stringify([locale, all]);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(locale, all));
  return formats.get(key).format(new Date(instant));
}

export const time = (instant) => show(instant, { hour: "numeric", minute: "2-digit" });
export const hour = (instant) => show(instant, { hour: "numeric" });
export const moment = (instant) => show(instant, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
export const timeField = (instant) => show(instant, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }, "en-GB");
export const day = (date) => show(date, { weekday: "long", month: "long", day: "numeric", timeZone: "UTC" });
export const shortDay = (date) => show(date, { weekday: "short", month: "short", day: "numeric", timeZone: "UTC" });
export const dateField = (instant) => show(instant, { dateStyle: "short" }, "sv-SE");

/** The instant at which a date begins on the venue's clock. */
export function midnight(date) {
  const offset = (instant) => Date.parse(`${dateField(instant)}T${timeField(instant)}Z`) - instant;
  const guess = Date.parse(date) - offset(Date.parse(date));
  return new Date(Date.parse(date) - offset(guess)).toISOString();
}

/** The time alone if it is on the same day as `now`. */
export function when(instant, now) {
  return show(instant, { dateStyle: "short" }) === show(now, { dateStyle: "short" }) ? time(instant) : moment(instant);
}

export const addDays = (date, days) => new Date(Date.parse(date) + days * 86_400_000).toISOString().slice(0, 10);
export const minutesBetween = (from, to) => Math.round((Date.parse(to) - Date.parse(from)) / 60_000);
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const sentence = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export function money(amount, currency, options = {}) {
  return new Intl.NumberFormat(undefined, { style: "currency", currency, ...options }).format(amount);
}

export function duration(ms) {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function roughly(minutes) {
  return minutes < 90 ? `${minutes} min` : minutes < 36 * 60 ? count(Math.round(minutes / 60), "hour") : count(Math.round(minutes / 1440), "day");
}

export const delay = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);
export const phone = (number) => number.replace(/^\+1(\d{3})(\d{3})(\d{4})$/, "($1) $2-$3");
