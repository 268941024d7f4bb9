// Uploads, the progress of jobs, downloads, and the messages that any of them may end in.

const UNREACHABLE = "The server does not answer. Start it again; your work is stored.";

/** What this tab waits for. Starting anything else cancels it, so an old result never lands. */
let waiting = null;

async function api(path, options) {
  const response = await fetch(`api/${path}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server refused that: ${response.statusText}.`);
}

function showMessage(message) {
  byId("message-box").toggleAttribute("data-shown", Boolean(message));
  byId("message-box").toggleAttribute("data-lasting", Boolean(message?.lasting));
  byId("message-text").textContent = message?.text ?? "";
  byId("message-fix").hidden = !message?.fixable;
  byId("message-sample").hidden = !message?.sample;
  byId("message-sample").dataset.value = JSON.stringify(message?.sample ?? {});
}

function showProgress(step, done) {
  document.body.toggleAttribute("data-busy", step !== null);
  byId("progress-step").textContent = step ?? "";
  if (done) byId("progress-bar").value = done;
  else byId("progress-bar").removeAttribute("value");
}

function stopWaiting() {
  waiting?.cancel();
  waiting = null;
  showProgress(null);
}

function beginWaiting(cancel) {
  stopWaiting();
  if (!byId("message-box").hasAttribute("data-lasting")) showMessage(null);
  byId("message-box").removeAttribute("data-lasting");
  return (waiting = { cancel });
}

function cancelByUser() {
  stopWaiting();
  put("jobs-ended", performance.now());
  if (!get("shown")) showMessage({ text: "Cancelled. Open a file, or pick a sample." });
}

async function followJob(job) {
  if (!job) return;
  const mine = beginWaiting(() => job.id && api(`jobs/${job.id}`, { method: "DELETE" }).catch(() => {}));
  let status = { state: job.id ? "waiting" : "finished", step: "Starting" };
  while (["waiting", "running"].includes(status.state)) {
    showProgress(status.place ? `Waiting: number ${status.place} in line` : status.step, status.done);
    status = await api(`jobs/${job.id}`)
      .then((response) => response.json())
      .catch((error) => ({ state: "lost", step: error.message }));
    if (waiting !== mine) return;
  }
  waiting = null;
  showProgress(null);
  if (job.id) put("jobs-ended", performance.now());
  if (status.state === "finished") return show(job.view);
  if (status.state === "cancelled") return;
  const fixable = status.state === "failed" && Boolean(job.source);
  if (fixable) put("draft", job.source);
  const sample = status.step.includes("The sample “") && { key: job.sample, method: job.method };
  showMessage({ text: status.step, fixable, sample });
}

/** Stream files to the server. `files` maps a role (file, nodes, actions) to a File. */
async function upload(files) {
  const request = new XMLHttpRequest(); // unlike fetch, it reports the upload's progress
  const mine = beginWaiting(() => request.abort());
  const keys = {};
  for (const [role, file] of Object.entries(files)) {
    showProgress(`Uploading ${file.name}`, 0);
    request.upload.onprogress = (e) => showProgress(`Uploading ${file.name}`, e.loaded / e.total);
    request.open("PUT", `api/files?name=${encodeURIComponent(file.name)}`);
    request.responseType = "json";
    await new Promise((ended) => {
      request.onloadend = ended;
      request.send(file);
    });
    if (waiting !== mine) return;
    if (request.status !== 200) {
      stopWaiting();
      const cause = `${file.name} could not be uploaded. It may be a folder, or over the server's size limit.`;
      return showMessage({ text: request.response?.error ?? cause });
    }
    keys[role] = request.response.key;
  }
  stopWaiting();
  send("uploaded", keys);
}

/** One file is the graph. Of several, the tables are told by their names. */
function openFiles(list, role = "file") {
  const files = {};
  for (const file of list) {
    const named = /node|vertic/i.test(file.name) ? "nodes" : /action/i.test(file.name) ? "actions" : "file";
    files[list.length > 1 ? named : role] = file;
  }
  if (Object.keys(files).length < list.length) {
    showMessage({
      text: 'Open one graph at a time. A second file needs "nodes" or "actions" in its name, or add it on the Data tab.',
    });
  } else if (list.length) {
    upload(files);
  }
}

function saveAs(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function download(path) {
  document.body.style.cursor = "progress";
  try {
    const response = await api(path);
    saveAs(await response.blob(), /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition"))[1]);
  } catch (error) {
    showMessage({ text: error.message });
  } finally {
    document.body.style.cursor = "";
  }
}

function exportAs(ending, item) {
  if (!get("shown")) return;
  if (ending === "png") return saveAs(canvasPng(), "summary.png");
  const query = new URLSearchParams({ picture: JSON.stringify(get("drawn")?.picture ?? {}) });
  if (item !== undefined) query.set("item", item);
  download(`summaries/${get("shown")}/export/${ending}?${query}`);
}
