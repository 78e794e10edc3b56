// The line under the teaching buttons: what to do next, or what a lesson really achieved.

import { latest, on } from "./connection.js";
import { byId, duration, quoted, sentence, setText } from "./dom.js";

const NOTE_MS = 9000;
// The recognizer reports once a second, and a report may predate the lesson's end.
const REPORTS_AWAITED = 3;
let note = null;
let awaited = null;

/** Shown in place of the advice for a while. `mood` is good, bad or nothing. */
export function tell(text, mood = "") {
  note = { text, mood, until: performance.now() + NOTE_MS };
  awaited = null;
  show();
}

/** Report what the recognizer gains of a label over `before`, its labels when the lesson began. */
export function awaitLesson(key, before) {
  tell("Learning…");
  awaited = { key, seconds: before.find((known) => known.key === key)?.seconds ?? 0, reports: 0 };
}

function advice() {
  if (!latest.status) return "";
  if (!latest.status.learning) return "Learning is off: nothing is taught or remembered.";
  if (latest.greeting.synthetic) {
    return "When the actor does something new, press “That was a…” and name it. It soon comes again.";
  }
  const count = latest.status.labels.length;
  if (count === 0) return "Pick a name, press the blue button, step back into the picture, and act for five seconds.";
  if (count === 1) return "One action is known. Teach a second one, then do either.";
  return "Do a known action and watch its bar. If it is missed, teach it once more.";
}

function show() {
  const { text, mood } = note?.until > performance.now() ? note : { text: advice(), mood: "" };
  setText(byId("guide"), text && sentence(text));
  byId("guide").className = `hint guide ${mood}`;
}

function follow(lesson, labels) {
  const known = labels.find(({ key }) => key === lesson.key);
  const gain = (known?.seconds ?? 0) - lesson.seconds;
  const isLast = ++lesson.reports >= REPORTS_AWAITED;
  if (gain > 0.05) {
    const next = labels.length === 1 ? "Now teach a second action" : "Watch it being recognised";
    tell(`Learnt ${duration(gain)} of ${quoted(known.label)}. ${next}`, "good");
  } else if (isLast && latest.frame?.taught) {
    tell(`Nothing new was learnt: the source's own label, ${quoted(latest.frame.taught)}, goes first`, "bad");
  } else if (isLast) {
    tell("Nothing new was learnt. A lesson counts only while someone is in the box: move, in full view", "bad");
  }
  awaited = isLast ? null : lesson;
}

on("status", ({ labels }) => {
  if (awaited) follow(awaited, labels);
  show();
});
on("offline", () => tell(""));
on("greeting", () => (note = null));
