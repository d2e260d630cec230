// Puts the staff page together: sign-in, the sections, and the board that they are drawn from.

import { announce } from "./actions.js";
import { request, signedIn } from "./api.js";
import { chosenDay, readFound, showBook } from "./book.js";
import { readCalls } from "./calls.js";
import { byId, setText } from "./dom.js";
import * as format from "./format.js";
import { showInsights } from "./insights.js";
import { follow, listen, refresh } from "./live.js";
import { showMenu } from "./menu.js";
import { showMessages } from "./messages.js";
import { needsAttention, showOrders } from "./orders.js";
import { place } from "./place.js";
import { showSettings } from "./settings.js";
import { signIn } from "./sign_in.js";
import { readWarnings } from "./warnings.js";

// The first are drawn whenever the board changes, and the others when they are opened.
const LIVE = { book: showBook, orders: showOrders, messages: showMessages, menu: showMenu };
const OPENED = { calls: null, insights: showInsights, settings: showSettings };
const link = (name) => document.querySelector(`nav [href="#${name}"]`);
let board = null;
let etag = "";

function section() {
  const name = place().name === "setup" ? "settings" : place().name;
  const exists = Object.hasOwn(LIVE, name) || Object.hasOwn(OPENED, name);
  return exists && (name !== "settings" || signedIn().owner) ? name : "book";
}

async function readBoard() {
  const day = chosenDay();
  const response = await request("GET", `/board${day ? `?date=${day}` : ""}`, { headers: { "If-None-Match": etag } });
  if (response.status === 304) return;
  const fresh = await response.json();
  if (day !== chosenDay()) return;
  format.useZone(fresh.timezone);
  if (board) announceNews(board, fresh);
  [board, etag] = [fresh, response.headers.get("ETag")];
  show();
}

function announceNews(before, after) {
  const added = (list, id) => after[list].filter((item) => !before[list].some((old) => id(old) === id(item)));
  const byCode = (item) => item.code;
  const news = [
    ...(before.date === after.date ? added("reservations", byCode) : []).map(
      (party) => `New reservation: ${party.name} at ${format.time(party.starts_at)}.`,
    ),
    ...added("orders", byCode).map((order) => `New order for ${order.name}.`),
    ...added("orders", (order) => `${order.code} ${order.revision}`)
      .filter((order) => order.alert)
      .map((order) => `${order.name} has ${order.alert} their order.`),
    ...added("waitlist", (party) => `${party.id} ${party.needs_call}`)
      .filter((party) => party.needs_call)
      .map((party) => `A table is free for ${party.name}. Please ring them.`),
    ...added("messages", (message) => message.id)
      .filter((message) => message.status === "new")
      .map((message) => `New message from ${message.name ?? "a caller"}.`),
  ];
  if (news.length) announce(news.length > 3 ? `${news.length} new reservations, orders or messages.` : news.join(" "));
}

function show() {
  const name = section();
  for (const other of Object.keys({ ...LIVE, ...OPENED })) {
    byId(`${other}-panel`).hidden = other !== name;
    link(other).ariaCurrent = other === name ? "page" : null;
  }
  link("settings").hidden = !signedIn().owner;
  document.body.classList.toggle("setting-up", place().name === "setup" && name === "settings");
  if (!board) return;
  const waiting = {
    book: board.waitlist.filter((party) => party.needs_call),
    orders: board.orders.filter(needsAttention),
    messages: board.messages.filter((message) => message.status === "new"),
  };
  for (const [tab, items] of Object.entries(waiting)) setText(link(tab).lastChild, String(items.length || ""));
  document.title = `${format.sentence(name)} · ${board.name}`;
  setText(byId("venue-name"), board.name);
  setText(byId("clock"), `${format.time(board.now)}${board.orders_paused ? " · Orders paused" : ""}`);
  if (!byId("desk").hidden) LIVE[name]?.(board);
}

async function open() {
  show();
  await refresh();
  await OPENED[section()]?.(board)?.catch((error) => announce(error.message, "trouble"));
}

await signIn();
follow(readBoard, "board"); // First, since it says which time zone the calls are shown in.
follow(async () => section() === "book" && readFound(), "board");
follow(async () => section() === "calls" && readCalls(), "calls");
follow(readWarnings, "board");
addEventListener("hashchange", open);
await refresh();
byId("desk").hidden = false;
link(section()).focus();
listen();
await open();
