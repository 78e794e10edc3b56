// Teaching as it happens: while a button is held, or after a countdown.

import { ask, latest, on } from "./connection.js";
import { button, byId, quoted, setText, syncList, toast } from "./dom.js";
import { awaitLesson, tell } from "./guide.js";

const IDEAS = ["wave", "clap", "squat", "bow", "punch", "jump", "kick"];
const IDEAS_SHOWN = 4;
const COUNTDOWN_SECONDS = 3;
const ACTING_SECONDS = 5;
// A mere click would leave a label of two frames.
const CLICK_MS = 250;
const RENEWAL_MS = 400;
const TICK_MS = 50;
const CAPTIONS = { countdown: "Count down and act", hold: "Hold to teach" };

const name = byId("name");
/** The lesson under way: `way` is its button's id, and it teaches from `start` to `end` on the page's clock. */
let lesson = null;

function begin(way, delay, length) {
  if (lesson || byId(way).disabled) return;
  const label = name.value.trim();
  if (!label) {
    tell("First give the action a name", "bad");
    name.focus();
    return;
  }
  const start = performance.now() + delay;
  lesson = { way, label, start, end: start + length, renewed: -Infinity, timer: setInterval(tick, TICK_MS) };
  tell(way === "hold" ? "Keep it pressed while you act" : "Step back until you are in full view");
  if (way === "countdown") byId("stage").scrollIntoView({ block: "nearest" });
  show();
}

function tick() {
  const now = performance.now();
  if (now >= lesson.end) return finish();
  if (now >= lesson.start && now - lesson.renewed >= RENEWAL_MS) {
    const own = lesson;
    own.renewed = now;
    own.source ??= latest.frame.source;
    own.before ??= latest.status.labels;
    own.answer = ask("hold", { label: own.label, source: own.source }).catch((error) => {
      if (lesson === own) finish(error.message);
    });
  }
  show();
}

async function finish(failure) {
  if (!lesson) return;
  const { way, label, timer, answer, before } = lesson;
  lesson = null;
  clearInterval(timer);
  show();
  if (answer) ask("release").catch(() => {}); // a closed connection releases it too
  if (failure) return tell(failure, "bad");
  if (!answer) return tell(way === "hold" ? "Keep the button pressed for as long as you act" : "Cancelled");
  // The next countdown must not teach another action under this name.
  if (way === "countdown" && name.value.trim() === label) name.value = "";
  const accepted = await answer;
  if (accepted && !lesson) awaitLesson(accepted.key, before);
}

function show() {
  const now = performance.now();
  const isActing = lesson !== null && now >= lesson.start;
  const isCounted = lesson?.way === "countdown";
  for (const way in CAPTIONS) {
    const isOwn = lesson?.way === way;
    byId(way).dataset.state = isOwn && isActing ? "teaching" : "";
    setText(byId(way), !isOwn ? CAPTIONS[way] : isCounted ? (isActing ? "Stop" : "Cancel") : "Teaching…");
  }
  byId("cue").hidden = !(isCounted || isActing);
  if (!lesson) return;
  byId("cue").dataset.state = isActing ? "teaching" : "";
  const left = Math.ceil(((isActing ? lesson.end : lesson.start) - now) / 1000);
  setText(byId("cue-number"), isCounted ? String(left) : "");
  const hint = latest.frame?.box ? "Keep going" : "Move, so that it sees you";
  setText(byId("cue-text"), isActing ? hint : `Get ready for ${quoted(lesson.label)}`);
}

function setPossible(isPossible) {
  if (!isPossible) finish("The lesson was cut short");
  for (const id of ["countdown", "hold", "that-was"]) byId(id).disabled = !isPossible;
}

export function suggestName(label) {
  name.value = label;
  (byId("countdown").disabled ? name : byId("countdown")).focus();
}

byId("teach").onsubmit = (event) => {
  event.preventDefault();
  if (lesson?.way === "countdown") return finish();
  begin("countdown", 1000 * COUNTDOWN_SECONDS, 1000 * ACTING_SECONDS);
  if (lesson) byId("countdown").focus({ preventScroll: true }); // puts a phone's keyboard away
};

const hold = byId("hold");
const press = () => begin("hold", CLICK_MS, Infinity);
const letGo = () => lesson?.way === "hold" && finish();
hold.onpointerdown = (event) => {
  if (event.button !== 0) return;
  hold.setPointerCapture(event.pointerId);
  // Keeps the focus in the name field if `press` sends it there.
  if (!name.value.trim()) event.preventDefault();
  press();
};
hold.onkeydown = (event) => {
  if (event.key !== " " && event.key !== "Enter") return;
  event.preventDefault();
  if (!event.repeat) press();
};
for (const type of ["pointerup", "pointercancel", "keyup", "blur"]) hold.addEventListener(type, letGo);
hold.oncontextmenu = (event) => event.preventDefault();
window.addEventListener("keydown", (event) => event.key === "Escape" && finish());

byId("learning").onchange = ({ target }) => {
  ask("set_learning", { learning: target.checked }).catch((error) => toast(error.message));
};

on("status", ({ labels, learning }) => {
  byId("learning").checked = learning;
  const ideas = IDEAS.filter((idea) => !labels.some(({ key }) => key === idea)).slice(0, IDEAS_SHOWN);
  syncList(byId("ideas"), ideas, String, (idea) => button("", () => suggestName(idea), idea));
});
on("frame", ({ source }) => lesson?.source !== undefined && lesson.source !== source && finish());
on("health", ({ camera, recognizer }) => {
  byId("learning").disabled = recognizer.state !== "ok";
  setPossible(camera.state === "ok" && latest.status?.learning === true);
});
on("offline", () => setPossible(false));
