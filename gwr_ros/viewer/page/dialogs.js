// The two questions that the page asks before it changes something.

import { ask, latest, on } from "./connection.js";
import { byId, onSubmit, setText, toast } from "./dom.js";
import { quoted, sameName, sentence } from "./words.js";

/** Resolves with whether the user chose `verb`. */
export function confirmed(question, verb, detail = "") {
  const dialog = byId("confirm");
  setText(byId("confirm-text"), question);
  setText(byId("confirm-detail"), detail);
  setText(byId("confirm-yes"), verb);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** Send a request and show what came of it. Resolves with whether it succeeded. */
export async function request(what, fields) {
  const answer = await ask(what, fields).catch((error) => error);
  toast(answer.message);
  return !(answer instanceof Error);
}

/** Ask for another name for `which`: a whole label, or one lesson of it. */
export function rename(title, which) {
  const [dialog, name, error] = ["rename", "rename-name", "rename-error"].map(byId);
  setText(byId("rename-title"), title);
  name.value = which.label;
  name.oninput = () => {
    const other = latest.status?.labels.find(({ label }) => label !== which.label && sameName(label, name.value));
    setText(byId("rename-note"), other ? `It will join what is known as ${quoted(other.label)}.` : "");
    setText(error, "");
  };
  name.oninput();
  onSubmit(byId("rename-form"), async () => {
    try {
      toast((await ask("relabel", { ...which, name: name.value })).message);
      dialog.close();
    } catch ({ message }) {
      setText(error, sentence(message));
    }
  });
  dialog.showModal();
  name.select();
}

on("offline", (cause) => {
  if (cause !== "hidden") for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
});
