// "Learn from my corrections": run it, show what it changed, and save the result as a model.
import { button, element, swatch, toast } from "dom";
import { counted, duration } from "format";
import { chooseStudent } from "navigation";
import { timeOf } from "people";
import { runJob, store } from "store";
import { BEHAVIOUR, change, codeOf, view } from "view";

const MOST_LISTED = 5;
let run = {}; // `busy`, `error`, `guesses` (the id of those that it made) and `command` (that uses the saved model)

async function attempt(work) {
  if (run.busy) return;
  Object.assign(run, { busy: true, error: null });
  view.playback.pause();
  change({ mode: "learn" });
  await work().catch((error) => Object.assign(run, { error: error.message }));
  run.busy = false;
  view.redraw();
}

export const learn = () =>
  attempt(async () => {
    await runJob("features");
    view.changes = await runJob("learn");
    run = { guesses: store.guesses.id };
  });

const saveModel = () => attempt(async () => Object.assign(run, { command: await runJob("model") }));

/** Undoing the relearning, or a new analysis, takes its changes away. */
export function forgetStaleChanges() {
  if (!run.busy && run.guesses !== store.guesses.id) view.changes = [];
}

export function nextChange() {
  const changes = view.changes.filter(({ amount }) => amount);
  const { facet, spans, rows } = changes.find((some) => some.facet === view.facet) ?? changes[0] ?? {};
  if (!facet) return toast("Relearning has changed nothing");
  const later = (time) => time > view.playback.time + 0.01;
  change({ mode: "correct", facet });
  if (spans) view.playback.seek((spans.find(([start]) => later(start)) ?? spans[0])[0]);
  else chooseStudent(rows.find((row) => later(timeOf(row))) ?? rows[0]);
}

function changesOf({ facet, taught, amount, moves }) {
  const size = (value) => (facet === BEHAVIOUR ? counted(value, "look") : duration(value));
  const code = (label) => element("span", {}, swatch(codeOf(facet, label).colour), codeOf(facet, label).name);
  const move = ({ from, to, amount }) => element("li", {}, code(from), "→", code(to), element("b", {}, size(amount)));
  return element(
    "div",
    { className: "changes" },
    element("h3", {}, `${store.guesses.titles[facet] ?? "Students"}: ${amount ? size(amount) : "nothing"} changed`),
    element("p", { className: "note" }, `Learned from ${size(taught)} that you confirmed.`),
    element("ul", {}, ...moves.slice(0, MOST_LISTED).map(move)),
  );
}

export function learningOutcome() {
  if (run.busy) return [element("h2", {}, "Learning…")];
  const error = run.error && element("p", { className: "warnings", role: "alert" }, run.error);
  if (!view.changes.length) return [error || element("p", {}, "Press L to learn from your corrections.")];
  const action = (text, key, onclick) => {
    const made = button(text, onclick);
    made.append(key ? element("kbd", {}, key) : "");
    return made;
  };
  return [
    element("h2", {}, "What changed"),
    ...view.changes.map(changesOf),
    element("p", { className: "note" }, "What you confirmed stays as it is. The changes are marked orange below."),
    element(
      "div",
      { className: "buttons" },
      action("Next change", "J", nextChange),
      action("Save as a model", "", saveModel),
    ),
    run.command && element("p", {}, "For the next lesson in this room:", element("code", {}, run.command)),
    error,
  ];
}
