// "Ask me" and the spot check: a queue of moments, each answered with one key.
// An item has a `time`; that of a student has a `row`, and a question about the teacher a `span`.
import { get, post } from "api";
import { toast } from "dom";
import { seatEdit, spanEdit, travel } from "editing";
import { clock } from "format";
import { anchor, seatOf } from "people";
import { flush, runJob, save, store } from "store";
import { BEHAVIOUR, change, codeOf, view } from "view";

const LEAD_IN_S = 2;
export const SPOT_ROUND = 30;

const newQuiz = () => ({ items: [], answered: [], skipped: [], waiting: true, error: null, goal: SPOT_ROUND });
export let quiz = newQuiz();

export const isRoundOver = () => view.mode === "spot" && quiz.answered.length >= quiz.goal;
export const currentItem = () => (isRoundOver() ? undefined : quiz.items[0]);

/** Questions are asked only about what the model can learn. */
export const quizFacets = (mode) =>
  Object.keys(view.lanes).filter((facet) => mode === "spot" || ["action", "place", BEHAVIOUR].includes(facet));

export function startQuiz(mode, facet = view.facet) {
  quiz = newQuiz();
  change({ mode, facet: quizFacets(mode).includes(facet) ? facet : "action" });
  return advance();
}

async function fetchItems() {
  if (view.mode === "spot") return get("samples", { facet: view.facet });
  const asking = { facet: view.facet, skipped: quiz.skipped };
  return (
    (await post("questions", asking)) ??
    runJob("features", { facet: asking.facet }).then(() => post("questions", asking))
  );
}

async function advance() {
  const [mine, mode] = [quiz, view.mode];
  view.playback.pause();
  if (!mine.items.length) {
    mine.waiting = true;
    view.redraw();
    try {
      await flush();
      if (store.failure) throw new Error("Your last answers are not saved yet. See the notice above.");
      mine.items = (await fetchItems()) ?? [];
    } catch (error) {
      mine.error = error.message;
    }
    mine.waiting = false;
  }
  if (mine !== quiz || mode !== view.mode) return;
  const item = currentItem();
  change({ seat: item?.row === undefined ? view.seat : seatOf(item.row) });
  if (item) item.row === undefined ? replay() : view.playback.seek(item.time);
}

/** Play up to the moment that is asked about, and stop on it. */
export function replay() {
  const item = currentItem();
  if (!item) return;
  if (store.guesses.kind !== "video") return view.playback.seek(item.time);
  const [start, end] = item.span ?? [item.time - LEAD_IN_S, item.time];
  view.playback.seek(start);
  view.playback.play(item.span ? end - 0.05 : end);
}

function editFor({ time, row, span }, label) {
  if (view.mode === "ask") return span ? spanEdit(...span, label) : seatEdit(row, label);
  return { kind: "spot", facet: view.facet, time_s: time, ...(row === undefined ? {} : anchor(row)), label };
}

/** No label means that the person cannot tell. */
export function answer(label) {
  const item = currentItem();
  if (!item) return;
  quiz.items.shift();
  if (view.mode === "ask" && label === null) quiz.skipped.push(item.id);
  else {
    const name = label === null ? "cannot tell" : codeOf(view.facet, label).name;
    const title = `${view.mode === "ask" ? "Answer" : "Spot check"} at ${clock(item.time)}: ${name}`;
    save({ title, edits: [editFor(item, label)] });
    quiz.answered.push(item);
    toast(title);
  }
  advance();
}

export function anotherRound() {
  quiz.goal += SPOT_ROUND;
  advance();
}

/** Take back the last answer, and ask it again. */
export async function goBack() {
  if (!quiz.answered.length) return toast("No answer to take back");
  const item = quiz.answered.pop();
  if (await travel("undo")) quiz.items.unshift(item);
  else quiz.answered.push(item);
  advance();
}
