// What `action_events` has announced since the page was opened.

import { latest, on } from "./connection.js";
import { byId, make, setText, syncList } from "./dom.js";
import { clockTime, duration, person } from "./words.js";

function row({ time, track }) {
  const parts = [make("b", "clipped"), make("span", "hint", person(track)), make("span", "hint", clockTime(time))];
  return make("li", "", ...parts, make("span", "amount"));
}

function update(item, { label, seconds }) {
  item.classList.toggle("running", seconds === null);
  setText(item.firstChild, label);
  setText(item.lastChild, seconds === null ? "now" : duration(seconds));
}

function show() {
  const known = new Set(latest.status?.labels.map(({ label }) => label));
  const events = (latest.events?.latest ?? []).filter(({ label }) => known.has(label));
  syncList(byId("events"), events, ({ id, track }) => `${id} ${track}`, row, update);
  byId("no-events").hidden = events.length > 0;
}

for (const kind of ["events", "status", "offline"]) on(kind, show);
