// Requests to the server, Dash's own included.

import { showMessage } from "./messages.js";
import { acrossReloads, takeFromAddress } from "./state.js";

/** A request that failed: a `text` to show, and a `code` to go by. */
export class Refusal extends Error {
  constructor({ text, code }) {
    super(text);
    Object.assign(this, { text, code });
  }
}

const UNREACHABLE = {
  text: "The server does not answer. Start it again: all that was saved is still there.",
  code: "unreachable",
};

// The pass is the key to this visitor's data; explorer/app/server/access.py says why no cookie can be.
const passSlot = document.querySelector("meta[name=explorer-pass]");
if (passSlot.content) localStorage[passSlot.dataset.name] ??= passSlot.content;
passSlot.remove();
takeFromAddress("token");

const tab = acrossReloads("tab", () => tab) ?? crypto.getRandomValues(new Uint32Array(2)).join("");
let requestNumber = 0;

/** A tab has one job. The server tells by the number which of two requests for one is the later. */
export function ownHeaders() {
  requestNumber = Math.max(requestNumber + 1, Date.now());
  return { "Explorer-Pass": localStorage[passSlot.dataset.name] ?? "", "Explorer-Request": `${tab}/${requestNumber}` };
}

async function refusalOf(response) {
  const unexplained = { text: `The server refused that, with status ${response.status}.` };
  return new Refusal(await response.json().catch(() => unexplained));
}

let unanswered = 0;

/** A bar shows when an answer takes long. A job has its own, and its polls always wait. */
function whileAnswering(address, response) {
  if (String(address).includes("api/jobs/")) return response;
  const count = (step) => document.body.toggleAttribute("data-answering", (unanswered += step) > 0);
  count(1);
  return response.finally(() => count(-1));
}

// Dash calls `fetch` itself, and would fail in silence.
const plainFetch = window.fetch;
window.fetch = async (address, options = {}) => {
  const headers = { ...Object.fromEntries(new Headers(options.headers)), ...ownHeaders() };
  const isCallback = String(address).includes("_dash-update-component");
  const response = await whileAnswering(address, plainFetch(address, { ...options, headers })).catch((error) => {
    if (isCallback && error.name !== "AbortError") showMessage(UNREACHABLE);
    throw error;
  });
  if (isCallback && !response.ok) showMessage(await refusalOf(response.clone()));
  return response;
};

export async function api(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => Promise.reject(new Refusal(UNREACHABLE)));
  if (response.ok) return response;
  throw await refusalOf(response);
}

/** A request stays open until its answer is read, so read even one that says nothing. */
export const apiJson = async (path, options) => (await api(path, options)).json();

export const posting = (content) => ({
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(content),
});
