// The Learning switch, and where pictures are kept. Both show what the nodes report, never what was clicked.

import { ask, latest, on } from "./connection.js";
import { byId, setText, toast } from "./dom.js";
import { plural } from "./words.js";

const toggle = byId("learning");
let memory = null;

function showLearning(learning) {
  Object.assign(toggle, { checked: learning === true, indeterminate: learning === null, disabled: learning === null });
}

/** What the memory last said of its pictures; null while it is away. */
export function noteMemory(store) {
  memory = store;
}

function showWhereabouts() {
  const { status } = latest;
  const model = status?.storePictures && status.model;
  const isApart = memory?.storePictures && !(model && memory.folder.startsWith(`${model}/`));
  const folders = [model, isApart && memory.folder].filter(Boolean).join(" and ");
  const days = memory?.pictureDays ? `, for ${plural(memory.pictureDays, "day")}` : "";
  const none = status ? `No new pictures are stored. Any earlier ones stay in ${status.model} until forgotten.` : "";
  setText(byId("stored"), folders ? `Pictures of whoever is in view are stored in ${folders}${days}` : none);
}

toggle.onclick = (event) => {
  ask("set_learning", { learning: toggle.checked }).catch((error) => toast(error.message));
  event.preventDefault();
};

on("status", ({ learning }) => showLearning(learning));
on("frame", ({ learning }) => showLearning(learning));
on("health", (health) => {
  if (health.recognizer.state !== "ok") showLearning(null);
  showWhereabouts();
});
on("offline", () => showLearning(null));
showLearning(null);
