// Everything that a key or a button does. The buttons and the list of keys are both made from this table.
// `keys` are values of KeyboardEvent.key; `when` says in which modes and lanes a command applies. `title` fits on a button.
import { startAiming } from "aiming";
import { byId } from "dom";
import * as edit from "editing";
import { learn, nextChange } from "learning";
import * as go from "navigation";
import { followTeacher } from "notices";
import { answer, currentItem, goBack, quizFacets, replay, startQuiz } from "quiz";
import { store } from "store";
import { BEHAVIOUR, change, quizzing, view } from "view";

const correcting = () => view.mode === "correct";
const watching = () => !quizzing();
const onTeacher = () => correcting() && view.facet !== BEHAVIOUR;
const onSpans = () => onTeacher() && store.guesses.kind !== "photo";
const onSeat = () => correcting() && view.facet === BEHAVIOUR;
const seekBy = (seconds) => () => view.playback.seek(view.playback.time + seconds);

function playOrPause() {
  if (quizzing()) return replay();
  if (!view.playback.playing) return view.playback.play();
  view.playback.pause();
  go.settle();
}

function stepLane(step) {
  if (watching()) return go.stepLane(step);
  const facets = quizFacets(view.mode);
  startQuiz(view.mode, facets.at((facets.indexOf(view.facet) + step) % facets.length));
}

function toCorrecting() {
  view.playback.pause();
  change({ mode: "correct" });
}

const command = (keys, title, run, when = () => true, help = title) => ({ keys, title, run, when, help });

export const GROUPS = {
  Watch: {
    play: command([" "], "Play", playOrPause),
    speed: command(["f"], "Speed", () => view.playback.changeSpeed()),
    previous: command(["ArrowLeft"], "Previous span or look", go.previous, watching),
    next: command(["ArrowRight"], "Next span or look", go.next, watching),
    back: command(["Shift+ArrowLeft"], "One second back", seekBy(-1)),
    forward: command(["Shift+ArrowRight"], "One second on", seekBy(1)),
    nextGuess: command(["v"], "Next that is not confirmed", go.nextGuess, watching),
    laneUp: command(["ArrowUp"], "Lane above", () => stepLane(-1)),
    laneDown: command(["ArrowDown"], "Lane below", () => stepLane(1)),
    zoomIn: command(["+", "="], "Zoom in", () => view.zoomBy(2)),
    zoomOut: command(["-"], "Zoom out", () => view.zoomBy(0.5)),
  },
  Correct: {
    confirm: command(["Enter"], "Confirm", edit.confirm, correcting, "Confirm, and go to the next"),
    split: command(["s"], "Split", edit.split, onSpans, "Split at the playhead"),
    merge: command(["m"], "Merge next", edit.merge, onSpans, "Merge with the next span"),
    startHere: command(["["], "Start here", edit.startHere, onSpans, "Move the span's start to the playhead"),
    endHere: command(["]"], "End here", edit.endHere, onSpans, "Move the span's end to the playhead"),
    previousSeat: command([","], "Previous seat", () => go.stepSeat(-1), correcting),
    nextSeat: command(["."], "Next seat", () => go.stepSeat(1), correcting),
    removeSeat: command(
      ["x", "Delete"],
      "Not a student",
      edit.removeSeat,
      onSeat,
      "Remove a false seat, or put it back",
    ),
    withdraw: command(["Backspace"], "Unconfirm", edit.withdraw, correcting, "Go back to the model's guess"),
    aim: command(["g"], "Wrong teacher", startAiming, correcting, "Point at the right teacher"),
    follow: command(["Shift+g"], "Analyse again with that teacher", followTeacher),
    addCode: command(["n"], "New code", edit.addCode, () => view.mode !== "learn"),
    undo: command(["z", "Ctrl+z"], "Undo", () => (quizzing() ? goBack() : edit.travel("undo"))),
    redo: command(["Shift+z", "Ctrl+Shift+z", "Ctrl+y"], "Redo", () => edit.travel("redo"), watching),
  },
  Teach: {
    correct: command(["Escape"], "Correct", toCorrecting),
    ask: command(["a"], "Ask me", () => startQuiz("ask")),
    agree: command(
      ["Enter"],
      "The guess is right",
      () => answer(currentItem()?.guess),
      () => view.mode === "ask",
    ),
    skip: command(["ArrowRight"], "Cannot tell", () => answer(null), quizzing),
    spot: command(["c"], "Spot check", () => startQuiz("spot")),
    learn: command(["l"], "Learn", learn, undefined, "Learn from my corrections"),
    nextChange: command(["j"], "Next change", nextChange, watching),
    help: command(["?"], "Keys", () => byId("help").showModal()),
  },
};

export const COMMANDS = Object.assign({}, ...Object.values(GROUPS));

/** Those that have a button in the toolbar just now. */
export function tools() {
  const seats = onSeat() ? ["previousSeat", "nextSeat", "removeSeat"] : [];
  const names = ["confirm", "agree", "skip", "split", "merge", "startHere", "endHere", ...seats];
  return [...names, "withdraw", "aim"].filter((name) => COMMANDS[name].when());
}
