// Small looping films of an actor. Only those in sight are loaded, decoded and played.

import { decode, make, paint } from "./dom.js";

const FRAME_MS = 100;
const playing = new Map();
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) (isIntersecting ? play : stop)(target);
});

/** `load` resolves with base64 pictures. It is called when they are needed. */
export function preview(load) {
  const canvas = Object.assign(make("canvas", "preview"), { width: 96, height: 96, load });
  watcher.observe(canvas);
  return canvas;
}

export const noPreview = () => make("span", "preview blank hint", "No pictures");

async function play(canvas) {
  const film = { bitmaps: [], shown: 0 };
  playing.set(canvas, film);
  const bitmaps = await Promise.all((await canvas.load()).map(decode));
  if (playing.get(canvas) === film) film.bitmaps = bitmaps;
  else close(bitmaps);
}

function stop(canvas) {
  close(playing.get(canvas)?.bitmaps ?? []);
  playing.delete(canvas);
}

function close(bitmaps) {
  for (const bitmap of bitmaps) bitmap?.close();
}

function advance() {
  for (const [canvas, film] of playing) {
    if (!canvas.isConnected) stop(canvas);
    else if (film.bitmaps.length) paint(canvas, film.bitmaps[film.shown++ % film.bitmaps.length]);
  }
}

setInterval(advance, FRAME_MS);
