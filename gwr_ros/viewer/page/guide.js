// The line under the teaching buttons: what to do next, or what came of a lesson.

import { latest, on } from "./connection.js";
import { request } from "./dialogs.js";
import { byId, oneAtATime, setText } from "./dom.js";
import { sentence } from "./words.js";

const NOTE_MS = 15000;
let note = null;

/** Shown in place of the advice for a while. `mood` is good, bad or nothing. */
export function tell(text, mood = "", lesson = null) {
  note = text ? { text, mood, lesson, until: performance.now() + NOTE_MS } : null;
  show();
}

/** What the recognizer said of a lesson, with the offer to undo it. */
export function tellOutcome({ lesson, message }) {
  tell(message.replace(` as lesson ${lesson}`, ""), lesson && !message.includes("; warning: ") ? "good" : "bad", lesson);
}

/** The news of a lesson goes when the lesson does. */
export function keepNewsOf(lessons) {
  const listed = lessons.find(({ id }) => id === note?.lesson);
  if (note?.label && listed?.label !== note.label) tell("");
  else if (listed) note.label = listed.label;
}

function advice() {
  const { status, greeting, health } = latest;
  if (!status || health?.recognizer.state !== "ok") return "";
  if (!status.learning) return "Learning is off: nothing is taught or remembered.";
  if (status.freeze) return "The model is frozen: nothing is taught until the parameter freeze is switched off.";
  if (greeting.synthetic) return "When an actor does something new, press “That was a…” and name it.";
  const count = status.labels.length;
  if (count === 0) return "Pick a name, press the blue button, step back into the picture, and act for five seconds.";
  if (count === 1) return "One action is known. Teach a second one, then do either.";
  return "Do a known action and watch its bar. If it is missed, teach it once more.";
}

function show() {
  if (note?.until < performance.now()) note = null;
  setText(byId("guide"), sentence(note?.text ?? advice()));
  byId("guide").className = `hint ${note?.mood ?? ""}`;
  byId("undo").hidden = !note?.lesson;
}

byId("undo").onclick = oneAtATime(async () => {
  if (await request("unteach", { lesson: note.lesson })) tell("");
});
on("health", show);
on("offline", () => tell(""));
on("greeting", () => tell(""));
