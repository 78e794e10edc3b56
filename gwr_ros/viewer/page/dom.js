// Small helpers. Text enters the page through textContent alone, so a label can never become markup.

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

/** Draw a base64 picture, or clear the canvas. Of several being decoded, an older never covers a newer. */
export async function draw(canvas, picture) {
  const turn = (canvas.asked = (canvas.asked ?? 0) + 1);
  const bytes = picture && Uint8Array.from(atob(picture), (character) => character.charCodeAt(0));
  const bitmap = bytes && (await createImageBitmap(new Blob([bytes])).catch(() => null));
  if (turn > (canvas.drawn ?? 0)) {
    canvas.drawn = turn;
    if (bitmap && (canvas.width !== bitmap.width || canvas.height !== bitmap.height)) {
      Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    }
    if (bitmap) canvas.getContext("2d").drawImage(bitmap, 0, 0);
    else canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
  }
  bitmap?.close();
}

export function toast(text) {
  Object.assign(byId("toast"), { hidden: false, textContent: sentence(text) });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
}

export function confirmForgetting(question) {
  const dialog = byId("confirm");
  byId("confirm-text").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const quoted = (label) => `“${label}”`;
export const plural = (count, noun) => `${count} ${noun}${Number(count) === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.…]$/.test(text) ? "" : ".");

export function duration(seconds) {
  if (seconds < 100) return `${seconds.toFixed(1)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Stamps of a simulation or a file count from zero, and are no time of day. */
export function clockTime(stamp) {
  if (stamp < 1e8) return `at ${stamp.toFixed(1)} s`;
  const date = new Date(1000 * stamp);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], isToday ? { timeStyle: "medium" } : { dateStyle: "short", timeStyle: "short" });
}

for (const closer of document.querySelectorAll("[data-close]")) {
  closer.onclick = () => closer.closest("dialog").close();
}
