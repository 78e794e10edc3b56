// The day as a strip of episodes and actions, and the range of time that the memory's lists and Forget apply to.

import { ask, keepFresh } from "./connection.js";
import { byId, make, setText, stretch } from "./dom.js";
import { forget } from "./forgetting.js";
import { memoryVersion } from "./health.js";
import { noteMemory } from "./learning.js";
import { clockTime, sentence } from "./words.js";

const REFRESH_SECONDS = 3;
const SHORTEST_VIEW = 120;
const TICK_STEPS = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600];
const TICK_PIXELS = 110;
const DRAG_PIXELS = 6;
const TAP_ZOOM = 4;
const [strip, day, from, to] = ["timeline", "day", "range-from", "range-to"].map(byId);

/** `since` and `until` as times of day, or null for all time. */
export let range = null;
/** What the strip spans. */
let view = null;
let onChange = () => {};
let dragStart = null;

const twoDigits = (number) => String(number).padStart(2, "0");
const dateOf = (at) => [at.getFullYear(), twoDigits(at.getMonth() + 1), twoDigits(at.getDate())].join("-");
const timeOf = (at) => [at.getHours(), at.getMinutes(), at.getSeconds()].map(twoDigits).join(":");
const seconds = (date, time) => new Date(`${date}T${time}`).getTime() / 1000;
const wholeDay = (date) => ({ since: seconds(date, "00:00"), until: seconds(date, "23:59:59.999"), isDay: true });
const asked = () => range ?? wholeDay(dateOf(new Date()));

export function onRange(listener) {
  onChange = listener;
}

export function setRange(newRange) {
  range = newRange;
  showRange();
  reload();
  onChange();
}

function showRange() {
  const [since, until] = [asked().since, asked().until].map((time) => new Date(1000 * time));
  const values = new Map([[day, dateOf(since)], [from, timeOf(since)], [to, timeOf(until)]]);
  // Setting a field, even to its own value, would interrupt someone who types in it.
  for (const [field, value] of values) if (field !== document.activeElement) field.value = value;
  setText(byId("forget-range"), asked().isDay ? "Forget this day" : "Forget this time");
}

/** A whole day is shown from its first episode to its last, or to now. */
function viewOf(episodes) {
  const { since, until, isDay } = asked();
  if (!isDay) return { since, until };
  const now = Date.now() / 1000;
  const last = Math.min(until, now < until ? now : Math.max(since + SHORTEST_VIEW, ...episodes.map((one) => one.until)));
  return { since: Math.max(since, Math.min(last - SHORTEST_VIEW, ...episodes.map((one) => one.since))), until: last };
}

function ticks(share) {
  const least = ((view.until - view.since) * TICK_PIXELS) / Math.max(strip.clientWidth, 300);
  const step = TICK_STEPS.find((one) => one >= least) ?? TICK_STEPS.at(-1);
  const midnight = seconds(dateOf(new Date(1000 * view.since)), "00:00");
  const last = view.until - least * 0.7; // a later one would be cut off
  const marks = [];
  for (let time = midnight + step * Math.ceil((view.since - midnight) / step); time < last; time += step) {
    const text = new Date(1000 * time).toLocaleTimeString([], { timeStyle: step < 60 ? "medium" : "short" });
    marks.push(make("span", "", text));
    marks.at(-1).style.left = `${100 * share(time)}%`;
  }
  return marks;
}

function show({ episodes, actions, isCut }) {
  view = isCut ? { ...asked(), until: Math.min(asked().until, Date.now() / 1000) } : viewOf(episodes);
  const share = (time) => Math.min(Math.max((time - view.since) / (view.until - view.since), 0), 1);
  const part = ({ since, until }, state, className, title) =>
    Object.assign(stretch(share(since), share(until), state, className), { title: `${title}, ${clockTime(since)}` });
  byId("timeline-parts").replaceChildren(
    ...episodes.map((one) => part(one, "", one.people ? "visit" : "quiet", one.people ? "Someone in view" : "Nobody")),
    ...actions.map((one) => part(one, one.taught ? "teaching" : "recognized", "doing", one.label)),
  );
  byId("timeline-ticks").replaceChildren(...ticks(share));
  const help = isCut ? "Only the newest are drawn: zoom in for the rest." : "Drag across it, or tap it, to zoom in.";
  setText(byId("timeline-note"), episodes.length ? help : "Nothing is remembered of this time.");
}

const reload = keepFresh({
  version: () => (dragStart === null ? memoryVersion(REFRESH_SECONDS) : "dragging"),
  async load() {
    const answer = await ask("timeline", asked());
    noteMemory(answer);
    if (dragStart === null) show(answer);
    showRange();
  },
  clear() {
    view = null;
    noteMemory(null);
    for (const id of ["timeline-parts", "timeline-ticks", "timeline-note"]) byId(id).replaceChildren();
  },
  fail: (cause) => setText(byId("timeline-note"), sentence(cause)),
});

function shareAt({ clientX }) {
  const { left, width } = strip.getBoundingClientRect();
  return Math.min(Math.max((clientX - left) / width, 0), 1);
}

function endDrag() {
  dragStart = null;
  byId("timeline-choice").replaceChildren();
}

strip.onpointerdown = (event) => {
  if (!view || event.button !== 0) return;
  dragStart = shareAt(event);
  strip.setPointerCapture(event.pointerId);
};
strip.onpointermove = (event) => {
  if (dragStart === null) return;
  const ends = [dragStart, shareAt(event)];
  byId("timeline-choice").replaceChildren(stretch(Math.min(...ends), Math.max(...ends), "", "choice"));
};
strip.onpointerup = (event) => {
  if (dragStart === null || !view) return endDrag();
  const ends = [dragStart, shareAt(event)];
  const margin = Math.abs(ends[0] - ends[1]) * strip.clientWidth < DRAG_PIXELS ? 0.5 / TAP_ZOOM : 0;
  const time = (share) => view.since + Math.min(Math.max(share, 0), 1) * (view.until - view.since);
  endDrag();
  setRange({ since: Math.floor(time(Math.min(...ends) - margin)), until: Math.ceil(time(Math.max(...ends) + margin)) });
};
strip.onpointercancel = endDrag;

day.onchange = () => seconds(day.value, "00:00") > 0 && setRange(wholeDay(day.value));
from.onchange = to.onchange = () => {
  const [since, until] = [seconds(day.value, from.value), seconds(day.value, to.value)];
  // While the fields make no range, they do not show what Forget would take.
  byId("forget-range").disabled = !(since < until);
  if (since < until) setRange({ since, until });
};
from.onblur = to.onblur = () => (byId("forget-range").disabled = false);
for (const [id, days] of [["day-before", -1], ["day-after", 1]]) {
  byId(id).onclick = () => {
    const date = new Date(1000 * asked().since);
    date.setDate(date.getDate() + days);
    if (date <= new Date()) setRange(wholeDay(dateOf(date)));
  };
}
byId("forget-range").onclick = () => {
  const { since, until, isDay } = asked();
  const [first, last] = [new Date(1000 * since), new Date(1000 * until)];
  const hours = isDay ? "" : ` from ${first.toLocaleTimeString()} to ${last.toLocaleTimeString()}`;
  forget(`all of ${first.toLocaleDateString([], { dateStyle: "full" })}${hours}`, { since, until });
};
showRange();
