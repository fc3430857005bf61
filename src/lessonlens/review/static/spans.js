// The teacher's lanes as the page shows them: guesses, under what is confirmed, under what is still being saved.
// A span is [start, end, label, state], where state is "guess", "confirmed" or "unsaved".
import { bisector } from "d3";
import { store, unsavedEdits } from "store";

const byStart = bisector(([start]) => start);

export const indexAt = (spans, time) => Math.max(0, byStart.right(spans, time + 1e-4) - 1);

export function spansOf(facet) {
  const guesses = store.guesses.spans[facet];
  const unsaved = unsavedEdits("span").filter((edit) => edit.facet === facet);
  const confirmed = store.corrections.spans[facet];
  const splits = new Set(store.corrections.splits[facet]);
  for (const split of unsavedEdits("split")) if (split.facet === facet) splits.add(split.time_s);

  function labelAt(time) {
    const edit = unsaved.findLast(({ start_s, end_s }) => start_s <= time && time < end_s);
    if (edit?.label) return [edit.label, "unsaved"];
    const [start, end, label] = confirmed[indexAt(confirmed, time)] ?? [];
    return !edit && start <= time && time < end ? [label, "confirmed"] : [guesses[indexAt(guesses, time)][2], "guess"];
  }

  const [first, last] = [guesses[0][0], guesses.at(-1)[1]];
  const everyEdge = [...guesses, ...confirmed].flatMap((span) => span.slice(0, 2));
  for (const edit of unsaved) everyEdge.push(edit.start_s, edit.end_s);
  const edges = Float64Array.from(new Set([...everyEdge, ...splits].filter((t) => t >= first && t <= last))).sort();
  const spans = [];
  for (let index = 1; index < edges.length; index++) {
    const [start, end] = [edges[index - 1], edges[index]];
    const [label, state] = labelAt((start + end) / 2);
    const before = spans.at(-1);
    if (before?.[2] === label && before[3] === state && !splits.has(start)) before[1] = end;
    else spans.push([start, end, label, state]);
  }
  return spans;
}
