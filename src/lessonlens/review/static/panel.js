// The side panel: what is chosen or asked, and the labels with their keys.
import { button, byId, element, swatch } from "dom";
import { relabel } from "editing";
import { clock, counted, duration, percent } from "format";
import { learningOutcome } from "learning";
import { timeOf } from "people";
import { anotherRound, answer, currentItem, isRoundOver, quiz, quizFacets, SPOT_ROUND, startQuiz } from "quiz";
import { store } from "store";
import { BEHAVIOUR, codeOf, quizzing, selection, titleOf, view } from "view";

export const LABEL_KEYS = [..."1234567890qwertyuiop"];
const STATES = { guess: "The model's guess", confirmed: "✓ Confirmed by you", unsaved: "Not saved yet" };
const QUESTIONS = {
  action: "What is the teacher doing?",
  place: "Where is the teacher?",
  slides: "Are slides showing?",
  speech: "Is someone speaking?",
  [BEHAVIOUR]: "What is this student doing?",
};

export const giveLabel = (label, options) => (view.mode === "correct" ? relabel(label, options) : answer(label));

/** Where it is, what it is, a note, and the label to mark in the palette. */
function chosen() {
  const { span } = selection();
  if (view.facet === BEHAVIOUR && view.students.removed.has(view.seat)) {
    return [titleOf(BEHAVIOUR), "Removed", "X puts this seat back"];
  }
  if (!span) return [titleOf(view.facet), "Out of sight", ""];
  const [start, end, label, state, row] = span;
  const when = row === undefined ? `${clock(start)}–${clock(end)} · ${duration(end - start)}` : clock(timeOf(row));
  const where = store.guesses.kind === "photo" ? titleOf(view.facet) : `${titleOf(view.facet)} · ${when}`;
  return [where, codeOf(view.facet, label).name, label === null ? "" : STATES[state], label, state];
}

function asked({ time, guess }) {
  const number = quiz.answered.length + 1;
  if (view.mode === "spot") {
    const note = view.facet === BEHAVIOUR ? "The model's answer is hidden." : "Judge the moment at which it stops.";
    return [`Sample ${number} of ${quiz.goal} · ${clock(time)}`, QUESTIONS[view.facet], note];
  }
  const note = `Best guess so far: ${codeOf(view.facet, guess).name}`;
  return [`Question ${number} · ${clock(time)}`, QUESTIONS[view.facet], note, guess];
}

/** Cheap enough for every frame of a playing video. */
export function drawSubject() {
  const item = currentItem();
  const [where, title, note, label, state] = view.mode === "correct" ? chosen() : item ? asked(item) : [];
  for (const [id, text] of Object.entries({ where, title, note })) {
    if (byId(`subject-${id}`).textContent !== text) byId(`subject-${id}`).textContent = text;
  }
  byId("subject").dataset.state = state ?? "";
  for (const key of byId("palette").querySelectorAll("[value]")) key.ariaPressed = key.value === label;
}

function quizOutcome() {
  if (quiz.error) return [element("p", { className: "warnings", role: "alert" }, quiz.error)];
  if (quiz.waiting && !isRoundOver()) return [element("p", { className: "note" }, "Choosing the next moments…")];
  if (view.mode === "ask") {
    return [element("h2", {}, "Nothing left to ask here"), element("p", {}, "Press L to learn from your answers.")];
  }
  const check = store.corrections.review.spot_checks.find(({ facet }) => facet === view.facet);
  const more = isRoundOver() && button(`Check ${SPOT_ROUND} more`, anotherRound);
  if (!check) return [element("p", {}, "No moment here is both measured and unconfirmed."), more];
  const [low, high] = check.interval.map(percent);
  return [
    element("h2", {}, `The model is right ${percent(check.accuracy)} of the time`),
    element("p", {}, `${check.right} of ${counted(check.n, "random moment")}; the 95% interval is ${low} to ${high}.`),
    check.not_counted && element("p", { className: "note" }, `${check.not_counted} more do not count.`),
    element("p", { className: "note" }, "The report now quotes this. More samples narrow the interval."),
    more,
  ];
}

function labelButton({ label, name, colour, meaning }, index) {
  const key = LABEL_KEYS[index]?.toUpperCase();
  const made = button("", (event) => giveLabel(label, { stretch: event.shiftKey }), "label");
  made.append(element("kbd", { hidden: !key }, key), swatch(colour), element("span", {}, name));
  return Object.assign(made, { value: label, title: meaning ?? name });
}

function topicButton(facet) {
  const made = button(store.guesses.titles[facet] ?? "Students", () => startQuiz(view.mode, facet));
  return Object.assign(made, { ariaPressed: facet === view.facet });
}

export function drawPanel() {
  const isQuiz = quizzing();
  const labelling = view.mode === "correct" || Boolean(isQuiz && currentItem());
  byId("topics").replaceChildren(...(isQuiz ? quizFacets(view.mode).map(topicButton) : []));
  byId("palette").replaceChildren(...store.corrections.codes[view.facet].map(labelButton));
  byId("subject").hidden = byId("palette").hidden = !labelling;
  byId("outcome").hidden = labelling;
  byId("outcome").replaceChildren(...(labelling ? [] : isQuiz ? quizOutcome() : learningOutcome()).filter(Boolean));
}
