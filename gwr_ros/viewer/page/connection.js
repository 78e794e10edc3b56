// The one WebSocket to the viewer. A page that is not in sight closes it, so that it costs the robot nothing.

const RETRY_MS = 1000;
const SILENCE_MS = 6000;
const TRY_AGAIN_LATER = 1013;
// Results are announced before their frame, and the frame before the health that depends on it.
const ORDER = ["status", "results", "frame", "percept", "events", "health"];

const listeners = new Map();
const unanswered = new Map();
let socket = null;
let timer;
let requests = 0;

/** The newest of each kind of update. */
export const latest = {};

/** Kinds: those of ORDER, and greeting, progress (of this page's lesson) and offline. */
export function on(kind, listener) {
  listeners.set(kind, [...(listeners.get(kind) ?? []), listener]);
}

/** Resolves with the answer, or rejects with an error whose message is for the user. */
export function ask(what, fields = {}) {
  return new Promise((resolve, reject) => {
    if (socket?.readyState !== WebSocket.OPEN) throw new Error("the viewer is not connected");
    unanswered.set(++requests, { resolve, reject });
    socket.send(JSON.stringify({ id: requests, do: what, ...fields }));
  });
}

/**
 * Keep a list up to date. `load` runs whenever `version()` changes, one call at a time, and again soon after it fails.
 * A version of null says that its node is away: what it showed may be forgotten meanwhile, so `clear` runs.
 * Returns a function that loads again now.
 */
export function keepFresh({ version, load, clear, fail }) {
  let loaded = null;
  let isLoading = false;
  let retryAt = 0;
  async function check() {
    const wanted = latest.health ? version() : null;
    if (wanted === null) {
      loaded = null;
      return clear();
    }
    if (isLoading || wanted === loaded || performance.now() < retryAt) return;
    [loaded, isLoading] = [wanted, true];
    try {
      await load();
    } catch (error) {
      [loaded, retryAt] = [null, performance.now() + RETRY_MS];
      fail(error.message);
    }
    isLoading = false;
    if (latest.health) check();
  }
  on("health", check);
  on("offline", (cause) => {
    loaded = null;
    if (cause !== "hidden") clear();
  });
  return () => {
    [loaded, retryAt] = [null, 0];
    check();
  };
}

export function stayConnected() {
  document.addEventListener("visibilitychange", () => (document.hidden ? drop("hidden") : connect()));
  connect();
}

function connect() {
  if (socket || document.hidden) return;
  socket = new WebSocket(new URL("live", location.href).href.replace(/^http/, "ws"));
  socket.onmessage = (event) => receive(JSON.parse(event.data));
  socket.onclose = (event) => drop(event.code === TRY_AGAIN_LATER ? "full" : "gone");
  after(SILENCE_MS, () => drop("gone"));
}

function receive(message) {
  after(SILENCE_MS, () => drop("gone"));
  if ("id" in message) {
    const request = unanswered.get(message.id);
    unanswered.delete(message.id);
    if (message.error) request?.reject(new Error(message.error));
    else request?.resolve(message);
    return;
  }
  if (message.progress) return announce("progress", message.progress);
  socket.send('{"do":"next"}');
  if (message.greeting) announce("greeting", message.greeting);
  for (const kind of ORDER) if (message.update?.[kind]) announce(kind, message.update[kind]);
}

function drop(cause) {
  if (socket) {
    socket.onmessage = socket.onclose = null;
    socket.close();
    socket = null;
  }
  for (const { reject } of unanswered.values()) reject(new Error("the connection to the viewer was lost"));
  unanswered.clear();
  for (const kind of ORDER) delete latest[kind];
  announce("offline", cause);
  after(RETRY_MS, reconnect);
}

/** A viewer that started again may have a new token, which a WebSocket cannot tell from being gone. */
async function reconnect() {
  if (document.hidden) return;
  const response = await fetch("./", { method: "HEAD", signal: AbortSignal.timeout(SILENCE_MS) }).catch(() => null);
  if (response?.status === 401) location.reload();
  else connect();
}

function after(milliseconds, action) {
  clearTimeout(timer);
  timer = setTimeout(action, milliseconds);
}

function announce(kind, value) {
  latest[kind] = value;
  for (const listener of listeners.get(kind) ?? []) listener(value);
}
