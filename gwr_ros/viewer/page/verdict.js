// The current action in words, and its rivals as bars.

import { latest, on } from "./connection.js";
import { bar, byId, make, percent, quoted, setBar, setText, syncList } from "./dom.js";
import { KEPT_SECONDS, recent, runs } from "./recent.js";

const RIVALS = 4;
const STEADY_FRAMES = 8;
// The button must outlast a flicker of the result, or it vanishes under the finger.
const OFFER_MS = 2500;
let steady = { headline: "", frames: 0 };
let unknownAt = -Infinity;

function words({ state, taught, result, box }) {
  if (state === "teaching") return [`Learning ${taught}`, "These frames are being taught."];
  if (state === "recognized") return [result.label, "Recognised as an action that was taught."];
  if (state === "unknown") {
    const [nearest] = result.hypotheses;
    if (!nearest) return ["Unknown", "Someone is acting, and nothing is taught yet."];
    return ["Unknown", `Unlike what was taught. Nearest: ${quoted(nearest.label)}.`];
  }
  if (state === "idle") return ["Idle", box ? "Someone is there, but keeps still." : "Nobody is acting."];
  return ["Looking…", "It takes a second of pictures to tell."];
}

function showRivals({ state, result }) {
  const known = latest.status?.labels ?? [];
  const isActing = result && state !== "idle";
  const rivals = isActing ? result.hypotheses : known.map(({ label }) => ({ label, score: 0 }));
  // By name, so that the rows hold still while the bars move.
  const rows = rivals.slice(0, RIVALS).sort((one, other) => one.label.localeCompare(other.label));
  syncList(
    byId("rivals"),
    rows,
    ({ label }) => label,
    ({ label }) => make("li", "", make("span", "clipped", label), ...bar()),
    (row, { label, score }) => {
      setBar(row, score, isActing ? percent(score) : "");
      row.classList.toggle("winner", label === result?.label);
    },
  );
}

function show(frame, [headline, detail]) {
  byId("now").dataset.state = frame.state;
  setText(byId("verdict"), headline);
  setText(byId("verdict-detail"), detail);
  setText(byId("tag"), headline);
  byId("tag").hidden = !frame.state;
  showRivals(frame);
  steady = { headline, frames: headline === steady.headline ? steady.frames + 1 : 1 };
  if (steady.frames === STEADY_FRAMES) setText(byId("spoken"), headline);
  if (frame.state === "unknown") unknownAt = performance.now();
  const isNamed = frame.state === "teaching" || (frame.state === "recognized" && steady.frames >= STEADY_FRAMES);
  if (isNamed || !frame.state) unknownAt = -Infinity;
  byId("name-it").hidden = performance.now() - unknownAt > OFFER_MS || byId("that-was").disabled;
}

const showNothing = () => show({ state: "" }, ["–", "There is no picture to judge."]);

on("frame", (frame) => {
  show(frame, words(frame));
  const edge = (index) => 1 - (frame.stamp - (recent[index] ?? frame).stamp) / KEPT_SECONDS;
  byId("lately").replaceChildren(...runs(recent, edge));
});
on("health", ({ camera }) => camera.state === "ok" || showNothing());
on("offline", showNothing);
