// The known actions, with how much of each was taught.

import { ask, on } from "./connection.js";
import { bar, button, byId, confirmForgetting, duration, make, quoted, setBar, syncList, toast } from "./dom.js";
import { refreshEpisodes } from "./episodes.js";
import { suggestName } from "./teaching.js";

const FULL_BAR_SECONDS = 10;

async function forget(label) {
  if (!(await confirmForgetting(`Forget ${quoted(label)}, and its pictures in the memory? This cannot be undone.`))) {
    return;
  }
  try {
    await ask("forget_label", { label });
    toast(`Forgot ${quoted(label)}`);
  } catch (error) {
    toast(error.message);
  }
  refreshEpisodes();
}

function row({ label }) {
  const more = button("clipped", () => suggestName(label), label);
  more.title = `Teach more of ${quoted(label)}`;
  const remove = button("forget", () => forget(label), "Forget");
  remove.setAttribute("aria-label", `Forget ${label}`);
  return make("li", "", more, ...bar(), remove);
}

on("status", ({ labels }) => {
  const most = Math.max(FULL_BAR_SECONDS, ...labels.map(({ seconds }) => seconds));
  const labelOf = ({ label }) => label;
  syncList(byId("known"), labels, labelOf, row, (item, { seconds }) => setBar(item, seconds / most, duration(seconds)));
  syncList(byId("known-names"), labels, labelOf, ({ label }) => new Option(label, label));
  byId("none-known").hidden = labels.length > 0;
});
