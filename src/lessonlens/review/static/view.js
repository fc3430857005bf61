// What the person is looking at: the mode, the lane, the seat and the playhead.
import { readClass, rowsAt, seatOf } from "people";
import { indexAt, spansOf } from "spans";
import { store } from "store";

export const BEHAVIOUR = "behaviour";
const NOT_MEASURED = { label: null, name: "Not measured", colour: "#ffffff" };

export const view = {
  mode: "correct", // or "ask", "spot" or "learn"
  facet: "action",
  seat: null,
  playback: null,
  lanes: {}, // spans by facet; those of BEHAVIOUR are the chosen seat's
  students: null,
  changes: [], // what the last relearning changed, by facet
  redraw: () => {},
};

export const quizzing = () => view.mode === "ask" || view.mode === "spot";

export function readLanes() {
  const { spans, students } = store.guesses;
  view.lanes = Object.fromEntries(Object.keys(spans).map((facet) => [facet, spansOf(facet)]));
  view.students = students && readClass();
  if (students) {
    if (!students.seats.includes(view.seat)) view.seat = students.seats[0];
    view.lanes[BEHAVIOUR] = view.students.spansOfSeat(view.seat);
  } else if (view.facet === BEHAVIOUR) view.facet = "action";
}

export const titleOf = (facet) => store.guesses.titles[facet] ?? `Seat ${view.seat}`;

export const codeOf = (facet, label) =>
  store.corrections.codes[facet].find((code) => code.label === label) ??
  (label === null ? NOT_MEASURED : { label, name: label, colour: "#9a9a9a" });

export const currentRow = () => rowsAt(view.playback.time).find((row) => seatOf(row) === view.seat);

/** The span under the playhead in the chosen lane, with its neighbours. A seat has none while it is out of sight. */
export function selection() {
  const spans = view.lanes[view.facet];
  const { time } = view.playback;
  const row = view.facet === BEHAVIOUR ? currentRow() : null;
  if (row === undefined) {
    return { before: spans.findLast(([start]) => start < time), after: spans.find(([start]) => start >= time) };
  }
  const index = row === null ? indexAt(spans, time) : spans.findIndex((span) => span[4] === row);
  return { span: spans[index], before: spans[index - 1], after: spans[index + 1] };
}

export function change(settings) {
  Object.assign(view, settings);
  view.redraw();
}
