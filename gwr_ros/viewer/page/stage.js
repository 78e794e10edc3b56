// The live picture, the two pathways' views of the main actor, and the pace.

import { on } from "./connection.js";
import { byId, draw, setText } from "./dom.js";

function showPercept({ pose, flow }) {
  draw(byId("pose"), pose);
  draw(byId("flow"), flow);
}

function showPace(status) {
  const isRunning = status?.frameRate > 0;
  setText(byId("rate"), isRunning ? `${Math.round(status.frameRate)} fps` : "–");
  setText(byId("latency"), isRunning && status.latency ? `${(1000 * status.latency).toFixed(1)} ms` : "–");
  byId("rate").title = isRunning ? `The camera sends ${Math.round(status.inputRate)} images a second` : "";
  byId("latency").title = isRunning ? `At worst ${(1000 * status.worstLatency).toFixed(1)} ms` : "";
}

function showNothing() {
  showPercept({});
  showPace(null);
  draw(byId("picture"), null);
}

on("frame", ({ picture, size: [width, height], source }) => {
  byId("stage").style.setProperty("--shape", width / height);
  setText(byId("source"), source);
  draw(byId("picture"), picture);
});
on("percept", showPercept);
on("status", showPace);
on("health", ({ camera }) => camera.state === "ok" || showNothing());
on("offline", showNothing);
on("greeting", ({ synthetic }) => (byId("synthetic").hidden = !synthetic));

byId("mirror").onchange = (event) => document.body.classList.toggle("mirrored", event.target.checked);
