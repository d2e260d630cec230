// Tells the staff when a provider that the venue pays for is refusing its calls.

import { json } from "./api.js";
import { byId, setText } from "./dom.js";

// Not with each change to the board, since both count towards the sign-in's rate limit.
const INTERVAL_MS = 30_000;
let dueAt = 0;

export async function readWarnings() {
  if (performance.now() < dueAt) return;
  const { items } = await json("GET", "/provider-warnings");
  dueAt = performance.now() + INTERVAL_MS;
  setText(byId("provider-warnings"), items.map((item) => item.message).join("\n"));
}
