// The view: a summary, and all that the user has chosen to see of it. The address bar mirrors it.

import { clearUnlessFocused } from "./fields.js";
import { restorePlace, takeDrift } from "./map.js";
import { setReplay } from "./replay.js";
import { byId, get, ids, put, send } from "./state.js";

const text = { read: String };
const list = (each) => ({ read: (written) => written.split(",").map(each) });
const held = (id, prop) => ({ get: () => get(id, prop) ?? null, set: (value) => put(id, value, prop) });

/** Each part's value when the address does not name it. Another summary resets those that are its `own`. */
const PARTS = {
  selection: { ...held(ids.SELECTION), ...text, usual: "", own: true },
  tab: { get: () => get(ids.TAB), set: (tab) => byId(`tab-${tab}`) && put(ids.TAB, tab), ...text, usual: "picture" },
  opened: { ...held(ids.OPENED), ...list(Number), usual: [], own: true },
  place: { get: () => get(ids.PLACE) ?? null, set: restorePlace, read: readPlace, usual: null, own: true },
  overlay: { get: () => get(ids.OVERLAY, "value") ?? null, set: setOverlay, ...text, usual: null, own: true },
  moved: { ...held(ids.MOVED), ...list(String), usual: [], own: true },
  switches: { ...held(ids.SWITCHES, "value"), ...list(String), usual: [], own: true },
  original: {
    get: () => get(ids.ORIGINAL, "value") === "original",
    set: (on) => put(ids.ORIGINAL, on ? "original" : "summary", "value"),
    read: Boolean,
    usual: false,
    own: true,
  },
  replay: {
    get: () => (get(ids.REPLAY_STEP) === null ? null : 0),
    set: (step) => step !== PARTS.replay.get() && setReplay(step),
    read: () => 0,
    usual: null,
    own: true,
  },
  order: { ...held(ids.ORDER), ...text, usual: null },
  to: { ...held(ids.CONNECT_TO), ...text, usual: "", own: true },
  colour: { ...held(ids.COLOUR, "value"), set: setColour, ...text, usual: null },
  glyphs: { ...held(ids.GLYPH_COUNT, "value"), read: Number, usual: 40 },
  second: { ...held(ids.SECOND), ...text, usual: null },
  lesson: { ...held(ids.LESSON), ...text, usual: null },
};

const fromParts = (value) => Object.fromEntries(Object.entries(PARTS).map(([name, part]) => [name, value(part, name)]));
const isColourOffered = (colour) => get(ids.COLOUR, "options").includes(colour);

/** The dropdown drops a value that it does not offer, and the graph's own choices are still to come. */
function setColour(value) {
  if (value && !isColourOffered(value)) dash_clientside.set_props(ids.COLOUR, { options: [value], value });
  else put(ids.COLOUR, value, "value");
}

function setOverlay(value) {
  if (value && !(value in get(ids.OVERLAY, "options"))) dash_clientside.set_props(ids.OVERLAY, { options: { [value]: "…" }, value });
  else put(ids.OVERLAY, value, "value");
}

function readPlace(written) {
  const place = written.split(",").map(Number);
  return place.length === 4 && place.every((value, at) => Math.abs(value) < 1e7 && (at < 2 || value > 1e-6)) ? place : null;
}

export const currentView = () => ({ summary: get(ids.SHOWN), ...fromParts((part) => part.get()) });

let replaceAddress = false;

/** Put a summary on screen, with whichever parts `view` names. A `fresh` view resets the others. */
export function show(view) {
  const isNew = view.fresh || view.summary !== get(ids.SHOWN);
  if (view.graph !== get(ids.SHOWN_GRAPH) || view.summary === get(ids.SECOND)) view = { second: null, ...view };
  if (view.graph !== get(ids.SHOWN_GRAPH)) view = { order: null, ...view };
  if (isNew) {
    setReplay(null);
    put(ids.WANTED, []);
    put(ids.FOCUS, null);
    put(ids.LIST_ONLY, null, "value");
    clearUnlessFocused(ids.LIST_FILTER);
  }
  for (const [name, part] of Object.entries(PARTS)) {
    if (name in view) part.set(view[name]);
    else if (isNew && part.own) part.set(part.usual);
  }
  replaceAddress = Boolean(view.replace);
  put(ids.DRAFT, null);
  put(ids.SHOWN_GRAPH, view.graph);
  put(ids.SHOWN, view.summary);
  dispatchEvent(new Event("explorer-shown"));
}

export function readAddress() {
  const query = new URLSearchParams(location.search);
  const parts = fromParts((part, name) => (query.has(name) ? part.read(query.get(name)) : part.usual));
  const view = { ...parts, summary: query.get("summary"), replace: true };
  if (view.summary && view.summary === get(ids.SHOWN)) show({ ...view, graph: get(ids.SHOWN_GRAPH) });
  else send(ids.ADDRESS, view);
}

function markTab(tab) {
  for (const button of document.querySelectorAll("[role=tab]")) {
    const active = button.dataset.tab === tab;
    button.setAttribute("aria-selected", active);
    button.tabIndex = active ? 0 : -1;
    byId(button.getAttribute("aria-controls")).toggleAttribute("data-active", active);
  }
}

/** Only the open tab hears what is shown: see `while_open` in explorer/app/state.py. */
export function feedTabs(open, summary, graph) {
  for (const [tab, store] of Object.entries(ids.TAB_STORES)) {
    put(store, tab === open ? ((tab === "data" ? graph : summary) ?? "") : null);
  }
}

export function writeAddress() {
  const view = currentView();
  markTab(view.tab);
  if (!view.summary) return;
  const query = new URLSearchParams({ graph: get(ids.SHOWN_GRAPH), summary: view.summary });
  for (const [name, part] of Object.entries(PARTS)) {
    if (String(view[name]) !== String(part.usual)) query.set(name, view[name]);
  }
  // A colouring that the graph lacks goes by itself. As a step of its own, it would trap Back.
  const before = new URLSearchParams(location.search);
  if (before.get("summary") === view.summary && before.has("colour") && !isColourOffered(before.get("colour"))) {
    replaceAddress = true;
  }
  if (takeDrift()) replaceAddress = true;
  if (`?${query}` !== location.search) history[replaceAddress ? "replaceState" : "pushState"](null, "", `?${query}`);
  replaceAddress = false;
}

addEventListener("popstate", readAddress);
