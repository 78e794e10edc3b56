// A box for everyone in view, and the choice of whom to teach and to follow.

import { latest, on } from "./connection.js";
import { button, byId, make, setText, syncList } from "./dom.js";
import { person } from "./words.js";
import "./recent.js";

const CAPTIONS = { unknown: "unknown", idle: "idle", looking: "…" };

/** The track that was tapped; null leaves it to the recognizer, which takes the main actor. */
export let chosen = null;

function choose(track) {
  chosen = track === chosen ? null : track;
  show(latest.frame?.actors ?? []);
}

/** Place an element over a picture, on a box in the picture's pixels. */
export function cover(element, [left, top, wide, high], [width, height]) {
  const margins = [top / height, 1 - (left + wide) / width, 1 - (top + high) / height, left / width];
  element.style.inset = margins.map((share) => `${100 * Math.max(share, 0)}%`).join(" ");
  element.classList.toggle("at-top", margins[0] < 0.1);
}

function showBox(element, { track, box, state, label }) {
  const caption = state === "teaching" ? `learning ${label}` : (label ?? CAPTIONS[state]);
  cover(element, box, latest.frame.size);
  element.dataset.state = state;
  element.setAttribute("aria-pressed", track === chosen);
  element.setAttribute("aria-label", `${person(track)}: ${caption}`);
  // A small box stays within reach in front of a large one.
  element.style.zIndex = Math.round(1000 - box[3]);
  setText(element.querySelector("b"), caption);
}

function show(actors) {
  const inOrder = actors.toSorted((one, other) => one.track - other.track);
  const keyOf = ({ track }) => String(track);
  const box = ({ track }) => button("box", () => choose(track), make("span", "name", make("i", "", track), make("b")));
  syncList(byId("boxes"), inOrder, keyOf, box, showBox);
  const offer = actors.length > 1 ? "Tap a box to choose whom to teach." : "";
  setText(byId("whom"), chosen === null ? offer : `Only ${person(chosen)} will be taught.`);
}

on("frame", ({ actors }) => {
  if (!actors.some(({ track }) => track === chosen)) chosen = null;
  show(actors);
});
on("health", ({ camera }) => camera.state === "ok" || show([]));
on("offline", () => show([]));
