// Each layer's neurons, with their course since the page was opened.

import { on } from "./connection.js";
import { byId, make, setText, syncList } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const MAX_POINTS = 240;
const courses = new Map();
/** Reports to a point. It doubles whenever the points are thinned, so that a course always covers the whole time. */
let stride = 1;
let reports = 0;

/** "g1_pose" as "G1 pose". */
const title = (name) => name.replace(/^[^_]+/, (layer) => layer.toUpperCase()).replaceAll("_", " ");

function tile({ name }) {
  const chart = document.createElementNS(SVG, "svg");
  chart.setAttribute("viewBox", "0 0 100 100");
  chart.setAttribute("preserveAspectRatio", "none");
  chart.setAttribute("aria-hidden", "true");
  chart.append(document.createElementNS(SVG, "path"));
  return make("li", "", make("span", "hint clipped", title(name)), make("b"), chart);
}

function update(item, { name, neurons }) {
  const course = [...(courses.get(name) ?? [neurons]), neurons];
  const most = Math.max(1, ...course);
  const points = course.map((size, index) => `${(104 * index) / (course.length - 1) - 2} ${98 - (88 * size) / most}`);
  item.querySelector("path").setAttribute("d", `M-2 110L${points.join("L")}L102 110Z`);
  setText(item.querySelector("b"), neurons.toLocaleString());
}

function record(layers) {
  if (reports++ % stride) return;
  for (const { name, neurons } of layers) courses.set(name, [...(courses.get(name) ?? []), neurons]);
  if (reports / stride < MAX_POINTS) return;
  stride *= 2;
  for (const [name, course] of courses) courses.set(name, course.filter((_, index) => index % 2 === 0));
}

on("status", ({ layers }) => {
  record(layers);
  syncList(byId("layers"), layers, ({ name }) => name, tile, update);
});
