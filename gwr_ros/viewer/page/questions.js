// What the model has seen several times and cannot name: each with a few examples and a field for the answer.

import { ask, keepFresh } from "./connection.js";
import { button, byId, make, named, oneAtATime, onSubmit, setText, syncList, toast } from "./dom.js";
import { modelVersion } from "./health.js";
import { noPreview, preview } from "./preview.js";
import { duration, plural, sentence } from "./words.js";

/** The pictures of the examples on show, by id. */
let films = new Map();
/** The examples that were marked as not belonging. */
const dropped = new Set();

function example({ id, seconds }) {
  const mark = () => {
    toggle.setAttribute("aria-pressed", dropped.has(id));
    setText(toggle.lastChild, dropped.has(id) ? "Left out" : duration(seconds));
  };
  const flip = () => {
    if (!dropped.delete(id)) dropped.add(id);
    mark();
  };
  const pictures = films.get(id);
  const film = pictures.length ? preview(async () => pictures) : noPreview();
  const toggle = named("Leave this example out", button("example", flip, film, make("span", "caption")));
  toggle.title = "Click to leave it out, or to take it back in";
  mark();
  return make("li", "", toggle);
}

function card() {
  const name = named("What this action is", make("input"));
  Object.assign(name, { placeholder: "Name it", maxLength: 200, autocapitalize: "none", required: true });
  name.setAttribute("list", "known-names");
  const error = make("p", "error");
  error.setAttribute("role", "alert");
  const answer = oneAtATime(async (reply) => {
    const { id, examples } = item.question;
    const without = examples.map((one) => one.id).filter((one) => dropped.has(one));
    try {
      toast((await ask("answer", { question: id, without, ...reply })).message);
      item.remove();
    } catch ({ message }) {
      setText(error, sentence(message));
    }
  });
  const ignore = button("", () => answer({ ignore: true }), "Ignore");
  ignore.title = "It is nothing to report: do not ask again";
  const form = make("form", "row", name, make("button", "primary", "Teach"), ignore);
  form.autocomplete = "off";
  form.oninput = () => setText(error, "");
  onSubmit(form, () => answer({ label: name.value }));
  const item = make("li", "question", make("b"), make("ol", "tiles"), form, error);
  return item;
}

function update(item, question) {
  item.question = question;
  setText(item.firstChild, `I have seen this ${plural(question.count, "time")}. What is it?`);
  syncList(item.querySelector(".tiles"), question.examples, ({ id }) => `${id} ${films.get(id).length}`, example);
}

function show(questions, note) {
  const list = byId("questions");
  const examples = questions.flatMap((question) => question.examples);
  films = new Map(examples.map(({ id, preview }) => [id, preview ?? films.get(id) ?? []]));
  // Those on show keep their places, so that none moves from under a finger.
  const places = [...list.children].map((item) => item.dataset.key);
  const placeOf = ({ id }) => (places.includes(id) ? places.indexOf(id) : places.length);
  syncList(list, questions.toSorted((one, other) => placeOf(one) - placeOf(other)), ({ id }) => id, card, update);
  setText(byId("questions-note"), note);
  byId("asking").hidden = !questions.length;
  setText(byId("asking"), plural(questions.length, "question"));
}

keepFresh({
  version: modelVersion,
  async load() {
    const loaded = [...films].filter(([, pictures]) => pictures.length).map(([id]) => id);
    const { questions, total } = await ask("questions", { loaded });
    const waiting = total > questions.length ? ` ${total - questions.length} more will follow.` : "";
    const help = `One answer teaches every sighting. Click an example that does not belong.${waiting}`;
    show(questions, total ? help : "None yet. It asks when it has seen the same unknown action a few times.");
  },
  clear: () => show([], "Waiting for the recognizer."),
  fail: (cause) => setText(byId("questions-note"), sentence(cause)),
});
