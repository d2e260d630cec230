// What calls have confirmed. Each is kept in this browser until it is dismissed, and can be saved to a calendar.

import { card } from "./details.js";
import { byId, element } from "./dom.js";

const { venue, currency } = document.body.dataset;
const isTest = new URLSearchParams(location.search).has("test");
const STORED = `hostline-receipts:${venue}`;
const dismissed = new Set();
let kept = stored();

// A browser may refuse storage, and they are then kept for as long as the page is open.
function stored() {
  try {
    return (!isTest && JSON.parse(localStorage.getItem(STORED))) || [];
  } catch {
    return [];
  }
}

function save(receipts) {
  kept = receipts;
  try {
    if (!isTest) localStorage.setItem(STORED, JSON.stringify(kept));
  } catch (error) {
    console.warn(error);
  }
  showReceipts();
}

/** A later one with the same key takes the place of an earlier one. */
export function keep(receipts) {
  const known = (receipt) => [...kept.map((each) => JSON.stringify(each)), ...dismissed].includes(JSON.stringify(receipt));
  const fresh = receipts.filter((receipt) => !known(receipt));
  if (fresh.length) save([...fresh.reverse(), ...kept.filter(({ key }) => !fresh.some((receipt) => receipt.key === key))]);
}

export function showReceipts() {
  byId("receipts").replaceChildren(...kept.map(receiptCard));
  document.body.classList.toggle("has-receipts", kept.length > 0);
}

function receiptCard(receipt) {
  const made = card(receipt.title, { ...receipt.fields, ...(receipt.code && { code: receipt.code }) }, currency);
  const dismiss = element("button", "", "Dismiss");
  dismiss.setAttribute("aria-label", `Dismiss: ${receipt.title}`);
  dismiss.onclick = (event) => {
    if (event.detail > 1) return;
    dismissed.add(JSON.stringify(receipt));
    save(kept.filter((each) => each !== receipt));
    byId(kept.length ? "details" : "start").focus();
  };
  const link = receipt.event && element("a", "", "Add to calendar");
  if (link) Object.assign(link, { download: "booking.ics", href: `data:text/calendar;charset=utf-8,${encodeURIComponent(calendarFile(receipt))}` });
  made.append(element("p", "keeping", link, dismiss));
  return made;
}

/** RFC 5545. A later copy has the same UID, so that it updates the first. */
function calendarFile({ key, code, event }) {
  const instant = (time) => new Date(time).toISOString().replace(/[-:]|\.\d+/g, "");
  const text = (words) => words.replace(/[\\;,]/g, "\\$&").replace(/[\r\n]+/g, "\\n");
  const lines = [
    "BEGIN:VCALENDAR",
    "VERSION:2.0",
    "PRODID:-//Hostline//EN",
    "BEGIN:VEVENT",
    `UID:${text(`${key}-${venue}@${location.hostname}`)}`,
    `DTSTAMP:${instant(Date.now())}`,
    `DTSTART:${instant(event.starts_at)}`,
    ...(event.ends_at === event.starts_at ? [] : [`DTEND:${instant(event.ends_at)}`]),
    `SUMMARY:${text(event.title)}`,
    `LOCATION:${text(event.place)}`,
    `DESCRIPTION:Confirmation code ${text(code)}`,
    "END:VEVENT",
    "END:VCALENDAR",
  ];
  // A line may have 75 bytes, and a character up to four.
  return lines.map((line) => `${line.match(/^[ -~]{1,74}$/) ? line : line.match(/.{1,18}/gu).join("\r\n ")}\r\n`).join("");
}
