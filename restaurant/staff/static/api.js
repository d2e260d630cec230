// Requests to the server, and the sign-in that they carry.

const STORED = "hostline-staff";
const PATIENCE_MS = 20_000;
const FIELDS = { party_size: "Guests", q: "The search", from: "The first day", to: "The last day" };
const COMPLAINTS = {
  missing: "is needed",
  string_too_short: "is empty or too short",
  string_too_long: "is too long",
  too_long: "has too many entries",
  greater_than_equal: "is too small",
  less_than_equal: "is too large",
};

export class Refused extends Error {
  constructor(status, message, canOverride = false) {
    super(message);
    this.status = status;
    this.canOverride = canOverride;
  }
}

export const signedIn = () => JSON.parse(localStorage.getItem(STORED));
export const remember = (grant) => localStorage.setItem(STORED, JSON.stringify(grant));

let renewal = null;
let signInAgain = async () => signOut();

export const whenExpired = (ask) => (signInAgain = ask);

/** A request that is refused while the new token is on its way waits for that token. */
export function renew(grant) {
  const stored = grant.then(remember);
  const waiting = (renewal = stored.catch(() => null));
  waiting.then(() => renewal === waiting && (renewal = null));
  return stored;
}

/** Revokes the token and reloads, so that nothing about a guest stays in the page. */
export function signOut() {
  const token = signedIn()?.token;
  localStorage.removeItem(STORED);
  // `keepalive` lets it outlive the page, so a server that is slow or gone cannot keep guests on the screen.
  const revoking = { method: "POST", headers: { Authorization: `Bearer ${token}` }, keepalive: true };
  if (token) fetch("/v1/staff/sign-out", revoking).catch(() => null);
  location.reload();
}

// Another tab signed out, or in to another venue.
addEventListener("storage", ({ key, oldValue, newValue }) => {
  if (key === STORED && JSON.parse(oldValue)?.venue !== JSON.parse(newValue)?.venue) location.reload();
});

/** Without a `credential` it acts as whoever is signed in. If that has expired, it waits for them to sign in again. */
export async function request(method, path, options = {}) {
  const { body, headers = {}, credential, patienceMs = PATIENCE_MS, signal } = options;
  const bearer = credential ?? signedIn()?.token;
  const isFile = body instanceof Blob;
  let response;
  try {
    response = await fetch(`/v1${path}`, {
      method,
      headers: {
        "Content-Type": isFile ? "application/octet-stream" : "application/json",
        ...(bearer && { Authorization: `Bearer ${bearer}` }),
        ...headers,
      },
      body: isFile ? body : body && JSON.stringify(body),
      cache: "no-store",
      signal: signal ?? AbortSignal.timeout(patienceMs),
    });
  } catch {
    throw new Refused(0, "The server cannot be reached.");
  }
  if (response.ok || response.status === 304) return response;
  if (response.status === 401 && credential === undefined) {
    while (bearer === signedIn()?.token) await (renewal ?? renew(signInAgain()));
    return request(method, path, options);
  }
  const { detail, can_override: canOverride } = await response.json().catch(() => ({}));
  throw new Refused(response.status, explain(detail) ?? "Something went wrong on the server. Please try again.", canOverride);
}

export const json = async (...what) => (await request(...what)).json();

function explain(detail) {
  if (!Array.isArray(detail)) return detail;
  const name = (key) => FIELDS[key] ?? key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
  return detail.map(({ loc, type }) => `${name(String(loc[1] ?? loc[0]))} ${COMPLAINTS[type] ?? "is not valid"}.`).join(" ");
}
