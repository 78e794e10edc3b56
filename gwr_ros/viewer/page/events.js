// What `action_events` has announced since the page was opened.

import { latest, on } from "./connection.js";
import { byId, make, setText, syncList } from "./dom.js";
import { clockTime, duration, person } from "./words.js";

function row({ time, track }) {
  const parts = [make("b", "clipped"), make("span", "hint", person(track)), make("span", "hint", clockTime(time))];
  return make("li", "", ...parts, make("span", "amount"));
}

function update(item, { label, track, seconds }) {
  // A recognizer that dies ends none of its events.
  const actors = latest.health?.camera.state === "ok" ? (latest.frame?.actors ?? []) : [];
  const isRunning = seconds === null && actors.some((actor) => actor.track === track && actor.label === label);
  item.classList.toggle("running", isRunning);
  setText(item.firstChild, label);
  setText(item.lastChild, isRunning ? "now" : seconds === null ? "…" : duration(seconds));
}

function show() {
  const known = new Set(latest.status?.labels.map(({ label }) => label));
  const events = (latest.events?.latest ?? []).filter(({ label }) => known.has(label));
  syncList(byId("events"), events, ({ id, track }) => `${id} ${track}`, row, update);
  byId("no-events").hidden = events.length > 0;
}

for (const kind of ["health", "offline"]) on(kind, show);
