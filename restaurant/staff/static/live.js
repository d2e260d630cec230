// Keeps the page current. The server says when something has changed, and the page then reads it.

import { request } from "./api.js";
import { byId, setText } from "./dom.js";

const RETRY_MS = 2000;
// The server says something every 15 s, so a longer silence is a dead connection.
const SILENCE_MS = 25_000;
// A sign-in has only so many requests a minute.
const REST_MS = { board: 700, calls: 2000 };
const readers = [];
const due = new Set();
let running = null;
let retry;

/** `read` runs when one of the `topics` changes, and on every `refresh()`. */
export const follow = (read, ...topics) => readers.push({ read, topics });

/** Reads now. Rounds never overlap, so an old answer cannot replace a newer one. */
export async function refresh(topic) {
  while (running) await running;
  return (running = round(topic));
}

async function round(topic) {
  const chosen = readers.filter(({ topics }) => !topic || topics.includes(topic));
  let failure;
  for (const { read } of chosen) await read().catch((error) => (failure ??= error));
  running = null;
  if (failure || !topic || topic === "board") showFailure(failure);
  if (failure) {
    clearTimeout(retry);
    retry = setTimeout(refresh, RETRY_MS);
  }
}

function showFailure(error) {
  setText(byId("offline"), error ? `${error.message} This page may be out of date. Trying again…` : "");
}

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const resting = new Set();

async function changed(topic) {
  due.add(topic);
  if (resting.has(topic)) return;
  resting.add(topic);
  while (due.delete(topic)) await Promise.all([refresh(topic), sleep(REST_MS[topic])]);
  resting.delete(topic);
}

/** `EventSource` cannot send the token. */
export async function listen() {
  for (;;) {
    const line = new AbortController();
    const hangUp = () => line.abort();
    let silence = setTimeout(hangUp, SILENCE_MS);
    addEventListener("offline", hangUp, { signal: line.signal });
    try {
      const response = await request("GET", "/board/events", { signal: line.signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
        clearTimeout(silence);
        silence = setTimeout(hangUp, SILENCE_MS);
        for (const topic of Object.keys(REST_MS)) if (chunk.value.includes(topic)) changed(topic);
      }
    } catch {
      await refresh(); // It shows whether the server is still there.
    }
    clearTimeout(silence);
    hangUp();
    await sleep(RETRY_MS / 2);
  }
}
