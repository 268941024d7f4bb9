// What Cytoscape's props cannot do: labels and lines of one size at any zoom, tooltips,
// highlights, and opening a glyph. The sizes match explorer/views/drawing/scene.py and layout.py.

import { keepDragged, offerReset } from "./dragging.js";
import { adoptMap, enter, goTo, isMap, mapSelect, placeChanged, showsMap, showWindow, tapped } from "./map.js";
import { showTip } from "./messages.js";
import { replayDrawn } from "./replay.js";
import { byId, get, ids, itemId, itemOf, nodeId, put, send } from "./state.js";
import { timelineFollow } from "./timeline.js";

const FONT_SIZE = 11.5;
const SMALL_SCREEN_ZOOM = 0.84;
export const canvases = {};

const themeColour = (name) => getComputedStyle(byId(ids.CANVAS_SLOT)).getPropertyValue(name).trim();

/** The Cytoscape instance in a slot, once React has mounted the one with this layout. */
function whenMounted(slotId, layout, isCurrent, ready) {
  const mount = byId(slotId).firstElementChild;
  const cy = mount?.dataset.layout === layout && mount.firstElementChild?._cyreg?.cy;
  if (cy) ready(cy);
  else if (isCurrent()) requestAnimationFrame(() => whenMounted(slotId, layout, isCurrent, ready));
}

function adopt(cy, name, onTap) {
  if (canvases[name] === cy) return false;
  canvases[name] = cy;
  // The component would copy every hover, zoom and element back into Dash's props.
  cy.off("add remove viewport resize mouseover tap");
  styleByZoom(cy);
  const isSelectable = (target) => target.isNode() || (name === "main" && target.data("selection"));
  let frame = 0;
  cy.on("zoom theme", () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => !cy.destroyed() && cy.style().update());
  });
  cy.on("tap", ({ target }) => (target === cy || isSelectable(target)) && onTap(target === cy ? "" : selectionOf(target)));
  cy.on("mouseover", "node, edge", ({ target, originalEvent }) => {
    cy.container().style.cursor = isSelectable(target) ? "pointer" : "";
    if (!target.hasClass("opened") || target.hasClass("centre")) showTip(target.data("tooltip"), originalEvent.clientX, originalEvent.clientY);
  });
  cy.on("mouseout tapstart zoom", () => {
    cy.container().style.cursor = "";
    showTip(null);
  });
  const resizing = new ResizeObserver(() => {
    if (cy.destroyed()) return resizing.disconnect();
    cy.resize();
    if (isMap(cy)) showWindow(cy);
    else bringIntoView(cy, cy.scratch("focus"), 0);
  });
  resizing.observe(cy.container());
  bringIntoView(cy, null, 0);
  return true;
}

function selectionOf(glyph) {
  const { item, node, selection } = glyph.data();
  if (glyph.isEdge()) return selection;
  return node !== null ? nodeId(node) : item !== null ? itemId(item) : "";
}

function blend(colour, ground, share) {
  const channel = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
  return [1, 3, 5].map((at) => Math.round(share * channel(colour, at) + (1 - share) * channel(ground, at)));
}

function styleByZoom(cy) {
  // On a very small canvas the text shrinks a little, before labels begin to go.
  const textScale = () => Math.min(1, Math.max(0.85, cy.zoom() / SMALL_SCREEN_ZOOM));
  const pixels = (count) => () => count / cy.zoom();
  const side = (glyph) => (glyph.hasClass("left") ? -1 : glyph.hasClass("right") ? 1 : 0);
  const hasRoom = (glyph) => cy.zoom() / textScale() >= glyph.data("labelZoom") - 0.002;
  const colours = {};
  const readTheme = () => ["--text", "--canvas", "--accent"].forEach((c) => (colours[c] = themeColour(c)));
  readTheme();
  cy.on("theme", readTheme);
  cy.style()
    // Most of a restyling is these, so glyphs that never get a label are spared them.
    .selector("node[labelZoom < 999999], node.chosen")
    .style({
      label: (glyph) => (hasRoom(glyph) || glyph.hasClass("chosen") ? glyph.data("label") : ""),
      "font-size": () => (FONT_SIZE * textScale()) / cy.zoom(),
      "font-family": getComputedStyle(document.body).fontFamily.replaceAll('"', ""),
      "text-margin-x": (glyph) => (2 * side(glyph)) / cy.zoom(),
      "text-margin-y": (glyph) => (side(glyph) || glyph.hasClass("centre") ? 0 : 2 / cy.zoom()),
      "text-outline-width": pixels(2),
      "text-outline-color": () => colours["--canvas"],
      color: () => colours["--text"],
    })
    // Pale, yet opaque: links must not show through.
    .selector("node.tinted")
    .style({
      "background-color": (glyph) => blend(glyph.data("colour"), colours["--canvas"], glyph.data("opacity")),
      "background-opacity": 1,
    })
    .selector("edge")
    .style({
      width: (link) => link.data("width") / Math.max(cy.zoom(), 1),
      "line-dash-pattern": () => [5 / cy.zoom(), 4 / cy.zoom()],
    })
    .selector("edge.arrow")
    .style({
      "arrow-scale": (link) => (link.source().data("node") === null ? 1.2 : 0.75) / Math.max(cy.zoom(), 1),
      "control-point-step-size": pixels(10),
    })
    .selector("edge[label]")
    .style({
      label: "data(label)",
      "font-size": () => (0.9 * FONT_SIZE * textScale()) / cy.zoom(),
      "text-outline-width": pixels(2),
      "text-outline-color": () => colours["--canvas"],
      color: () => colours["--text"],
    })
    .selector("node.chosen, node.lit")
    .style({ "border-width": pixels(2.5), "border-color": () => colours["--text"], "z-index": 4 })
    .selector("node.opened")
    .style({ "border-width": pixels(1), "border-color": "data(colour)", "z-index": 1 })
    .selector("node.group.chosen")
    .style({ "border-width": pixels(2.5), "border-color": () => colours["--text"], "border-opacity": 1 })
    .selector("edge.chosen")
    .style({ "line-opacity": 0.95 })
    .selector("edge.lit")
    .style({ "underlay-color": () => colours["--accent"], "underlay-opacity": 0.3, "underlay-padding": pixels(5) })
    .selector(".dimmed")
    .style({ opacity: 0.5 })
    .selector(".idle")
    .style({ opacity: 0.12 })
    .update();
}

/** Bring one glyph, or else the whole picture, into view. */
function bringIntoView(cy, glyphId, duration = 220) {
  const glyph = glyphId ? cy.getElementById(glyphId) : cy.collection();
  cy.scratch("focus", glyph.length ? glyphId : null);
  if (cy.nodes().length) cy.scratch("extent", cy.scratch("extent") ?? extentOf(cy.nodes()));
  const box = glyph.length ? extentOf(glyph) : (cy.scratch("extent") ?? { x1: -360, y1: -300, w: 720, h: 600 });
  const [across, down] = glyph.length ? [130, 70] : [76, 30];
  const fitting = Math.min((cy.width() - across) / box.w, (cy.height() - down) / box.h);
  const zoom = Math.max(Math.min(fitting, glyph.length ? cy.maxZoom() : 1.7), cy.minZoom());
  const pan = {
    x: cy.width() / 2 - zoom * (box.x1 + box.w / 2),
    y: cy.height() / 2 - 6 - zoom * (box.y1 + box.h / 2),
  };
  cy.stop();
  if (duration && !matchMedia("(prefers-reduced-motion)").matches) cy.animate({ zoom, pan }, { duration });
  else cy.viewport({ zoom, pan });
}

const extentOf = (glyphs) => glyphs.boundingBox({ includeLabels: false, includeOverlays: false });

export function zoomBy(factor) {
  const cy = canvases.main;
  if (!factor && showsMap()) return goTo(null);
  if (!factor) return Object.values(canvases).forEach((each) => !each.destroyed() && bringIntoView(each, null));
  cy?.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
}

/** Mark the chosen glyph and the lit ones, and dim what is not linked to them. */
function highlight(cy, chosenId, litIds) {
  if (!cy || cy.destroyed()) return;
  const lit = cy.nodes().filter((glyph) => litIds.has(selectionOf(glyph)));
  const chosen = cy.elements().filter((glyph) => chosenId && selectionOf(glyph) === chosenId);
  const marked = chosen.union(lit);
  const items = new Set(marked.filter(".opened").map((glyph) => glyph.data("item")));
  const members = cy.nodes().filter((glyph) => items.has(glyph.data("item")));
  const near = (chosen.length ? chosen.closedNeighborhood() : lit).union(marked).union(members.closedNeighborhood());
  cy.batch(() => {
    giveClass(cy, "dimmed", marked.length && !isMap(cy) ? cy.elements().difference(near) : cy.collection());
    giveClass(cy, "chosen", chosen.union(chosen.connectedEdges()));
    giveClass(cy, "lit", lit.union(chosen.edges()));
  });
}

/** To these elements alone. Each that changes is styled and drawn anew, so the others are left be. */
export function giveClass(cy, name, elements) {
  cy.elements(`.${name}`).difference(elements).removeClass(name);
  elements.addClass(name);
}

/** Whether the item's glyph has been asked for, and the answer is still to come. */
const isComing = (item) => get(ids.WANTED).includes(item) && !get(ids.DRAWN)?.picture.wanted.includes(item);

export function highlightMain() {
  const selection = get(ids.SELECTION);
  if (isComing(itemOf(selection))) return;
  // A node lights the items that hold it, and a link its ends; in the original graph, an item lights its listed members.
  const list = itemOf(selection) === null ? "[data-holders]" : get(ids.DRAWN)?.picture.original ? "[data-members]" : null;
  const lit = selection && list ? [...document.querySelectorAll(`${list} [data-select]`)] : [];
  highlight(canvases.main, selection, new Set(lit.map((button) => button.dataset.select)));
}

export function toggleOpen(item) {
  if (showsMap()) return enter(item);
  const opened = get(ids.OPENED);
  put(ids.OPENED, opened.includes(item) ? opened.filter((other) => other !== item) : [...opened, item]);
  put(ids.ORIGINAL, "summary", "value");
  put(ids.SELECTION, itemId(item));
  put(ids.TAB, "picture");
}

export function canvasDrawn(drawn) {
  if (!drawn) return;
  const isCurrent = () => get(ids.DRAWN).layout === drawn.layout;
  whenMounted(ids.CANVAS_SLOT, drawn.layout, isCurrent, (cy) => {
    const isNew = adopt(cy, "main", (selection) => {
      tapped(selection);
      put(ids.SELECTION, selection);
    });
    if (isNew) {
      if (drawn.window) adoptMap(cy);
      else cy.on("dbltap", "node", ({ target }) => target.data("item") !== null && toggleOpen(target.data("item")));
      keepDragged(cy);
      let frame = 0;
      cy.on("add remove data", () => {
        cancelAnimationFrame(frame);
        frame = requestAnimationFrame(highlightMain);
      });
      if (get(ids.REPLAY_STEP) !== null) cy.scratch("extent", { x1: -340, y1: -300, w: 680, h: 600 });
    }
    const opened = drawn.picture.original ? [] : drawn.picture.opened;
    const before = cy.scratch("opened") ?? [];
    cy.scratch("opened", opened);
    const fresh = opened.find((item) => !before.includes(item));
    if (drawn.window) placeChanged();
    else if (fresh !== undefined) bringIntoView(cy, itemId(fresh), isNew ? 0 : undefined);
    else if (isNew || opened.length < before.length) bringIntoView(cy, null, isNew ? 0 : undefined);
    byId(ids.CANVAS_SLOT).setAttribute("aria-label", "The picture. Arrow keys select a glyph, and Enter opens it.");
    canvasSelect(get(ids.SELECTION));
    offerReset(drawn);
    replayDrawn(drawn);
    timelineFollow(drawn);
  });
}

/** A selected item that is not in the picture is asked for, and one out of sight is brought in. */
export function canvasSelect(selection) {
  const [cy, drawn, item] = [canvases.main, get(ids.DRAWN), itemOf(selection)];
  if (!cy || cy.destroyed() || drawn?.summary !== get(ids.SHOWN)) return;
  const glyph = cy.getElementById(selection);
  const hasPlace = item !== null && !isMap(cy) && !drawn.picture.original && get(ids.REPLAY_STEP) === null;
  if (hasPlace && !glyph.length) put(ids.WANTED, [item]);
  highlightMain();
  if (isMap(cy)) return mapSelect(selection);
  if (!hasPlace || !glyph.length) return;
  const { x, y } = glyph.renderedPosition();
  const inSight = x > 0 && y > 0 && x < cy.width() && y < cy.height();
  if (inSight || cy.animated()) return;
  cy.scratch("extent", null); // the glyph may be new, and beyond the others
  bringIntoView(cy, glyph.hasClass("opened") ? selection : null);
}

export function secondDrawn(drawn) {
  if (!drawn) return;
  const isCurrent = () => get(ids.SECOND_DRAWN)?.layout === drawn.layout;
  whenMounted(ids.SECOND_SLOT, drawn.layout, isCurrent, (cy) => {
    adopt(cy, "second", (selection) => send(ids.SECOND_TAP, { selection }));
    highlight(cy, null, new Set(drawn.lit));
  });
}

/** The server hears of a selection only while there is a second summary to link it to. */
export function secondFollow() {
  if (get(ids.SECOND)) put(ids.SECOND_SELECTION, get(ids.SELECTION));
}

export function canvasKey(event) {
  const items = [...new Set(canvases.main?.nodes().map((glyph) => glyph.data("item")))]
    .filter((item) => item !== null)
    .sort((a, b) => a - b);
  const item = itemOf(get(ids.SELECTION));
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  const zoom = { "+": 1.4, "=": 1.4, "-": 0.7, 0: 0 }[event.key];
  if (step && items.length) put(ids.SELECTION, itemId(items.at((items.indexOf(item) + step) % items.length)));
  else if (event.key === "Enter" && item !== null) toggleOpen(item);
  else if (zoom !== undefined && !event.ctrlKey && !event.metaKey) zoomBy(zoom);
  else return;
  event.preventDefault();
}

export const canvasPng = () => canvases.main.png({ output: "blob", scale: 3, bg: themeColour("--canvas") });
