// The corrections that a person can make to what is under the playhead.
import { byId, toast } from "dom";
import { clock } from "format";
import { goTo, settle } from "navigation";
import { anchor, timeOf } from "people";
import { flush, save, store } from "store";
import { BEHAVIOUR, codeOf, selection, titleOf, view } from "view";

const SHORTEST_S = 0.1;
const AT_LOOK_S = 1;
const milliseconds = (time) => Math.round(time * 1000) / 1000;

export function commit(title, ...edits) {
  save({ title, edits });
  toast(title);
}

export const spanEdit = (start, end, label) => ({
  kind: "span",
  facet: view.facet,
  start_s: milliseconds(start),
  end_s: milliseconds(end),
  label,
});

export const seatEdit = (row, label) => ({ kind: "seat", ...anchor(row), label });

/** The chosen student's span, once the picture on show is the one that the model judged. */
function lookOnShow() {
  const { span } = selection();
  const moving = store.guesses.kind === "video";
  if (span && (!moving || Math.abs(view.playback.time - timeOf(span[4])) < AT_LOOK_S)) return span;
  view.playback.pause();
  settle();
  toast("This is the moment at which the student was seen. Press the key again");
}

/** The looks around `span` that say the same. */
function stretchAround(span) {
  const spans = view.lanes[BEHAVIOUR];
  const index = spans.indexOf(span);
  const differs = ([, , label, state]) => label !== span[2] || state !== span[3];
  const stop = spans.findIndex((other, at) => at > index && differs(other));
  return spans.slice(spans.slice(0, index).findLastIndex(differs) + 1, stop < 0 ? undefined : stop);
}

/** No label hands the span back to the model. Returns whether anything was done. */
export function relabel(label, { stretch = false } = {}) {
  const name = label === null ? "back to the model's guess" : codeOf(view.facet, label).name;
  if (view.facet !== BEHAVIOUR) {
    const [start, end] = selection().span;
    commit(`${clock(start)} to ${clock(end)}: ${name}`, spanEdit(start, end, label));
    return true;
  }
  const span = lookOnShow();
  if (!span) return false;
  const rows = (stretch ? stretchAround(span) : [span]).map((look) => look[4]);
  const when = rows.length > 1 ? `in ${rows.length} looks` : `at ${clock(timeOf(rows[0]))}`;
  commit(`${titleOf(BEHAVIOUR)} ${when}: ${name}`, ...rows.map((row) => seatEdit(row, label)));
  return true;
}

export function confirm() {
  const { span, after } = selection();
  if (span?.[2] === null) return toast("This was not measured. Give it a label");
  if (span?.[3] !== "guess" || relabel(span[2])) goTo(after);
}

export function withdraw() {
  const { span } = selection();
  span && span[3] !== "guess" ? relabel(null) : toast("This is the model's guess already");
}

export function split() {
  const [[start, end], time] = [selection().span, milliseconds(view.playback.time)];
  if (time - start < SHORTEST_S || end - time < SHORTEST_S) return toast("Move the playhead into the span first");
  commit(`Split at ${clock(time)}`, { kind: "split", facet: view.facet, time_s: time });
}

export function merge() {
  const { span, after } = selection();
  if (!after || span[2] === null) return toast(after ? "Give this span a label first" : "This is the last span");
  const title = `Merged ${clock(span[0])} to ${clock(after[1])}: ${codeOf(view.facet, span[2]).name}`;
  commit(title, spanEdit(span[0], after[1], span[2]));
}

/** Move the boundary between two neighbours. The one that grows is confirmed over the time that it gains. */
export function moveBoundary(left, right, time) {
  if (!left || !right) return toast("The lesson's own start and end cannot move");
  const [from, to] = [right[0], milliseconds(Math.max(left[0], Math.min(right[1], time)))];
  const label = (to > from ? left : right)[2];
  if (Math.abs(to - from) < SHORTEST_S / 2) return toast("Move the playhead to where the boundary belongs first");
  if (label === null) return toast("That neighbour was not measured. Give it a label first");
  commit(`Boundary moved from ${clock(from)} to ${clock(to)}`, spanEdit(Math.min(from, to), Math.max(from, to), label));
}

export const startHere = () => moveBoundary(selection().before, selection().span, view.playback.time);
export const endHere = () => moveBoundary(selection().span, selection().after, view.playback.time);

export function removeSeat() {
  const { span, before, after } = selection();
  const removed = !view.students.removed.has(view.seat);
  const title = `${titleOf(BEHAVIOUR)} ${removed ? "removed from every look" : "put back"}`;
  commit(title, { kind: "removal", ...anchor((span ?? before ?? after)[4]), removed });
}

export function addCode() {
  const [dialog, facet] = [byId("new-code"), view.facet];
  const input = dialog.querySelector("input");
  dialog.querySelector("span").textContent = `A code of your own for the ${facet}`;
  input.value = "";
  dialog.querySelector("form").onsubmit = () => {
    const label = input.value.trim().replace(/\s+/g, " ");
    const same = (text) => text.toLowerCase() === label.toLowerCase();
    if (store.corrections.codes[facet].some((code) => same(code.label) || same(code.name))) toast(`${label} exists`);
    else commit(`New code: ${label}`, { kind: "code", facet, label });
  };
  dialog.showModal();
}

/** `direction` is "undo" or "redo". Resolves with whether there was a step to take. */
export async function travel(direction) {
  await flush();
  if (store.failure) return toast("First decide what happens to the unsaved changes");
  const title = store.corrections[direction];
  if (title === null) return toast(`Nothing to ${direction}`);
  save(direction);
  toast(`${direction === "undo" ? "Undone" : "Redone"}: ${title}`);
  return true;
}
