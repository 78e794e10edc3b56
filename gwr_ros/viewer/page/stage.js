// The live picture with its attention box, the two pathways' views, and the pace.

import { on } from "./connection.js";
import { byId, draw, setText } from "./dom.js";
import "./recent.js";

function showBox(box, { width, height }) {
  byId("box").hidden = !box;
  if (!box) return;
  const [left, top, wide, high] = box;
  const margins = [top / height, 1 - (left + wide) / width, 1 - (top + high) / height, left / width];
  byId("box").style.inset = margins.map((share) => `${100 * Math.max(share, 0)}%`).join(" ");
}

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
  byId("box").hidden = true;
}

on("frame", async (frame) => {
  const picture = byId("picture");
  byId("stage").dataset.state = frame.state;
  setText(byId("source"), frame.source);
  await draw(picture, frame.picture);
  byId("stage").style.setProperty("--shape", picture.width / picture.height);
  showBox(frame.box, picture);
});
on("percept", showPercept);
on("status", showPace);
on("health", ({ camera }) => camera.state === "ok" || showNothing());
on("offline", showNothing);
on("greeting", ({ synthetic }) => (byId("synthetic").hidden = !synthetic));

byId("mirror").onchange = (event) => document.body.classList.toggle("mirrored", event.target.checked);
