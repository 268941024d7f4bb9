// A picture to zoom through. The server draws it for a window, in as much detail as there is room
// for, so each move asks for it again. A window is [x, y, half its width, half its height].

import { apiJson } from "./api.js";
import { showMessage } from "./messages.js";
import { get, ids, itemId, itemOf, nodeOf, put } from "./state.js";

const FLIGHT_MS = 190;
const FADE_MS = 80;
const LONGEST_WAIT_MS = 1500;
const REST_MS = 90;
const MARGIN = 14;

let canvas = null;
let handled = ""; // the selection that needs no flight: tapped, restored, or flown to already
let flyingTo = null; // the selection whose window is asked for. Its focus waits, to be drawn with it
let replacesAddress = false;
let arriving = null; // the group to select once its picture is there, which its evidence would hold up
let land = () => {}; // ends the flight that is under way
let isSteering = false;

export const isMap = (cy) => cy === canvas;
export const showsMap = () => Boolean(canvas && !canvas.destroyed() && get(ids.DRAWN)?.window);
const rounded = (window) => window.map((value) => Number(value.toPrecision(7)));
const asked = () => get(ids.PLACE) ?? get(ids.DRAWN).window;

/** Whether the latest change of place was only the wheel or a drag, which Back should not retrace. */
export function takeDrift() {
  const was = replacesAddress;
  replacesAddress = false;
  return was;
}

/** Put the view where the address says. Its selection comes with it, so nothing flies there. */
export function restorePlace(place) {
  handled = get(ids.SELECTION);
  put(ids.PLACE, place);
}

function viewportOf(cy, [x, y, across, down]) {
  const zoom = Math.min((cy.width() / 2 - MARGIN) / across, (cy.height() / 2 - MARGIN) / down);
  return { zoom, pan: { x: cy.width() / 2 - zoom * x, y: cy.height() / 2 - zoom * y } };
}

function windowOf(cy) {
  const { x1, y1, w, h } = cy.extent();
  const margin = MARGIN / cy.zoom();
  return rounded([x1 + w / 2, y1 + h / 2, w / 2 - margin, h / 2 - margin]);
}

/** Show the window that is asked for. */
export function showWindow(cy) {
  const window = asked();
  if (!window || cy.width() <= 2 * MARGIN || cy.height() <= 2 * MARGIN) return;
  isSteering = true;
  cy.viewport(viewportOf(cy, window));
  isSteering = false;
  cy.scratch("window", String(window));
}

/** The same, smoothly. Drawing every frame would be slow and hold up the answer from the server,
 *  so the browser moves the old image, and the canvas is drawn once: when the answer is there. */
function fly(cy) {
  land();
  const layers = cy.container().firstElementChild;
  const image = layers.querySelector("[data-id=layer2-node]");
  const [zoom, pan] = [cy.zoom(), { ...cy.pan() }];
  const old = Object.assign(image.cloneNode(), { className: "left-behind" });
  if (!image.width || matchMedia("(prefers-reduced-motion)").matches) return showWindow(cy);
  old.getContext("2d").drawImage(image, 0, 0);
  cy.startBatch();
  showWindow(cy);
  const scale = cy.zoom() / zoom;
  const [dx, dy] = [cy.pan("x") - scale * pan.x, cy.pan("y") - scale * pan.y];
  // The scale changes at an even rate, about the one point that stays still.
  const frames = (back) =>
    Array.from({ length: 9 }, (_, at) => {
      const time = at / 8 - back;
      const way = Math.abs(scale - 1) < 0.001 ? time : (scale ** time - 1) / (scale - 1);
      return { transform: `translate(${way * dx}px, ${way * dy}px) scale(${scale ** time})`, transformOrigin: "0 0" };
    });
  const timing = { duration: FLIGHT_MS, easing: "ease-out" };
  cy.container().querySelector(".left-behind")?.remove();
  cy.container().append(old);
  layers.animate(frames(1), timing);
  old.animate(frames(0), { ...timing, fill: "forwards" });
  layers.style.opacity = 0;
  const patience = setTimeout(() => land(), LONGEST_WAIT_MS);
  land = () => {
    land = () => {};
    clearTimeout(patience);
    if (!cy.destroyed()) cy.endBatch();
    layers.style.opacity = "";
    old.animate({ opacity: [1, 0] }, { duration: FADE_MS, fill: "forwards" }).onfinish = () => old.remove();
  };
}

export function goTo(window) {
  put(ids.TAB, "picture");
  put(ids.PLACE, window && rounded(window));
  if (!window) put(ids.OPENED, []);
}

/** Fly to a selection: into a group, or else to where it is seen among its neighbours. */
export async function flyTo(selection, inside) {
  const summary = get(ids.SHOWN);
  const query = new URLSearchParams({ selection, inside: inside ? "yes" : "" });
  flyingTo = selection;
  try {
    const { window } = await apiJson(`summaries/${summary}/window?${query}`);
    if (summary !== get(ids.SHOWN) || selection !== get(ids.SELECTION)) return;
    replacesAddress = !inside; // the selection was the step
    put(ids.FOCUS, nodeOf(selection));
    put(ids.PLACE, rounded(window));
  } catch (error) {
    showMessage(error);
  } finally {
    if (flyingTo === selection) flyingTo = null;
  }
}

export function enter(item) {
  handled = itemId(item);
  put(ids.SELECTION, handled);
  put(ids.TAB, "picture");
  flyTo(handled, true);
}

/** A double click goes one step down: into the named group there, or else just closer. */
function descend(cy, { position }) {
  const around = (glyph) => [glyph.position("x"), glyph.position("y"), ...Array(2).fill(0.575 * glyph.data("size"))];
  const holds = (glyph) => Math.hypot(glyph.position("x") - position.x, glyph.position("y") - position.y) < glyph.data("size") / 2;
  const [, , across, down] = windowOf(cy);
  const group = cy.nodes(".group.centre").filter(holds)[0];
  if (!group) return goTo([position.x, position.y, across / 2.5, down / 2.5]);
  replacesAddress = get(ids.SELECTION) !== ""; // the first of the two clicks was the step
  arriving = { selection: group.id(), place: String(rounded(around(group))) };
  put(ids.PLACE, rounded(around(group)));
}

export function adoptMap(cy) {
  canvas = cy;
  cy.container().style.overflow = "hidden";
  cy.minZoom(0.3).maxZoom(1e5);
  let resting = 0;
  cy.on("viewport", () => {
    if (isSteering) return;
    land();
    cy.scratch("window", null); // the user is moving it
    clearTimeout(resting);
    resting = setTimeout(() => {
      if (cy.destroyed() || cy.scratch("window")) return;
      const window = windowOf(cy);
      cy.scratch("window", String(window));
      replacesAddress = get(ids.PLACE) !== null;
      put(ids.PLACE, window);
    }, REST_MS);
  });
  cy.on("dbltap", (event) => descend(cy, event));
  showWindow(cy);
}

export function tapped(selection) {
  handled = selection;
}

/** The place has changed, or the server has chosen one. */
export function placeChanged() {
  if (!showsMap() || get(ids.DRAWN).summary !== get(ids.SHOWN)) return;
  const shown = canvas.scratch("window");
  if (shown && shown !== String(asked())) fly(canvas);
  const isThere = () => String(get(ids.DRAWN).window) === String(asked());
  if (isThere()) requestAnimationFrame(() => isThere() && land());
  if (arriving?.place !== String(get(ids.DRAWN).window)) return;
  const { selection } = arriving;
  arriving = null;
  requestAnimationFrame(() => setTimeout(() => {
    replacesAddress = selection !== get(ids.SELECTION);
    put(ids.SELECTION, (handled = selection));
  }, REST_MS));
}

/** A node that is found is flown to, and so is a group that is out of sight. */
export function mapSelect(selection) {
  if (selection === flyingTo) return;
  const isHandled = selection === handled;
  handled = selection;
  const glyph = canvas.getElementById(selection);
  const { x, y } = glyph.length ? glyph.renderedPosition() : {};
  const isSeen = x > 0 && y > 0 && x < canvas.width() && y < canvas.height() && glyph.renderedWidth() < canvas.height();
  if (!isHandled && (itemOf(selection) === null ? nodeOf(selection) !== null : !isSeen)) flyTo(selection, false);
  else put(ids.FOCUS, nodeOf(selection));
}
