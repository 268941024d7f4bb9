// Showing HTML that the server rendered and escaped.

import { highlightMain } from "./canvas.js";
import { isTextField } from "./fields.js";
import { showDrafts } from "./notes.js";
import { markMethod, searchGallery } from "./picker.js";
import { byId, ids } from "./state.js";

/** What to draw once the mouse is released: a button replaced under it would lose the click. */
let afterClick = null;
document.addEventListener("mousedown", ({ target }) => (afterClick = target.closest("button") && new Map()));
for (const name of ["mouseup", "dragend", "contextmenu"]) {
  document.addEventListener(name, () => {
    const held = afterClick;
    afterClick = null;
    setTimeout(() => held?.forEach(fill));
  });
}

/** Replace all of `target` but one element and its ancestors, which never leave the page. */
function replaceAround(target, kept, twin) {
  for (; kept !== target; kept = kept.parentNode, twin = twin.parentNode) {
    for (const sibling of [...kept.parentNode.childNodes]) if (sibling !== kept) sibling.remove();
    const siblings = [...twin.parentNode.childNodes];
    kept.before(...siblings.slice(0, siblings.indexOf(twin)));
    kept.after(...siblings.slice(siblings.indexOf(twin) + 1));
  }
}

/** A text field with the focus stays as it is, and so does an element that is marked `data-in-use`. */
export function fill(html, id) {
  if (afterClick) return void afterClick.set(id, html);
  const target = byId(id);
  if (!target) return;
  const focused = target.contains(document.activeElement) ? document.activeElement : null;
  const heading = target.querySelector(".kicker")?.textContent;
  const fresh = Object.assign(document.createElement("template"), { innerHTML: html ?? "" }).content;
  const inUse = focused && isTextField(focused) ? focused : target.querySelector("[data-in-use]");
  const twin = inUse?.id && fresh.getElementById(inUse.id);
  if (twin) {
    replaceAround(target, inUse, twin);
  } else {
    target.replaceChildren(fresh);
    if (focused?.id) byId(focused.id)?.focus({ preventScroll: true });
  }
  if (id === ids.GALLERY) {
    markMethod();
    searchGallery();
  }
  if (id === ids.EVIDENCE) {
    if (heading !== target.querySelector(".kicker")?.textContent) target.closest("section").scrollTop = 0;
    showDrafts();
    highlightMain();
  }
}

export function Filler({ data, target }) {
  React.useLayoutEffect(() => fill(data, target), [data, target]);
  return null;
}
