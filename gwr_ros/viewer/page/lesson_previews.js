// Fetches lessons' pictures as they come into sight, many to a request.

import { ask } from "./connection.js";
import { noPreview, preview } from "./preview.js";

const BATCH = 20;
const GATHERING_MS = 150;
const RETRY_MS = 2000;
/** What waits for each lesson's pictures. */
const wanted = new Map();
let timer = null;

/** Differs whenever the pictures may. */
export const previewKey = ({ id, seconds, hasPictures }) => `${id} ${seconds} ${hasPictures}`;

export function lessonPreview({ id, hasPictures }) {
  let pictures;
  return hasPictures ? preview(() => (pictures ??= new Promise((resolve) => want(id, resolve)))) : noPreview();
}

function want(id, resolve) {
  wanted.set(id, [...(wanted.get(id) ?? []), resolve]);
  timer ??= setTimeout(fetchBatch, GATHERING_MS);
}

async function fetchBatch() {
  const ids = [...wanted.keys()].slice(0, BATCH);
  const answer = await ask("previews", { lessons: ids }).catch(() => null);
  for (const id of answer ? ids : []) {
    for (const resolve of wanted.get(id)) resolve(answer.previews[id] ?? []);
    wanted.delete(id);
  }
  timer = wanted.size ? setTimeout(fetchBatch, answer ? GATHERING_MS : RETRY_MS) : null;
}
