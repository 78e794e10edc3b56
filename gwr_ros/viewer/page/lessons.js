// The known actions, each with its lessons: to look at, rename and remove.

import { ask, keepFresh, on } from "./connection.js";
import { confirmed, rename, request } from "./dialogs.js";
import { button, byId, make, named, oneAtATime, setText, syncList } from "./dom.js";
import { forget } from "./forgetting.js";
import { keepNewsOf } from "./guide.js";
import { lessonPreview, previewKey } from "./lesson_previews.js";
import { modelVersion } from "./health.js";
import { suggestName } from "./teaching.js";
import { clockTime, duration, plural, quoted, sentence } from "./words.js";

const FIRST_SHOWN = 3;
const MORE_SHOWN = 24;
const dialog = byId("lesson");
/** Oldest first. */
let lessons = [];
let opened = null;
const shownOf = new Map();

const lastGiven = () => lessons.findLast(({ teacher }) => teacher === "person");

function describe({ seconds, posture, teacher, time }) {
  const kind = `${duration(seconds)} ${posture ? "of a held pose" : "of movement"}`;
  return `${kind}, ${teacher === "self" ? "self-taught" : "taught"}${time ? ` at ${clockTime(time)}` : ""}`;
}

const remove = oneAtATime(async (lesson) => {
  const detail = `${describe(lesson)}. It will be as if it had never been given.`;
  if (await confirmed(`Remove this lesson of ${quoted(lesson.label)}?`, "Remove", detail)) {
    await request("unteach", { lesson: lesson.id });
  }
});

function open(lesson) {
  opened = lesson;
  setText(byId("lesson-title"), `A lesson of ${quoted(lesson.label)}`);
  setText(byId("lesson-about"), [describe(lesson), lesson.source].filter(Boolean).join(" · "));
  byId("lesson-film").replaceChildren(lessonPreview(lesson));
  dialog.showModal();
}

function tile(lesson) {
  const caption = make("span", "caption", duration(lesson.seconds), lesson.teacher === "self" ? " · self" : "");
  const opener = button("lesson", () => open(lesson), lessonPreview(lesson), caption);
  return make("li", "", named(`Lesson of ${lesson.label}: ${describe(lesson)}`, opener));
}

function row({ label }) {
  const showMore = () => {
    shownOf.set(label, (shownOf.get(label) ?? FIRST_SHOWN) + MORE_SHOWN);
    show();
  };
  const tools = [
    named(`Teach more of ${label}`, button("", () => suggestName(label), "Teach more")),
    named(`Rename ${label}`, button("", () => rename(`Rename ${quoted(label)}`, { label }), "Rename")),
    named(`Forget ${label}`, button("forget", () => forget(quoted(label), { label }), "Forget")),
  ];
  const title = make("div", "heading", make("b", "clipped", label), make("span", "amount"));
  return make("li", "action", title, make("ol", "tiles"), button("more", showMore), make("div", "tools", ...tools));
}

function update(item, { label, own }) {
  const seconds = own.reduce((sum, lesson) => sum + lesson.seconds, 0);
  const shown = own.slice(0, shownOf.get(label) ?? FIRST_SHOWN);
  setText(item.querySelector(".amount"), `${duration(seconds)} in ${plural(own.length, "lesson")}`);
  syncList(item.querySelector(".tiles"), shown, previewKey, tile);
  item.querySelector(".more").hidden = shown.length === own.length;
  setText(item.querySelector(".more"), `Show more (${own.length - shown.length})`);
}

/** The action that a person taught last comes first, so that a new one is in view. */
function show() {
  const byLabel = new Map();
  for (const teacher of ["person", "self"]) {
    for (const lesson of lessons.filter((one) => one.teacher === teacher).reverse()) {
      if (!byLabel.has(lesson.label)) byLabel.set(lesson.label, { label: lesson.label, own: [] });
      byLabel.get(lesson.label).own.push(lesson);
    }
  }
  syncList(byId("known"), [...byLabel.values()], ({ label }) => label, row, update);
  byId("undo-last").hidden = !lastGiven();
  const isUnchanged = (lesson) => lesson.label === opened?.label && previewKey(lesson) === previewKey(opened);
  if (dialog.open && !lessons.some(isUnchanged)) dialog.close();
}

function replace(newLessons, note) {
  lessons = newLessons;
  setText(byId("known-note"), note);
  show();
}

async function load() {
  const answer = await ask("lessons");
  replace(answer.lessons, answer.lessons.length ? "Click a lesson to rename or remove it." : "None yet.");
  keepNewsOf(lessons);
}

const fail = (cause) => setText(byId("known-note"), sentence(cause));

/** The list on show may still lack a lesson that ended a moment ago. */
function undoLast() {
  load().then(
    () => lastGiven() && remove(lastGiven()),
    ({ message }) => fail(message),
  );
}

keepFresh({ version: modelVersion, load, clear: () => replace([], "Waiting for the recognizer."), fail });

dialog.onclose = () => byId("lesson-film").replaceChildren();
byId("lesson-remove").onclick = () => remove(opened);
byId("lesson-rename").onclick = () => rename("Rename this lesson", { label: opened.label, lesson: opened.id });
byId("undo-last").onclick = undoLast;
on("status", ({ labels, rebuilding }) => {
  syncList(byId("known-names"), labels, ({ label }) => label, ({ label }) => new Option(label, label));
  byId("rebuilding").hidden = !rebuilding;
});
