// Says what is running, and in plain words what is not.

import { latest, on } from "./connection.js";
import { byId, setText } from "./dom.js";
import { sentence } from "./words.js";

const PARTS = { camera: "Camera", recognizer: "Recognizer", memory: "Memory" };
const OFFLINE = {
  gone: ["The viewer is gone", "This page connects again as soon as the viewer is back."],
  full: ["Too many pages are open", "Close one, and this one takes its place."],
  hidden: ["Connecting…", ""],
};

function outage({ camera, recognizer }) {
  if (recognizer.state === "waiting") return ["Looking for the recognizer…", ""];
  if (recognizer.state === "gone") {
    return ["The recognizer is not running", "Start it in the viewer's namespace, and this page carries on."];
  }
  if (recognizer.state !== "ok") {
    return [`The recognizer is ${recognizer.state}`, sentence(recognizer.problem || "activate it to go on")];
  }
  if (camera.state === "waiting") return ["Waiting for the camera…", ""];
  if (camera.state === "ok") return null;
  return ["No picture from the camera", sentence(recognizer.problem || "check the camera")];
}

function showOutage(texts) {
  byId("outage").hidden = !texts;
  setText(byId("outage-title"), texts?.[0] ?? "");
  setText(byId("outage-detail"), texts?.[1] ?? "");
}

function showPart(name, state) {
  const isFine = state === "ok" || state === "waiting";
  byId(`part-${name}`).dataset.state = isFine ? state : "gone";
  setText(byId(`part-${name}`), isFine ? PARTS[name] : `${PARTS[name]} ${state}`);
}

function showProblems(problems) {
  const text = problems.filter(Boolean).map(sentence).join("\n");
  byId("problems").hidden = !text;
  setText(byId("problems"), text);
}

/** An inactive node still answers its services. */
const isServing = (part) => part?.state === "ok" || part?.state === "inactive";

/** Changes with the lessons and the questions; null while the recognizer is away. */
export function modelVersion() {
  const { recognizer, edits, forgettings } = latest.health;
  return isServing(recognizer) ? `${latest.status?.revision} ${edits} ${forgettings}` : null;
}

/** Changes when the memory forgets, and every so many seconds; null while the memory is away. */
export function memoryVersion(seconds) {
  const { memory, forgettings } = latest.health;
  return isServing(memory) ? `${forgettings} ${Math.floor(performance.now() / 1000 / seconds)}` : null;
}

/** A control whose node is away is disabled, so that nothing seems to have been done. */
function enable(health) {
  for (const group of document.querySelectorAll("fieldset[data-needs]")) {
    group.disabled = !isServing(health[group.dataset.needs]);
  }
}

on("health", (health) => {
  const texts = outage(health);
  showOutage(texts);
  for (const name in PARTS) showPart(name, health[name].state);
  showProblems([!texts && health.recognizer.problem, health.memory.problem]);
  enable(health);
});

on("offline", (cause) => {
  showOutage(OFFLINE[cause]);
  for (const name in PARTS) showPart(name, "waiting");
  showProblems([]);
  enable({});
});
