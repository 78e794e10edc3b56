// "That was a…": freezes the last seconds, so that there is time to choose the right ones and name them.

import { ask, latest } from "./connection.js";
import { button, byId, draw, duration, sentence, setText, stretch } from "./dom.js";
import { awaitLesson } from "./guide.js";
import { passes, recent, runs, sameClip } from "./recent.js";

const CHOSEN_SECONDS = 4;
const OFFERED_NAMES = 6;
const FRAME_MS = 100;
const dialog = byId("hindsight");
const [from, to, name] = ["from", "to", "name"].map((part) => byId(`hindsight-${part}`));
let frames = [];
let pass = 0;
let shown = 0;
let timer;

/** The latest stretch of one clip in which something wanted was going on. */
function firstChoice(isWanted) {
  const found = frames.findLastIndex(isWanted);
  const last = found < 0 ? frames.length - 1 : found;
  const belongs = (frame) => sameClip(frame, frames[last]) && frames[last].stamp - frame.stamp < CHOSEN_SECONDS;
  let first = last;
  while (first > 0 && belongs(frames[first - 1]) && (found < 0 || frames[first - 1].state !== "idle")) first--;
  return [first, last];
}

function open(isWanted) {
  if (!recent.length) return;
  [frames, pass] = [[...recent], passes];
  from.max = to.max = frames.length - 1;
  [from.value, to.value] = firstChoice(isWanted);
  name.value = "";
  offerNames(frames[to.value].result?.hypotheses ?? []);
  setText(byId("hindsight-error"), "");
  showChoice(from);
  dialog.showModal();
  timer = setInterval(showNext, FRAME_MS);
}

function offerNames(hypotheses) {
  const choose = (label) => {
    name.value = label;
    name.focus();
  };
  const offer = ({ label }) => button("clipped", () => choose(label), label);
  byId("hindsight-names").replaceChildren(...hypotheses.slice(0, OFFERED_NAMES).map(offer));
}

function showChoice(moved) {
  if (from.valueAsNumber > to.valueAsNumber) from.value = to.value = moved.value;
  const [first, last, count] = [from.valueAsNumber, to.valueAsNumber, frames.length];
  byId("hindsight-ribbon").replaceChildren(
    ...runs(frames, (index) => index / count),
    stretch(0, first / count, "", "unchosen"),
    stretch((last + 1) / count, 1, "", "unchosen"),
  );
  const length = duration(frames[last].stamp - frames[first].stamp + FRAME_MS / 1000);
  setText(byId("hindsight-length"), `These ${length} will be taught. Move the sliders if they show anything else.`);
  shown = moved.valueAsNumber;
  draw(byId("hindsight-picture"), frames[shown].picture);
}

function showNext() {
  if (from.matches(":active") || to.matches(":active")) return;
  shown = shown < to.valueAsNumber ? shown + 1 : from.valueAsNumber;
  draw(byId("hindsight-picture"), frames[shown].picture);
}

async function teach(event) {
  event.preventDefault();
  const [first, last] = [frames[from.value], frames[to.value]];
  const before = latest.status?.labels ?? [];
  try {
    // After a loop, the same stamps name other frames.
    if (pass !== passes) throw new Error("the stream has started over since: choose again");
    const { key } = await ask("teach_span", { label: name.value, start: first.stamp, end: last.stamp });
    dialog.close();
    awaitLesson(key, before);
  } catch (error) {
    setText(byId("hindsight-error"), sentence(error.message));
  }
}

from.oninput = to.oninput = ({ target }) => showChoice(target);
dialog.onclose = () => clearInterval(timer);
byId("hindsight-form").onsubmit = teach;
byId("name-it").onclick = () => open(({ state }) => state === "unknown");
byId("that-was").onclick = () => {
  open(({ state }) => state === "unknown" || state === "recognized");
  name.value = byId("name").value;
  name.select();
};
