// The page's one entry. It hands Dash the functions that callbacks name, and then starts it.

import { canvasDrawn, canvasSelect, secondDrawn, secondFollow } from "./modules/canvas.js";
import "./modules/events.js";
import { chanceSoon } from "./modules/extras.js";
import { TextField } from "./modules/fields.js";
import { Filler } from "./modules/fragments.js";
import { followJob, followSpectra, resume } from "./modules/jobs.js";
import { listQuery, listSelect } from "./modules/list.js";
import { placeChanged } from "./modules/map.js";
import { matrixMoved } from "./modules/matrix.js";
import { showMessage } from "./modules/messages.js";
import { markMethod } from "./modules/picker.js";
import { replayScrubbed } from "./modules/replay.js";
import { timelineDrawn, timelineSelect } from "./modules/timeline.js";
import { feedTabs, readAddress, writeAddress } from "./modules/view.js";
import { weightChosen, weightDragged, weightSteps } from "./modules/weights.js";

function selectionChanged(selection) {
  canvasSelect(selection);
  listSelect(selection);
  timelineSelect(selection);
  secondFollow();
}

const handlers = {
  canvasDrawn, chanceSoon, followJob, followSpectra, listQuery, markMethod, matrixMoved, readAddress, replayScrubbed,
  resume, secondDrawn, secondFollow, selectionChanged, showMessage, weightChosen, weightDragged, weightSteps,
  feedTabs, placeChanged, timelineDrawn, writeAddress,
};

window.explorer = { Filler, TextField };
window.dash_clientside ??= {};
dash_clientside.explorer = Object.fromEntries(
  Object.entries(handlers).map(([name, handler]) => [name, (...values) => void handler(...values)]),
);
new DashRenderer();
