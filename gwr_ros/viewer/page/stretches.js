// Which of the recent frames someone means by "that". Plain functions of frames, as recent.js keeps them.

const LONGEST_SECONDS = 5;
/** An unknown stretch that ended longer ago is no longer what a person means. */
const MEANT_SECONDS = 10;
const OFFER_SECONDS = 4;
/** A result lags its action by up to this. A shorter stretch may be no more than the start of a known action. */
const WINDOW_SECONDS = 1;
const FLICKER_SECONDS = 0.35;

/** Each unbroken run of one track in one state, as indices. A flicker does not break it. */
function stretches(frames, state) {
  const found = [];
  const open = new Map();
  frames.forEach((frame, index) => {
    for (const { track, label } of frame.actors.filter((actor) => actor.state === state)) {
      const run = open.get(track);
      if (run?.label === label && frame.stamp - frames[run.last].stamp < FLICKER_SECONDS) run.last = index;
      else found.push(open.set(track, { track, label, first: index, last: index }).get(track));
    }
  });
  return found.sort((one, other) => one.last - other.last || other.first - one.first);
}

/** Without its last window if a known action follows, for that had begun already. */
function trimmed(frames, { track, first, last }) {
  const isKnown = (frame) => frame.actors.some((actor) => actor.track === track && actor.state === "recognized");
  const end = frames[last].stamp;
  if (frames.slice(last + 1).some((frame) => frame.stamp - end < WINDOW_SECONDS && isKnown(frame))) {
    const cut = Math.min(WINDOW_SECONDS, (end - frames[first].stamp) / 2);
    while (frames[last].stamp > end - cut) last--;
  }
  return { track, first, last };
}

function latestPart(frames, { track, first, last }) {
  while (frames[last].stamp - frames[first].stamp >= LONGEST_SECONDS) first++;
  return { track, first, last };
}

function latestStretch(frames, state, track, seconds = MEANT_SECONDS) {
  const stampOf = (index) => frames.at(index).stamp;
  return stretches(frames, state)
    .filter((run) => track === null || run.track === track)
    .filter(({ first, last }) => stampOf(last) - stampOf(first) >= WINDOW_SECONDS)
    .findLast(({ last }) => stampOf(-1) - stampOf(last) < seconds);
}

/** Whether a track, or with null anyone, has only just done something unknown. */
export const isNameWanted = (frames, track) => Boolean(latestStretch(frames, "unknown", track, OFFER_SECONDS));

/** The latest unknown action, or else the latest recognised one, or else simply the last seconds. */
export function meantStretch(frames, track) {
  const unknown = latestStretch(frames, "unknown", track);
  const all = { track, first: 0, last: frames.length - 1 };
  return latestPart(frames, unknown ? trimmed(frames, unknown) : (latestStretch(frames, "recognized", track) ?? all));
}
