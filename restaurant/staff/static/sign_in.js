// Signing in and out, following the owner's first link, and signing in again without losing a form.

import { onSubmit } from "./actions.js";
import { json, remember, signedIn, signOut, whenExpired } from "./api.js";
import { byId, h } from "./dom.js";

/** Resolves once someone is signed in. */
export async function signIn() {
  const problem = await followWelcomeLink();
  if (!signedIn()) await askForPassword(problem);
  byId("door").remove();
  byId("sign-out").onclick = byId("sign-out-instead").onclick = signOut;
  whenExpired(askAgain);
}

async function followWelcomeLink() {
  const [, password] = location.hash.match(/^#welcome\/(.+)/) ?? [];
  if (!password) return "";
  history.replaceState(null, "", "#setup");
  try {
    remember(await json("POST", "/staff/welcome", { body: { password }, credential: "" }));
    return "";
  } catch (error) {
    return error.message;
  }
}

async function askForPassword(problem) {
  const form = byId("sign-in");
  const admitted = new Promise((resolve) =>
    onSubmit(form, async (body) => resolve(await json("POST", "/staff/sign-in", { body, credential: "" }))),
  );
  form.querySelector(".problem").textContent = problem;
  try {
    const { items } = await json("GET", "/staff/venues", { credential: "" });
    form.elements.venue.append(...items.map(({ id, name }) => h("option", { value: id }, name)));
    const linked = new URLSearchParams(location.search).get("venue");
    if (items.some(({ id }) => id === linked)) form.elements.venue.value = linked;
    byId("venue-field").hidden = items.length < 2;
    byId("door-name").textContent = items.length === 1 ? items[0].name : "Hostline";
  } catch (error) {
    form.querySelector(".problem").textContent = `${error.message} Reload the page.`;
  }
  byId("door").hidden = false;
  form.elements[byId("venue-field").hidden ? "password" : "venue"].focus();
  remember(await admitted);
}

const again = byId("expired");
let admit;

/** The page stays as it is behind the dialog, which hides it. */
function askAgain() {
  again.querySelector("form").reset();
  again.showModal();
  again.onclose = signOut;
  return new Promise((resolve) => (admit = resolve));
}

onSubmit(again.querySelector("form"), async ({ password }) => {
  admit(await json("POST", "/staff/sign-in", { body: { venue: signedIn().venue, password }, credential: "" }));
  again.onclose = null;
  again.close();
});
