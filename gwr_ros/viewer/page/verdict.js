// The action of the chosen person, or else of the main actor, in words, and its rivals as bars.

import { latest, on } from "./connection.js";
import { bar, byId, make, setBar, setText, syncList } from "./dom.js";
import { chosen } from "./people.js";
import { KEPT_SECONDS, actorIn, recent, runs } from "./recent.js";
import { percent, person, quoted } from "./words.js";

const RIVALS = 4;
const STEADY_FRAMES = 8;
let steady = { headline: "", frames: 0 };

function words({ state, track, label, hypotheses: [nearest] }) {
  if (state === "teaching") return [`Learning ${label}`, "These frames are being taught."];
  if (state === "recognized") return [label, "Recognised as an action that was taught."];
  if (state === "unknown") {
    if (!nearest) return ["Unknown", "Someone is acting, and nothing is taught yet."];
    return ["Unknown", `Unlike what was taught. Nearest: ${quoted(nearest.label)}.`];
  }
  if (state === "idle") return ["Idle", track ? "Someone is there, but keeps still." : "Nobody is acting."];
  return ["Looking…", "It takes a second of pictures to tell."];
}

function showRivals({ state, label: winner, hypotheses }) {
  const known = latest.status?.labels ?? [];
  const isActing = hypotheses.length > 0 && state !== "idle";
  const rivals = isActing ? hypotheses : known.map(({ label }) => ({ label, score: 0 }));
  // By name, so that the rows hold still while the bars move.
  const rows = rivals.slice(0, RIVALS).sort((one, other) => one.label.localeCompare(other.label));
  syncList(
    byId("rivals"),
    rows,
    ({ label }) => label,
    ({ label }) => make("li", "", make("span", "clipped", label), ...bar()),
    (row, { label, score }) => {
      setBar(row, score, isActing ? percent(score) : "");
      row.classList.toggle("winner", label === winner);
    },
  );
}

function show(actor, [headline, detail]) {
  byId("now").dataset.state = actor.state;
  setText(byId("verdict"), headline);
  setText(byId("verdict-detail"), detail);
  setText(byId("followed"), actor.track ? person(actor.track) : "");
  showRivals(actor);
  steady = { headline, frames: headline === steady.headline ? steady.frames + 1 : 1 };
  if (steady.frames === STEADY_FRAMES) setText(byId("spoken"), headline);
}

const showNothing = () => show({ state: "", hypotheses: [] }, ["–", "There is no picture to judge."]);

on("frame", (frame) => {
  const actor = actorIn(frame, chosen);
  show(actor, words(actor));
  const edge = (index) => 1 - (frame.stamp - (recent[index] ?? frame).stamp) / KEPT_SECONDS;
  byId("lately").replaceChildren(...runs(recent, chosen, edge));
});
on("health", ({ camera }) => camera.state === "ok" || showNothing());
on("offline", showNothing);
