// Order tickets by how far they have got, and the pause on new ones.

import { act, confirmed } from "./actions.js";
import { byId, h, render } from "./dom.js";
import * as format from "./format.js";
import { allergies, button, empty, folded, notes, phoneLink, tag, toggle } from "./parts.js";

const NEXT = { placed: ["ready", "Mark ready"], ready: ["collected", "Mark collected"] };
const BACK = { ready: "placed", collected: "ready" };

const isOpen = (order) => order.status in NEXT;
export const needsAttention = (order) => isOpen(order) || Boolean(order.alert);

export function showOrders(board) {
  const tickets = (orders) => orders.map((order) => ticket(order, board));
  function column(status, title, none) {
    const orders = board.orders.filter((order) => order.status === status);
    const list = orders.length ? h("ul", { class: "tickets", "aria-label": title }, tickets(orders)) : empty(none);
    return [h("h3", {}, `${title} (${orders.length})`), h("div", { key: status }, list)];
  }
  const called = board.orders.filter((order) => order.alert === "cancelled");
  render(
    byId("orders-view"),
    h("div", { class: "bar" }, h("h2", { id: "orders-title", tabindex: "-1" }, "Orders"), pauseSwitch(board)),
    board.orders_paused && h("p", { class: "banner" }, "Orders are paused. Callers are told so, and can still book tables."),
    called.length > 0 && [h("h3", { key: "called" }, "Cancelled by the caller"), h("ul", { class: "tickets", "aria-label": "Cancelled by the caller" }, tickets(called))],
    column("placed", "To make", "No orders to make."),
    column("ready", "Ready for pickup", "Nothing is waiting to be collected."),
    folded("Collected or cancelled", tickets(board.orders.filter((order) => !needsAttention(order))), { class: "tickets" }),
  );
}

function pauseSwitch({ orders_paused: paused }) {
  const flip = () => act(paused ? "Taking orders again." : "Orders are paused.", paused ? "DELETE" : "PUT", "/order-pause");
  return toggle("Pause orders", paused, flip);
}

export function ticket(order, board) {
  const minutes = format.minutesBetween(board.now, order.pickup_at);
  const due = minutes < 0 ? tag(`${format.roughly(-minutes)} late`, "late") : minutes <= 90 && tag(`in ${minutes} min`);
  return h(
    "li",
    { key: order.code, class: `card ticket ${order.allergies.length ? "has-allergy" : ""}` },
    h("div", { class: "top" }, h("h4", {}, order.name), h("b", {}, format.when(order.pickup_at, board.now))),
    h(
      "p",
      { class: "facts" },
      h("span", {}, `#${order.code}`),
      phoneLink(order.phone),
      order.status === "placed" && due,
      !isOpen(order) && tag(format.sentence(order.status)),
      order.ticket === "unacknowledged" && tag("Not received by the kitchen", "late"),
    ),
    order.alert && alert(order),
    allergies(order.allergies),
    h("ul", { class: "lines" }, order.lines.map(line)),
    notes(order.notes),
    h("p", { class: "total", key: "total" }, "Total ", h("b", {}, format.money(order.total_cents / 100, board.currency))),
    order.status !== "cancelled" && actions(order),
  );
}

function alert({ code, name, alert: what, revision }) {
  const seen = () => act("Marked as seen.", "DELETE", `/orders/${code}/alert?revision=${revision}`);
  return h("p", { class: "banner top", key: "alert" }, h("span", {}, `${format.sentence(what)} by the caller`), button("Seen", `order for ${name}`, seen));
}

function line({ quantity, item, variation, options, note }) {
  const name = variation ? `${item}, ${variation}` : item;
  const details = [options.length > 0 && h("small", {}, options.join(", ")), note && h("small", { class: "note" }, `“${note}”`)];
  return h("li", {}, h("b", {}, `${quantity}×`), h("span", {}, name, details));
}

function actions(order) {
  const about = `order for ${order.name}`;
  const path = `/orders/${order.code}`;
  const mark = (status) => () => act(`The ${about} is ${status === "placed" ? "to be made" : status}.`, "PATCH", path, { status, revision: order.revision });
  const [next, label] = NEXT[order.status] ?? [];
  async function cancel() {
    if (await confirmed(`Cancel the ${about}?`)) await act(`The ${about} is cancelled.`, "DELETE", path);
  }
  return h(
    "div",
    { class: "actions" },
    next && button(label, about, mark(next), { class: "primary", id: `advance-${order.code}` }),
    BACK[order.status] && button("Undo", about, mark(BACK[order.status])),
    next && button("Cancel", about, cancel),
  );
}
