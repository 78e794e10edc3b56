// Plays one episode's key frames.

import { ask } from "./connection.js";
import { button, byId, clockTime, confirmForgetting, draw, duration, plural, setText, toast } from "./dom.js";

// Key frames are uneven in time: long stillness is skipped, and a burst is still seen.
const SHORTEST_MS = 100;
const LONGEST_MS = 600;
const MAX_JUMPS = 50;
const dialog = byId("replay");
const position = byId("replay-position");
let shown = null;
let timer = null;

/** Play an episode from the key frame at a stamp (0: its start). `onForgotten` is called if the user forgets it. */
export async function replay({ id }, at, onForgotten) {
  try {
    shown = { ...(await ask("replay", { episode: id, at })), onForgotten };
  } catch (error) {
    toast(error.message);
    return;
  }
  const { episode, frames } = shown;
  const jump = (text, stamp) => button("clipped", () => replay(episode, stamp, onForgotten), text);
  const actions = episode.actions.slice(-MAX_JUMPS);
  const jumps = actions.map(({ label, start }) => jump(`${label} · ${offset(start)}`, start));
  byId("replay-actions").replaceChildren(jump("From the start", 0), ...jumps);
  setText(byId("replay-title"), `Episode ${episode.id}, ${clockTime(episode.start)}`);
  const pictures = frames.some(({ picture }) => picture) ? plural(frames.length, "key frame") : "no pictures";
  setText(byId("replay-about"), `${episode.source} · ${pictures}`);
  Object.assign(position, { max: Math.max(frames.length - 1, 0), value: 0 });
  if (!dialog.open) dialog.showModal();
  byId("replay-play").focus();
  showFrame();
  setPlaying(true);
}

const offset = (stamp) => duration(Math.max(stamp - shown.episode.start, 0));

function showFrame() {
  const { stamp, picture } = shown.frames[position.value] ?? { stamp: shown.episode.start };
  const action = shown.episode.actions.findLast(({ start, end }) => start <= stamp && stamp <= end);
  draw(byId("replay-picture"), picture);
  Object.assign(byId("replay-action"), { hidden: !action, textContent: action?.label ?? "" });
  setText(byId("replay-time"), `${offset(stamp)} of ${offset(shown.episode.end)}`);
}

function setPlaying(isPlaying) {
  clearTimeout(timer);
  timer = null;
  setText(byId("replay-play"), isPlaying ? "Pause" : "Play");
  if (!isPlaying) return;
  const index = position.valueAsNumber;
  const next = shown.frames[index + 1];
  const gap = next ? 1000 * (next.stamp - shown.frames[index].stamp) : Infinity;
  timer = setTimeout(() => {
    position.value = next ? index + 1 : 0;
    showFrame();
    setPlaying(true);
  }, Math.min(Math.max(gap, SHORTEST_MS), LONGEST_MS));
}

async function forget() {
  const { episode, onForgotten } = shown;
  if (!(await confirmForgetting(`Forget episode ${episode.id} and its pictures? This cannot be undone.`))) return;
  const { message } = await ask("forget_episode", { episode: episode.id }).catch((error) => error);
  dialog.close();
  toast(message);
  onForgotten();
}

position.oninput = () => {
  setPlaying(false);
  showFrame();
};
byId("replay-play").onclick = () => setPlaying(timer === null);
byId("replay-forget").onclick = forget;
dialog.onclose = () => setPlaying(false);
