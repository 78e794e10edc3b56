// The remembered actions or episodes as cards: the newest, those of a range or a name, or those that look like now.

import { ask, keepFresh, on } from "./connection.js";
import { button, byId, make, setText, stretch, syncList } from "./dom.js";
import { memoryVersion } from "./health.js";
import { replay } from "./replay.js";
import { onRange, range, setRange } from "./timeline.js";
import { clockTime, duration, percent, person, plural, quoted, sentence } from "./words.js";

const PAGE = 20;
const MAX_LISTED = 200;
/** For each page of cards, so that a long list costs the robot no more than a short one. */
const REFRESH_SECONDS = 2;
const NOUNS = { occurrences: "action", episodes: "episode" };
const list = byId("remembered");
/** `kind` is a key of NOUNS. There may be a `label`, or `likeNow`. */
let cue = { kind: "occurrences" };
let count = PAGE;

function thumbnail({ picture }) {
  if (!picture) return make("span", "blank hint", "No picture");
  return Object.assign(make("img"), { src: `data:image/jpeg;base64,${picture}`, alt: "" });
}

function when({ since, start, end }) {
  return make("span", "clipped hint", `${since ? clockTime(since) : "Time unknown"} · ${duration(end - start)}`);
}

function occurrenceCard(occurrence) {
  const { label, track, taught } = occurrence;
  const how = [track && person(track), taught && "taught"].filter(Boolean).join(" · ");
  return [thumbnail(occurrence), make("b", "clipped", label), when(occurrence), make("span", "clipped hint", how)];
}

function episodeCard(episode) {
  const { actions, start, end, people, score } = episode;
  const labels = [...new Set(actions.map(({ label }) => label).reverse())];
  const share = (stamp) => (stamp - start) / (end - start || 1);
  return [
    thumbnail(episode),
    make("span", "ribbon", ...actions.map((action) => stretch(share(action.start), share(action.end), "recognized"))),
    make("b", "clipped", labels.join(", ") || "No known action"),
    when(episode),
    make("span", "clipped hint", people > 1 ? `${people} people` : people ? "1 person" : "Nobody seen"),
    ...(cue.likeNow ? [make("span", "score", `${percent(score)} alike`)] : []),
  ];
}

function create({ id }) {
  const showMore = () => {
    count = Math.min(count + PAGE, MAX_LISTED);
    reload();
  };
  return make("li", "", id ? button("remembered", null) : button("", showMore, "Show more"));
}

function update(item, entry) {
  if (!entry.id) return;
  const isEpisode = cue.kind === "episodes";
  const opener = item.firstChild;
  const at = cue.likeNow ? entry.at : 0;
  opener.onclick = () => replay(isEpisode ? { episode: entry.id, at } : { occurrence: entry.id });
  opener.title = entry.source;
  const look = JSON.stringify([cue, entry]);
  if (item.look !== look) opener.replaceChildren(...(isEpisode ? episodeCard : occurrenceCard)(entry));
  item.look = look;
}

function summary(listed, total) {
  const noun = NOUNS[cue.kind];
  const which = `${cue.label ? ` named ${quoted(cue.label)}` : ""}${range ? " in this time" : ""}`;
  if (!listed) return `No ${noun}${which} is remembered.`;
  if (cue.likeNow) return `The ${noun}s${which} that look most like the picture of now come first.`;
  const rest = listed === MAX_LISTED && total > listed ? ` Choose a shorter time to see more than ${listed}.` : "";
  return `${plural(total, noun)}${which}, newest first.${rest}`;
}

/** In a list that is scrolled, the cards in sight stay where they are while others come and go. */
function showCards(entries) {
  const inSight = list.scrollLeft > 0 ? [...list.children].filter((item) => item.offsetLeft >= list.scrollLeft) : [];
  const before = inSight.map((item) => [item, item.offsetLeft - list.scrollLeft, [...list.children].indexOf(item)]);
  syncList(list, entries, ({ id }) => `${cue.kind} ${id}`, create, update);
  const [anchor, offset, index] = before.find(([item]) => item.isConnected) ?? [];
  if (!anchor) return;
  list.scrollLeft = anchor.offsetLeft - offset;
  count = Math.min(count + Math.max([...list.children].indexOf(anchor) - index, 0), MAX_LISTED);
}

const reload = keepFresh({
  version: () => memoryVersion(cue.likeNow ? Infinity : (REFRESH_SECONDS * count) / PAGE),
  async load() {
    const asked = cue;
    const { items, total } = await ask(cue.kind, { ...cue, ...range, count });
    if (asked !== cue) return;
    const hasMore = items.length >= count && items.length < Math.min(total, MAX_LISTED);
    showCards([...items, ...(hasMore ? [{ id: "" }] : [])]);
    setText(byId("found"), summary(items.length, total));
  },
  clear() {
    list.replaceChildren();
    setText(byId("found"), "The episodic memory is not running. Recognition goes on without it.");
  },
  fail(cause) {
    list.replaceChildren();
    setText(byId("found"), sentence(cause));
  },
});

function setCue(newCue) {
  [cue, count] = [newCue, PAGE];
  list.scrollLeft = 0;
  for (const kind in NOUNS) byId(`show-${kind}`).setAttribute("aria-pressed", kind === cue.kind);
  byId("show-all").hidden = !(cue.label || cue.likeNow || range);
  reload();
}

for (const kind in NOUNS) byId(`show-${kind}`).onclick = () => setCue({ kind, label: cue.label });
byId("like-now").onclick = () => setCue({ kind: "episodes", likeNow: true });
byId("show-all").onclick = () => {
  cue = { kind: cue.kind };
  byId("recall-name").value = "";
  setRange(null);
};
byId("recall").onsubmit = (event) => {
  event.preventDefault();
  setCue({ kind: "occurrences", label: byId("recall-name").value.trim() });
};
onRange(() => setCue({ ...cue }));
on("health", ({ camera }) => (byId("like-now").disabled = camera.state !== "ok"));
