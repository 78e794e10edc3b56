// The last seconds of frames, each with what was made of it.

import { latest, on } from "./connection.js";
import { stretch } from "./dom.js";

export const KEPT_SECONDS = 20;
const NAMED_SHARE = 0.1;

/** Frames, oldest first, with `result` (null while a new clip has none) and `state`. */
export const recent = [];
/** How often time has started over. */
export let passes = 0;
let clipStart = -Infinity;

export const sameClip = (one, other) => one.clip === other.clip && one.source === other.source;

/** The parts of a ribbon, one for each run of like frames. `edge(index)` is the share at which a frame begins. */
export function runs(frames, edge) {
  const nameOf = ({ state, taught, result }) => taught ?? result?.label ?? (state === "looking" ? "" : state);
  const parts = [];
  let first = 0;
  frames.forEach((frame, index) => {
    const next = frames[index + 1];
    if (next?.state === frame.state && nameOf(next) === nameOf(frame)) return;
    const part = stretch(edge(first), edge(index + 1), frame.state);
    if (edge(index + 1) - edge(first) > NAMED_SHARE) part.textContent = nameOf(frame);
    parts.push(part);
    first = index + 1;
  });
  return parts;
}

on("frame", (frame) => {
  const previous = recent.at(-1);
  if (previous && frame.stamp < previous.stamp) {
    // Time started over, so the old stamps would name other frames.
    recent.length = 0;
    passes++;
    delete latest.result;
    clipStart = -Infinity;
  } else if (previous && !sameClip(previous, frame)) {
    clipStart = frame.stamp;
  }
  frame.result = latest.result?.stamp >= clipStart ? latest.result : null;
  frame.state = frame.taught ? "teaching" : (frame.result?.state ?? "looking");
  recent.push(frame);
  while (recent[0].stamp < frame.stamp - KEPT_SECONDS) recent.shift();
});

on("offline", () => (recent.length = 0));
