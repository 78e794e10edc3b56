// Teaching as it happens: while a button is held, or after a countdown.

import { ask, latest, on } from "./connection.js";
import { button, byId, setText, syncList } from "./dom.js";
import { tell, tellOutcome } from "./guide.js";
import { chosen } from "./people.js";
import { duration, quoted, sentence } from "./words.js";

const IDEAS = ["wave", "clap", "squat", "bow", "punch", "jump", "kick"];
const IDEAS_SHOWN = 4;
// A mere click would leave a lesson of two frames, hence the delay of a held one.
const WAYS = {
  countdown: { caption: "Count down and act", delay: 3, seconds: 5 },
  hold: { caption: "Hold to teach", delay: 0.25, seconds: 30 },
};
const STALL_SECONDS = 1;
const TICK_MS = 50;

const name = byId("name");
const now = () => performance.now() / 1000;
/** The lesson under way. `way` is its button's id. It is `sent` at `start`, on the page's clock. */
let lesson = null;

function begin(way) {
  if (lesson || byId(way).disabled) return;
  const goal = { label: name.value, track: chosen, posture: byId("posture").checked, seconds: WAYS[way].seconds };
  const own = { way, goal, source: latest.frame.source, start: now() + WAYS[way].delay, learnt: 0, gainedAt: 0 };
  lesson = Object.assign(own, { timer: setInterval(tick, TICK_MS) });
  tell(way === "hold" ? "Keep it pressed while you act" : "Step back until you are in full view");
  ask("check_name", goal).then(
    () => {
      if (way !== "countdown" || lesson !== own) return;
      byId("countdown").focus({ preventScroll: true }); // puts a phone's keyboard away
      byId("stage").scrollIntoView({ block: "nearest" });
    },
    (error) => {
      if (lesson === own || !lesson) end(error.message, "bad");
      name.focus();
    },
  );
}

function tick() {
  if (!lesson.sent && now() >= lesson.start) send(lesson);
  show();
}

async function send(own) {
  own.sent = true;
  const outcome = await ask("teach", own.goal).catch(({ message }) => ({ message }));
  end("");
  tellOutcome(outcome);
  // The next countdown must not teach another action under this name.
  if (outcome.lesson && own.way === "countdown" && name.value === own.goal.label) name.value = "";
}

function end(text, mood) {
  clearInterval(lesson?.timer);
  lesson = null;
  tell(text, mood);
  show();
}

/** What was learnt so far is kept. */
function stop() {
  if (!lesson) return;
  if (lesson.sent) ask("finish").catch(() => {}); // a closed connection ends it too
  else end(lesson.way === "hold" ? "Keep the button pressed for as long as you act" : "Cancelled");
}

function cue() {
  if (!lesson.sent) return `Get ready for ${quoted(lesson.goal.label.trim())}`;
  if (lesson.problem) return sentence(lesson.problem);
  if (now() - lesson.gainedAt < STALL_SECONDS) return `Keep going: ${duration(lesson.learnt)} learnt`;
  if (now() - lesson.start < STALL_SECONDS) return "Go!";
  return lesson.goal.posture ? "Nothing is being learnt: stay in full view" : "Nothing is being learnt: move";
}

function show() {
  const isCounted = lesson?.way === "countdown";
  for (const way in WAYS) {
    const isOwn = lesson?.way === way;
    byId(way).dataset.state = isOwn && lesson.sent ? "teaching" : "";
    setText(byId(way), !isOwn ? WAYS[way].caption : isCounted ? (lesson.sent ? "Stop" : "Cancel") : "Teaching…");
  }
  byId("cue").hidden = !(isCounted || lesson?.sent);
  if (!lesson) return;
  byId("cue").dataset.state = lesson.sent ? "teaching" : "";
  const left = lesson.start + (lesson.sent ? lesson.goal.seconds : 0) - now();
  setText(byId("cue-number"), isCounted ? String(Math.max(Math.ceil(left), 1)) : "");
  setText(byId("cue-text"), cue());
}

function obstacle() {
  if (latest.health?.camera.state !== "ok" || !latest.status) return "no picture arrives";
  if (!latest.status.learning) return "learning is off";
  return latest.status.freeze ? "the model is frozen" : "";
}

function heedObstacle() {
  const cause = obstacle();
  if (cause && lesson?.sent) stop();
  else if (cause && lesson) end(`Nothing was taught: ${cause}`, "bad");
  for (const id of ["countdown", "hold", "that-was"]) byId(id).disabled = Boolean(cause);
}

export function suggestName(label) {
  name.value = label;
  (byId("countdown").disabled ? name : byId("countdown")).focus();
}

byId("teach").onsubmit = (event) => {
  event.preventDefault();
  if (lesson?.way === "countdown") stop();
  else begin("countdown");
};

const hold = byId("hold");
hold.onpointerdown = (event) => {
  if (event.button !== 0) return;
  hold.setPointerCapture(event.pointerId);
  begin("hold");
};
hold.onkeydown = (event) => {
  if (event.key !== " " && event.key !== "Enter") return;
  event.preventDefault();
  if (!event.repeat) begin("hold");
};
for (const type of ["pointerup", "pointercancel", "keyup", "blur"]) {
  hold.addEventListener(type, () => lesson?.way === "hold" && stop());
}
hold.oncontextmenu = (event) => event.preventDefault();
window.addEventListener("keydown", (event) => event.key === "Escape" && stop());

on("progress", ({ seconds, problem }) => {
  if (!lesson) return;
  if (seconds > lesson.learnt) lesson.gainedAt = now();
  Object.assign(lesson, { learnt: seconds, problem });
});
on("status", ({ labels }) => {
  const ideas = IDEAS.filter((idea) => !labels.some(({ key }) => key === idea)).slice(0, IDEAS_SHOWN);
  syncList(byId("ideas"), ideas, String, (idea) => button("", () => suggestName(idea), idea));
});
on("frame", ({ source }) => {
  if (!lesson || lesson.sent || lesson.source === source) return;
  end("Nothing was taught: another clip began during the count. Use “That was a…” for what you saw", "bad");
});
// Nobody can step into a drawn room.
on("greeting", ({ synthetic }) => {
  byId("countdown").classList.toggle("primary", !synthetic);
  byId("that-was").classList.toggle("primary", synthetic);
});
on("health", heedObstacle);
on("offline", heedObstacle);
