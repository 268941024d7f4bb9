// The rows in the evidence: another page or order of them, and their download.

import { apiJson } from "./api.js";
import { download } from "./files.js";
import { showMessage } from "./messages.js";
import { byId, get, ids } from "./state.js";

const address = (holder) => `summaries/${get(ids.SHOWN)}/selections/${holder.dataset.selection}/rows`;
const rowTable = () => document.querySelector("[data-row-table]");
let latest = 0;

export async function turnRows(wanted) {
  const [holder, mine] = [rowTable(), ++latest];
  const query = new URLSearchParams(Object.entries(wanted).filter(([, value]) => value !== null));
  const fetcher = holder.querySelector("[data-waiting]");
  const label = fetcher?.textContent;
  if (fetcher) Object.assign(fetcher, { disabled: true, textContent: fetcher.dataset.waiting });
  const answer = await apiJson(`${address(holder)}?${query}`).catch(showMessage);
  if (fetcher) Object.assign(fetcher, { disabled: false, textContent: label });
  if (!answer?.html || mine !== latest) return;
  const focused = holder.contains(document.activeElement) && document.activeElement.id;
  const left = holder.querySelector(".scroll-x")?.scrollLeft ?? 0;
  holder.innerHTML = answer.html;
  holder.querySelector(".scroll-x").scrollLeft = left;
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

export const exportRows = () => download(`${address(rowTable())}.csv`);
