// Numbers, times and names as the page words them.

export const percent = (share) => `${Math.round(100 * share)}%`;
export const quoted = (label) => `“${label}”`;
export const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const person = (track) => `Person ${track}`;
export const sameName = (one, other) => one.trim().localeCompare(other.trim(), [], { sensitivity: "accent" }) === 0;

export function sentence(text) {
  return text && text.charAt(0).toUpperCase() + text.slice(1) + (/[.…?]$/.test(text) ? "" : ".");
}

export function duration(seconds) {
  if (seconds < 100) return `${seconds.toFixed(1)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** A time of day, with its date unless that is today. The robot's clock may be ahead of this one. */
export function clockTime(time) {
  const date = new Date(Math.min(1000 * time, Date.now()));
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], isToday ? { timeStyle: "medium" } : { dateStyle: "short", timeStyle: "short" });
}
