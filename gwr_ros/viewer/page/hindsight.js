// "That was a…": freezes the last seconds, so that there is time to choose the right ones and name them.

import { ask, on } from "./connection.js";
import { confirmed } from "./dialogs.js";
import { button, byId, draw, onSubmit, setText, stretch, syncList, toast } from "./dom.js";
import { tellOutcome } from "./guide.js";
import { chosen, cover } from "./people.js";
import { actorIn, drops, recent, runs, sameClip } from "./recent.js";
import { isNameWanted, meantStretch } from "./stretches.js";
import { duration, person, quoted, sameName, sentence } from "./words.js";

const FRAME_MS = 100;
const dialog = byId("hindsight");
const [from, to, name] = ["from", "to", "name"].map((part) => byId(`hindsight-${part}`));
let frames = [];
let dropsThen = 0;
let track = null;
let shown = 0;
let timer;

const selection = () => frames.slice(from.valueAsNumber, to.valueAsNumber + 1);
const selectedActors = () => selection().flatMap(({ actors }) => actors.filter((actor) => actor.track === track));

function open(suggestion) {
  if (!recent.length) return;
  [frames, dropsThen] = [[...recent], drops];
  from.max = to.max = frames.length - 1;
  name.value = suggestion;
  select(meantStretch(frames, chosen));
  dialog.showModal();
  name.select();
  timer = setInterval(showNext, FRAME_MS);
}

function select(choice) {
  [track, from.value, to.value] = [choice.track, choice.first, choice.last];
  showChoice(to);
  showFrame(from.valueAsNumber);
}

/** A lesson is one track in one clip, so the slider that was not moved may have to follow. */
function keepWithinClip(moved) {
  const [at, other] = [moved.valueAsNumber, moved === from ? to : from];
  if (from.valueAsNumber > to.valueAsNumber) other.value = at;
  while (!sameClip(frames[other.value], frames[at])) other.valueAsNumber += Math.sign(at - other.valueAsNumber);
  if (!selectedActors().length) track = selection().findLast(({ actors }) => actors.length)?.actors[0].track;
}

function showChoice(moved) {
  keepWithinClip(moved);
  const [first, last, count] = [from.valueAsNumber, to.valueAsNumber, frames.length];
  const parts = runs(frames, track, (index) => index / count);
  for (const part of parts) {
    part.onclick = () => select({ track: actorIn(frames[part.last], track).track, first: part.first, last: part.last });
  }
  const shades = [stretch(0, first / count, "", "unchosen"), stretch((last + 1) / count, 1, "", "unchosen")];
  byId("hindsight-ribbon").replaceChildren(...parts, ...shades);
  const length = duration(frames[last].stamp - frames[first].stamp + FRAME_MS / 1000);
  setText(byId("hindsight-length"), `These ${length} will be taught. Move the sliders if they show anything else.`);
  offerPeople();
  offerNames();
  showWarning();
}

function offerPeople() {
  const tracks = [...new Set(selection().flatMap(({ actors }) => actors.map((actor) => actor.track)))];
  const pick = (other) => select({ track: other, first: from.value, last: to.value });
  syncList(
    byId("hindsight-people"),
    tracks.length > 1 ? tracks.sort((one, other) => one - other) : [],
    String,
    (one) => button("", () => pick(one), person(one)),
    (chip, one) => chip.setAttribute("aria-pressed", one === track),
  );
}

function offerNames() {
  const choose = (label) => {
    name.value = label;
    name.focus();
    showWarning();
  };
  const offer = ({ label }) => button("clipped", () => choose(label), label);
  byId("hindsight-names").replaceChildren(...(selectedActors().at(-1)?.hypotheses ?? []).map(offer));
}

/** What in the selection already goes by another name; nothing if all is well. */
function warning() {
  const named = selectedActors().filter(({ label }) => label && !sameName(label, name.value));
  if (!named.length) return "";
  const labels = [...new Set(named.map(({ label }) => quoted(label)))].join(" and ");
  const how = named.every(({ state }) => state === "teaching") ? "taught" : "recognised";
  return `${duration((named.length * FRAME_MS) / 1000)} of this was ${how} as ${labels}.`;
}

function showWarning() {
  setText(byId("hindsight-warning"), warning());
  setText(byId("hindsight-error"), "");
}

function showFrame(index) {
  const frame = frames[(shown = index)];
  const actor = frame.actors.find((one) => one.track === track);
  draw(byId("hindsight-picture"), frame.picture);
  byId("hindsight-scene").style.setProperty("--shape", frame.size[0] / frame.size[1]);
  byId("hindsight-box").hidden = !actor;
  if (actor) cover(byId("hindsight-box"), actor.box, frame.size);
}

function showNext() {
  if (from.matches(":active") || to.matches(":active")) return;
  showFrame(shown < to.valueAsNumber ? shown + 1 : from.valueAsNumber);
}

async function teach() {
  const [actors, start, end] = [selectedActors(), frames[from.value].stamp, frames[to.value].stamp];
  try {
    const { label } = await ask("check_name", { label: name.value });
    if (warning() && !(await confirmed(`Teach it as ${quoted(label)}?`, "Teach it anyway", warning()))) return;
    if (!dialog.open) return;
    const outcome = await ask("teach_span", { label, start, end, track, posture: byId("posture").checked });
    for (const actor of actors) Object.assign(actor, { state: "teaching", label });
    dialog.close();
    tellOutcome(outcome);
  } catch (error) {
    setText(byId("hindsight-error"), sentence(error.message));
  }
}

from.oninput = to.oninput = ({ target }) => {
  showChoice(target);
  showFrame(target.valueAsNumber);
};
name.oninput = showWarning;
dialog.onclose = () => {
  clearInterval(timer);
  draw(byId("hindsight-picture"), null);
};
onSubmit(byId("hindsight-form"), teach);
byId("name-it").onclick = () => open("");
byId("that-was").onclick = () => open(byId("name").value);

on("health", () => {
  byId("name-it").hidden = byId("that-was").disabled || !isNameWanted(recent, chosen);
  if (!dialog.open || drops === dropsThen) return;
  dialog.close();
  toast("Those seconds are gone: the stream started over, learning was switched off, or something was forgotten");
});
on("offline", () => (byId("name-it").hidden = true));
