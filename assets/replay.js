// Playing the replay. The next step is asked for only when the last one is drawn.

const REPLAY_SECONDS = 14;
let playing = false;
let nextStep = 0;

function setPlaying(on) {
  playing = on;
  clearTimeout(nextStep);
  byId("replay-play").textContent = on ? "Pause" : "Play";
}

function setReplay(step) {
  if (step === null) setPlaying(false);
  byId("replay").toggleAttribute("data-shown", step !== null);
  put("replay-step", step);
  put("replay-slider", step ?? 0, "value");
}

function beginReplay() {
  if (!get("drawn")?.steps) {
    return showMessage({ text: "A replay needs a list of structures, or supernodes of a graph of at most 150 nodes." });
  }
  put("original", "summary", "value");
  put("opened", []);
  setReplay(0);
}

function togglePlay() {
  setPlaying(!playing);
  const step = get("replay-step");
  if (playing) setReplay(step < get("drawn").steps ? step + 1 : 0);
}

function replayScrubbed(step) {
  if (get("replay-step") !== null && step !== undefined) put("replay-step", step);
}

function replayDrawn(drawn) {
  put("replay-slider", Math.max(drawn.steps, 1), "max");
  if (!playing) return;
  const step = get("replay-step");
  if (step >= drawn.steps) return setPlaying(false);
  clearTimeout(nextStep);
  nextStep = setTimeout(() => setReplay(step + 1), Math.min((1000 * REPLAY_SECONDS) / drawn.steps, 900));
}
