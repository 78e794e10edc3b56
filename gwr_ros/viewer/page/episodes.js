// The timeline of episodes, and recall by the present picture or by an action's name.

import { ask, on } from "./connection.js";
import { button, byId, clockTime, duration, make, percent, plural, quoted, sentence } from "./dom.js";
import { setText, stretch, syncList } from "./dom.js";
import { replay } from "./replay.js";

const PAGE = 20;
const MAX_EPISODES = 200;
const REFRESH_MS = 3000;
const list = byId("episodes");
/** What is being recalled; null for the timeline, which keeps itself up to date. */
let cue = null;
let count = PAGE;
let turns = 0;
let loadedAt = -Infinity;

function card(episode) {
  const labels = [...new Set(episode.actions.map(({ label }) => label).reverse())];
  const length = episode.end - episode.start;
  const share = (stamp) => (stamp - episode.start) / (length || 1);
  const source = `data:image/jpeg;base64,${episode.picture}`;
  return [
    episode.picture ? Object.assign(make("img"), { src: source, alt: "" }) : make("span", "blank hint", "No picture"),
    make("span", "ribbon", ...episode.actions.map(({ start, end }) => stretch(share(start), share(end), "recognized"))),
    make("span", labels.length ? "clipped" : "clipped hint", labels.join(", ") || "No known action"),
    make("span", "clipped hint", `${clockTime(episode.at)} · ${duration(length)}`),
    ...(cue?.likeNow ? [make("span", "score", `${percent(episode.score)} alike`)] : []),
  ];
}

function update(item, episode) {
  if (!episode.id) return;
  const opener = item.firstChild;
  opener.onclick = () => replay(episode, cue ? episode.at : 0, refreshEpisodes);
  opener.title = `Replay episode ${episode.id}: ${episode.source}`;
  const look = JSON.stringify([cue, episode]);
  if (item.look !== look) opener.replaceChildren(...card(episode));
  item.look = look;
}

function create({ id }) {
  return make("li", "", id ? button("episode", null) : button("", () => load(cue, count + PAGE), "Show more"));
}

function summary({ episodes, message }) {
  if (cue?.label) {
    return `${episodes.length ? plural(episodes.length, "episode") : "No episode"} with ${quoted(cue.label)}`;
  }
  if (!episodes.length) return "Nothing is remembered yet";
  if (!cue) return "Newest first. Click one to replay it";
  return `${sentence(message)} The most alike comes first`;
}

async function load(newCue, newCount = PAGE) {
  const isNew = newCue !== cue;
  [cue, count, loadedAt] = [newCue, newCount, Infinity];
  const turn = ++turns;
  const answer = await ask("recall", { ...cue, count }).catch((error) => ({ episodes: [], error: error.message }));
  if (turn !== turns) return;
  loadedAt = performance.now();
  const hasMore = answer.episodes.length === count && count < MAX_EPISODES;
  syncList(list, [...answer.episodes, ...(hasMore ? [{ id: "" }] : [])], ({ id }) => id, create, update);
  if (isNew) list.scrollLeft = 0;
  setText(byId("found"), sentence(answer.error ?? summary(answer)));
  byId("show-all").hidden = !cue;
}

export function refreshEpisodes() {
  load(cue, count);
}

/** Cards must not slide away under the pointer, or under someone who has scrolled along them. */
function isInUse() {
  const isPointedAt = matchMedia("(hover: hover)").matches && list.matches(":hover");
  return list.children.length > 0 && (isPointedAt || list.scrollLeft > 0 || byId("replay").open);
}

byId("like-now").onclick = () => load({ likeNow: true });
byId("show-all").onclick = () => load(null);
byId("recall").onsubmit = (event) => {
  event.preventDefault();
  load({ label: byId("recall-name").value.trim() });
};

on("health", ({ camera, memory }) => {
  const isServing = memory.state === "ok" || memory.state === "inactive";
  byId("like-now").disabled = !isServing || camera.state !== "ok";
  if (memory.state === "gone") {
    setText(byId("found"), "The episodic memory is not running. Recognition goes on without it.");
    [cue, loadedAt] = [null, -Infinity];
  } else if (isServing && !cue && performance.now() - loadedAt > REFRESH_MS && !(isInUse() && loadedAt > 0)) {
    refreshEpisodes();
  }
});
