// Plays one remembered action as motion, or an episode's key frames.

import { ask, keepFresh } from "./connection.js";
import { button, byId, draw, setText, toast } from "./dom.js";
import { forget } from "./forgetting.js";
import { memoryVersion } from "./health.js";
import { clockTime, duration, person, quoted } from "./words.js";

// Key frames are uneven in time: long stillness is skipped, and a burst is still seen.
const SHORTEST_MS = 100;
const LONGEST_MS = 600;
const MAX_JUMPS = 50;
const dialog = byId("replay");
const position = byId("replay-position");
/** What was asked for, the occurrence or episode that is `shown`, and its frames. */
let film = null;
let timer = null;

/** Play an `occurrence`, or an `episode` from the key frame at the stamp `at` (0: its start). */
export async function replay(which) {
  try {
    load(which, await ask("replay", which));
  } catch (error) {
    toast(error.message);
    return;
  }
  if (!dialog.open) dialog.showModal();
  byId("replay-play").focus();
}

function load(which, { shown, frames }) {
  film = { which, shown, frames };
  (which.episode ? describeEpisode : describeOccurrence)(shown);
  const pictures = frames.some(({ picture }) => picture) ? "" : "no pictures";
  const about = [shown.since && clockTime(shown.since), duration(shown.end - shown.start), shown.source, pictures];
  setText(byId("replay-about"), about.filter(Boolean).join(" · "));
  Object.assign(position, { max: Math.max(frames.length - 1, 0), value: 0 });
  showFrame();
  setPlaying(true);
}

const jump = (text, episode, at) => button("clipped", () => replay({ episode, at }), text);
const offset = (stamp) => duration(Math.max(stamp - film.shown.start, 0));

function describeEpisode({ id, actions }) {
  const jumps = actions.slice(-MAX_JUMPS).map(({ label, start }) => jump(`${label} · ${offset(start)}`, id, start));
  byId("replay-actions").replaceChildren(jump("From the start", id, 0), ...jumps);
  setText(byId("replay-title"), `Episode ${id}`);
  setText(byId("replay-forget"), "Forget episode");
  byId("replay-forget").onclick = () => forget(`the whole of episode ${id}`, { episode: id });
}

function describeOccurrence({ label, track, taught, episode, start, end }) {
  byId("replay-actions").replaceChildren(jump("Show its whole episode", episode, 0));
  const who = track ? `${person(track)}: ` : "";
  setText(byId("replay-title"), `${who}${quoted(label)}, ${taught ? "taught" : "recognised"}`);
  setText(byId("replay-forget"), "Forget these seconds");
  byId("replay-forget").onclick = () => forget(`these ${offset(end)}`, { episode, since: start, until: end });
}

function showFrame() {
  const { stamp, picture } = film.frames[position.value] ?? { stamp: film.shown.start };
  const action = film.shown.actions?.findLast(({ start, end }) => start <= stamp && stamp <= end);
  draw(byId("replay-picture"), picture);
  Object.assign(byId("replay-action"), { hidden: !action, textContent: action?.label ?? "" });
  setText(byId("replay-time"), `${offset(stamp)} of ${offset(film.shown.end)}`);
}

function setPlaying(isPlaying) {
  clearTimeout(timer);
  timer = null;
  setText(byId("replay-play"), isPlaying ? "Pause" : "Play");
  if (!isPlaying) return;
  const index = position.valueAsNumber;
  const next = film.frames[index + 1];
  const gap = next ? 1000 * (next.stamp - film.frames[index].stamp) : Infinity;
  timer = setTimeout(() => {
    position.value = next ? index + 1 : 0;
    showFrame();
    setPlaying(true);
  }, Math.min(Math.max(gap, SHORTEST_MS), LONGEST_MS));
}

// Whenever the memory forgets, the film is fetched anew: it may have lost pictures, or be gone.
keepFresh({
  version: () => memoryVersion(Infinity),
  async load() {
    if (!dialog.open) return;
    const { which } = film;
    const answer = await ask("replay", which);
    if (dialog.open && film.which === which) load(which, answer);
  },
  clear: () => dialog.close(),
  fail: () => dialog.close(),
});

position.oninput = () => {
  setPlaying(false);
  showFrame();
};
byId("replay-play").onclick = () => setPlaying(timer === null);
dialog.onclose = () => {
  setPlaying(false);
  draw(byId("replay-picture"), null);
};
