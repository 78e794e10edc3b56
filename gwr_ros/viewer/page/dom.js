// Small helpers. Text enters the page through textContent alone, so a label can never become markup.

import { percent, sentence } from "./words.js";

const TOAST_MS = 5000;
let toastTimer;

export const byId = (id) => document.getElementById(id);

export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

export function button(className, onclick, ...children) {
  return Object.assign(make("button", className, ...children), { type: "button", onclick });
}

/** A button whose caption says too little to someone who cannot see its row. */
export function named(name, element) {
  element.setAttribute("aria-label", name);
  return element;
}

/** Leaves equal text alone, which a screen reader would read out again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** One child for each item. A child stays while its key does, and keeps the focus and a click in progress. */
export function syncList(list, items, keyOf, create, update = () => {}) {
  const keys = new Set(items.map(keyOf));
  const kept = new Map();
  for (const child of [...list.children]) {
    if (keys.has(child.dataset.key)) kept.set(child.dataset.key, child);
    else child.remove();
  }
  items.forEach((item, index) => {
    const child = kept.get(keyOf(item)) ?? create(item);
    child.dataset.key = keyOf(item);
    if (list.children[index] !== child) list.insertBefore(child, list.children[index] ?? null);
    update(child, item);
  });
}

export const bar = () => [make("span", "track", make("i")), make("span", "amount")];

export function setBar(row, share, amount) {
  row.querySelector(".track i").style.width = percent(share);
  setText(row.querySelector(".amount"), amount);
}

/** A part of a ribbon, between two shares of its length. */
export function stretch(from, to, state, className = "") {
  const part = make("i", className);
  part.dataset.state = state;
  Object.assign(part.style, { left: `${100 * from}%`, width: `${100 * (to - from)}%` });
  return part;
}

export function decode(picture) {
  if (!picture) return Promise.resolve(null);
  const bytes = Uint8Array.from(atob(picture), (character) => character.charCodeAt(0));
  return createImageBitmap(new Blob([bytes])).catch(() => null);
}

/** Draw a bitmap at its own size, or clear the canvas. */
export function paint(canvas, bitmap) {
  if (!bitmap) return canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  }
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
}

/** Draw a base64 picture, or clear the canvas. Of several being decoded, an older never covers a newer. */
export async function draw(canvas, picture) {
  const turn = (canvas.asked = (canvas.asked ?? 0) + 1);
  const bitmap = await decode(picture);
  if (turn > (canvas.drawn ?? 0)) {
    canvas.drawn = turn;
    paint(canvas, bitmap);
  }
  bitmap?.close();
}

export function toast(text) {
  Object.assign(byId("toast"), { hidden: false, textContent: sentence(text) });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
}

/** Wrap an action, so that asking for it again while it runs does nothing. */
export function oneAtATime(action) {
  let isRunning = false;
  return async (...values) => {
    if (isRunning) return;
    isRunning = true;
    try {
      await action(...values);
    } finally {
      isRunning = false;
    }
  };
}

export function onSubmit(form, action) {
  const guarded = oneAtATime(action);
  form.onsubmit = (event) => {
    event.preventDefault();
    guarded();
  };
}

/** A double click's second half would repeat the action, or land on whatever a closing dialog lays bare. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button:not([data-repeats]), .switch")) return;
  event.preventDefault();
  event.stopPropagation();
}

document.addEventListener("click", ignoreSecondClick, true);
for (const closer of document.querySelectorAll("[data-close]")) {
  closer.onclick = () => closer.closest("dialog").close();
}
