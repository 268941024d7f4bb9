// Pins, names, notes and undo. They are posted in order: Dash would drop an edit that the next one
// overtakes, as when a click on Pin ends the typing of a note.

let lastEdit = Promise.resolve();

function editNotes(change) {
  const summary = get("shown");
  lastEdit = lastEdit
    .then(async () => {
      const { revision, refusal } = await apiJson(`summaries/${summary}/notes`, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ ...change, seen: get("notes-seen") }),
        keepalive: true, // outlives a page that is being closed
      });
      if (summary === get("shown")) put("notes-seen", revision);
      put("notes-changed", Date.now());
      if (refusal) showMessage({ text: refusal });
    })
    .catch((error) => showMessage({ text: error.message }));
}

function saveNote(field) {
  const { note, item, replaced } = field?.dataset ?? {};
  if (!note || replaced || field.value === field.defaultValue) return;
  field.defaultValue = field.value;
  editNotes({ item: Number(item), [note]: field.value });
}

let typingPause = 0;
document.addEventListener("input", ({ target }) => {
  clearTimeout(typingPause);
  typingPause = setTimeout(() => saveNote(target), 1200);
});
document.addEventListener("focusout", ({ target }) => saveNote(target));
addEventListener("pagehide", () => saveNote(document.activeElement));
