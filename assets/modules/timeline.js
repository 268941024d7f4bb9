// The timeline: a histogram to brush, a lane for each glyph, and Play. Dimming needs no server.

import { canvases, giveClass } from "./canvas.js";
import { byId, get, ids, itemId, put, send } from "./state.js";

const PLAY_SECONDS = 14;
const LANE = 10;
let data = null;
/** The first and last bin of the chosen period, or null. */
let period = null;
let playing = 0;

function make(name, attributes = {}, ...children) {
  const isDrawn = ["svg", "path"].includes(name);
  const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", name) : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "style") Object.assign(element.style, value);
    else element.setAttribute(key, value);
  }
  element.append(...children);
  return element;
}

/** On a square-root scale, so that one flood does not flatten all the rest. */
function bars(counts, height, least, fill) {
  const top = Math.max(1, ...counts);
  const bar = (count, bin) => `M${bin} ${height}v-${least + (height - least) * Math.sqrt(count / top)}h.92V${height}z`;
  const d = counts.map((count, bin) => (count ? bar(count, bin) : "")).join("");
  return make("svg", { viewBox: `0 0 ${counts.length} ${height}`, preserveAspectRatio: "none" }, make("path", { d, fill }));
}

const percent = (share) => `${100 * share}%`;

function lane({ item, label, title, colour, counts }) {
  const attributes = { class: "lane", "data-select": itemId(item), title: `#${item + 1} ${label}: ${title}`, tabindex: -1 };
  return make("button", attributes, make("span", {}, `#${item + 1} ${label}`), bars(counts, LANE, 0.4 * LANE, colour));
}

/** The canvas has been drawn: ask for the timeline of what is on it. */
export function timelineFollow({ timed, summary, picture }) {
  const isShown = timed && picture.step === null;
  byId(ids.TIMELINE).toggleAttribute("data-shown", isShown);
  if (isShown) return send(ids.TIME_PICTURE, { summary, picture });
  if (data) put(ids.TIME_DRAWN, null);
}

export function timelineDrawn(drawn) {
  const chart = byId(ids.TIME_CHART);
  const scrolled = chart.querySelector(".lanes")?.scrollTop;
  const isSame = drawn && drawn.graph === data?.graph;
  data = drawn;
  if (!isSame) clearPeriod();
  if (!data) return chart.replaceChildren();
  const ticks = data.ticks.filter(([at]) => at < 0.93).map(([at, name]) => make("span", { style: { left: percent(at) } }, name));
  const split = data.split === null ? [] : [make("i", { class: "split", style: { left: percent(data.split / data.counts.length) } })];
  chart.replaceChildren(
    make("span", { class: "scale", title: "Bars are on a square-root scale." }, `Rows per ${data.unit}`, make("br"), data.zone && `Times in ${data.zone}`),
    make("div", { class: "activity" }, bars(data.counts, 30, 1, "currentColor"), make("div", { class: "ticks" }, ...ticks)),
    make("div", { class: "lanes" }, ...data.lanes.map(lane)),
    make("div", { class: "overlay" }, make("i", { class: "brush" }), ...split),
  );
  chart.setAttribute("aria-label", "The timeline. Arrow keys move the period, and with Shift they change its length.");
  if (isSame) chart.querySelector(".lanes").scrollTop = scrolled;
  timelineSelect(get(ids.SELECTION));
  showPeriod();
}

export function timelineSelect(selection) {
  for (const row of document.querySelectorAll(".lane")) {
    const isChosen = row.dataset.select === selection;
    row.setAttribute("aria-pressed", isChosen);
    if (isChosen) row.scrollIntoView({ block: "nearest" });
  }
}

function showPeriod() {
  byId(ids.TIMELINE).toggleAttribute("data-brushed", Boolean(period));
  const [first, last] = period ?? [0, Infinity];
  const within = (values) => values.slice(first, last + 1);
  const idle = new Set(period && data.lanes.filter(({ counts }) => !within(counts).some(Boolean)).map(({ item }) => item));
  data?.lanes.forEach(({ item }, at) => document.querySelectorAll(".lane")[at]?.classList.toggle("idle", idle.has(item)));
  dimCanvas((glyph) => {
    const { item, node } = glyph.data();
    return Boolean(period) && (idle.has(item) || (node in data.nodes && !within(data.nodes[node]).includes("1")));
  });
  const label = byId(ids.TIME_LABEL);
  if (!period) return label.replaceChildren(data ? "Drag over the bars to choose a period." : "");
  const [start, end, rows] = [data.starts[first], data.ends[last], within(data.counts).reduce((sum, count) => sum + count)];
  const day = start.slice(0, start.indexOf(",") + 1);
  const words = start === end ? start : `${start} to ${end.startsWith(day) ? end.slice(day.length).trim() : end}`;
  label.title = `${words} · ${rows.toLocaleString("en")} ${rows === 1 ? "row" : "rows"}`;
  label.replaceChildren(label.title);
  const bins = data.counts.length;
  Object.assign(document.querySelector(".brush").style, { left: percent(first / bins), width: percent((last + 1 - first) / bins) });
}

function dimCanvas(isIdle) {
  const cy = canvases.main;
  if (!cy || cy.destroyed()) return;
  const idle = cy.nodes().filter(isIdle);
  cy.batch(() => giveClass(cy, "idle", idle.union(idle.connectedEdges())));
}

function choose(first, last) {
  const end = data.counts.length - 1;
  period = [first, last].sort((a, b) => a - b).map((bin) => Math.max(0, Math.min(bin, end)));
  showPeriod();
}

function pause() {
  clearInterval(playing);
  playing = 0;
  byId(ids.TIME_PLAY).textContent = "Play";
}

export function clearPeriod() {
  pause();
  period = null;
  showPeriod();
}

export function playTime() {
  if (playing || !data) return pause();
  const bins = data.counts.length;
  if (!period || period[1] === bins - 1) choose(0, period && period[0] ? period[1] - period[0] : Math.floor(bins / 20));
  byId(ids.TIME_PLAY).textContent = "Pause";
  const advance = () => (period[1] === bins - 1 ? pause() : choose(period[0] + 1, period[1] + 1));
  playing = setInterval(advance, Math.min((1000 * PLAY_SECONDS) / bins, 700));
}

export function summarizePeriod() {
  pause();
  if (period) send(ids.PERIOD_REQUEST, { first: period[0], last: period[1] });
}

export function timelineKey(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "Enter") summarizePeriod();
  if (!step || !data) return;
  event.preventDefault();
  pause();
  if (!period) choose(0, 0);
  else if (event.shiftKey) choose(period[0], Math.max(period[0], period[1] + step));
  else if (period[0] + step >= 0 && period[1] + step < data.counts.length) choose(period[0] + step, period[1] + step);
}

document.addEventListener("pointerdown", (down) => {
  const area = down.target.closest?.(".activity");
  if (!area || down.button) return;
  const box = area.getBoundingClientRect();
  const binAt = ({ clientX }) => Math.floor(((clientX - box.left) / box.width) * data.counts.length);
  const dragging = new AbortController();
  const follow = (event) => data && choose(binAt(down), binAt(event));
  pause();
  follow(down);
  document.addEventListener("pointermove", follow, { signal: dragging.signal });
  for (const end of ["pointerup", "pointercancel"]) {
    document.addEventListener(end, () => dragging.abort(), { signal: dragging.signal });
  }
});
