// The last seconds of frames, each with what was made of everyone in it.

import { latest, on } from "./connection.js";
import { stretch } from "./dom.js";

export const KEPT_SECONDS = 20;
const NAMED_SHARE = 0.1;
const NOBODY = { state: "idle", label: null, hypotheses: [] };

/**
 * Frames, oldest first. Each of a frame's `actors` gains `state`, `label` and `hypotheses`.
 * What was seen while learning was off, or before something was forgotten, is not among them.
 */
export const recent = [];
/** How often the frames were dropped. Those taken from `recent` before that must not be used. */
export let drops = 0;
let previous = null;
let forgettings = null;
let known = [];

export const sameClip = (one, other) => one.clip === other.clip && one.source === other.source;

/** That track if the frame has it, or else the main actor. */
export const actorIn = (frame, track) => frame.actors.find((one) => one.track === track) ?? frame.actors[0] ?? NOBODY;

/** The parts of a ribbon, one for each run of like frames. `edge(index)` is the share at which a frame begins. */
export function runs(frames, track, edge) {
  const nameOf = ({ state, label }) => label ?? (state === "unknown" ? state : "");
  const actors = frames.map((frame) => actorIn(frame, track));
  const parts = [];
  let first = 0;
  actors.forEach((actor, index) => {
    const next = actors[index + 1];
    if (next?.state === actor.state && nameOf(next) === nameOf(actor)) return;
    const part = stretch(edge(first), edge(index + 1), actor.state);
    if (edge(index + 1) - edge(first) > NAMED_SHARE) part.textContent = nameOf(actor);
    parts.push(Object.assign(part, { first, last: index }));
    first = index + 1;
  });
  return parts;
}

function drop() {
  recent.length = 0;
  drops++;
}

on("frame", (frame) => {
  if (previous && frame.stamp < previous.stamp) {
    // Time started over, so the old stamps would name other frames.
    drop();
    delete latest.results;
  }
  for (const actor of frame.actors) {
    const result = latest.results?.actors.find(({ track }) => track === actor.track);
    Object.assign(actor, result ?? { ...NOBODY, state: "looking" });
    if (actor.taught) Object.assign(actor, { state: "teaching", label: actor.taught });
  }
  previous = frame;
  if (!frame.learning) return drop();
  recent.push(frame);
  while (recent[0].stamp < frame.stamp - KEPT_SECONDS) recent.shift();
});

// What went by a name that has since been undone or changed is there to be named again.
on("status", ({ labels }) => {
  const gone = known.filter((name) => !labels.some(({ label }) => label === name));
  known = labels.map(({ label }) => label);
  for (const actor of gone.length ? recent.flatMap(({ actors }) => actors) : []) {
    if (gone.includes(actor.label)) Object.assign(actor, { state: "unknown", label: null });
  }
});
on("health", (health) => {
  if (health.forgettings !== (forgettings ?? health.forgettings) || health.recognizer.state === "gone") drop();
  forgettings = health.forgettings;
});
on("offline", drop);
