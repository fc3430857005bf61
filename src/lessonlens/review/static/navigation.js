// Moving from span to span, lane to lane and seat to seat.
import { toast } from "dom";
import { rowsAt, seatOf, timeOf } from "people";
import { BEHAVIOUR, change, currentRow, selection, view } from "view";

const REPLAY_AFTER_S = 1; // further into a span than this, "previous" goes to its own start

export function goTo(span) {
  if (span) view.playback.seek(view.facet === BEHAVIOUR ? timeOf(span[4]) : span[0]);
}

export const next = () => goTo(selection().after);

export function previous() {
  const { span, before } = selection();
  const replay = view.facet !== BEHAVIOUR && view.playback.time - span[0] > REPLAY_AFTER_S;
  goTo(replay ? span : (before ?? span));
}

/** A student is judged at the moment of a look, so the playhead goes there. */
export function settle() {
  if (view.facet !== BEHAVIOUR || view.playback.playing) return;
  const { span, before, after } = selection();
  goTo(span ?? after ?? before);
}

export function chooseLane(facet) {
  const inSight = rowsAt(view.playback.time).map(seatOf);
  const keepsSeat = facet !== BEHAVIOUR || currentRow() !== undefined || !inSight.length;
  change({ facet, seat: keepsSeat ? view.seat : inSight[0] });
  settle();
}

export function stepLane(step, facets = Object.keys(view.lanes)) {
  chooseLane(facets.at((facets.indexOf(view.facet) + step) % facets.length));
}

export function chooseStudent(row) {
  view.playback.pause();
  change({ facet: BEHAVIOUR, seat: seatOf(row) });
  view.playback.seek(timeOf(row));
}

export function stepSeat(step) {
  const rows = rowsAt(view.playback.time).sort((a, b) => seatOf(a) - seatOf(b));
  if (!rows.length) return toast("No student is in view here");
  const index = view.facet === BEHAVIOUR ? rows.indexOf(currentRow()) + step : 0;
  chooseStudent(rows.at(index % rows.length));
}

export function nextGuess() {
  const later = ([start, , , state]) => state === "guess" && start > view.playback.time;
  const span = view.lanes[view.facet].find(later) ?? view.lanes[view.facet].find(([, , , state]) => state === "guess");
  span ? goTo(span) : toast("Everything in this lane is confirmed");
}
