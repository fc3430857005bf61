// Where the teacher and the students are at a moment. A student in one look is a row.
import { bisector } from "d3";
import { store, unsavedEdits } from "store";

const ascending = bisector((time) => time);
const TEACHER_REACH_S = 1.1; // the teacher's box is known about once a second

const boxOf = ({ boxes }, row) => boxes.slice(4 * row, 4 * row + 4).map((edge) => edge / store.guesses.boxUnits);
export const studentBox = (row) => boxOf(store.guesses.students, row);
export const seatOf = (row) => store.guesses.students.seats[row];
const lookOf = (row) => ascending.right(store.guesses.students.firsts, row) - 1;
export const timeOf = (row) => store.guesses.students.times[lookOf(row)];

/** How the server knows a student, in any analysis. */
export const anchor = (row) => ({ time_s: timeOf(row), box: studentBox(row) });

export function teacherBox(time) {
  const { teacher, kind } = store.guesses;
  const { times, shots } = teacher;
  const before = ascending.right(times, time) - 1;
  if (kind !== "video") return before < 0 ? null : boxOf(teacher, before);
  const gap = times[before + 1] - times[before];
  if (gap < 2 * TEACHER_REACH_S && shots[before] === shots[before + 1]) {
    const [share, next] = [(time - times[before]) / gap, boxOf(teacher, before + 1)];
    return boxOf(teacher, before).map((edge, index) => edge + share * (next[index] - edge));
  }
  const nearest = ascending.center(times, time);
  return Math.abs(times[nearest] - time) < TEACHER_REACH_S ? boxOf(teacher, nearest) : null;
}

/** The time that a look stands for: that around it in a video, and that until the next photo otherwise. */
function lookSpan(look) {
  const { students, kind, lookEvery, range } = store.guesses;
  const [before, time, after] = [-1, 0, 1].map((step) => students.times[look + step]);
  if (kind !== "video") return [time, after ?? range[1]];
  const edge = (other, far) => (Math.abs(other - time) < 1.5 * lookEvery ? (time + other) / 2 : time + far);
  return [Math.max(range[0], edge(before, -lookEvery)), Math.min(range[1], edge(after, lookEvery))];
}

export function rowsAt(time) {
  const { students, kind } = store.guesses;
  if (!students) return [];
  const { times, firsts } = students;
  const look = kind === "video" ? ascending.center(times, time) : Math.max(0, ascending.right(times, time) - 1);
  const [start, end] = lookSpan(look);
  if (time < start || time > end) return [];
  return Array.from({ length: firsts[look + 1] - firsts[look] }, (_, index) => firsts[look] + index);
}

const rowOf = ({ time_s, box }) => rowsAt(time_s).find((row) => String(studentBox(row)) === String(box));

/** What is known of each student now, with the changes that are still being saved. */
export function readClass() {
  const { students } = store.guesses;
  const given = new Map(store.corrections.behaviours.map(([row, label]) => [row, [label, "confirmed"]]));
  for (const edit of unsavedEdits("seat")) given.set(rowOf(edit), edit.label && [edit.label, "unsaved"]);
  const removed = new Set(store.corrections.removedSeats);
  for (const edit of unsavedEdits("removal")) removed[edit.removed ? "add" : "delete"](seatOf(rowOf(edit)));
  const labelOf = (row) => given.get(row) ?? [students.labels[students.guesses[row]], "guess"];

  /** A span for each look at the seat, with its row added. */
  function spansOfSeat(seat) {
    const spans = [];
    for (let row = students.seats.indexOf(seat); row >= 0; row = students.seats.indexOf(seat, row + 1)) {
      spans.push([...lookSpan(lookOf(row)), ...labelOf(row), row]);
    }
    return spans;
  }
  return { labelOf, removed, spansOfSeat };
}
