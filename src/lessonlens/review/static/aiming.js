// Pointing at the right teacher, with a click or with the arrow keys.
import { pointer } from "d3";
import { byId, toast } from "dom";
import { commit } from "editing";
import { clock } from "format";
import { view } from "view";

const STEP = 0.02;
const MOVES = { ArrowLeft: [-STEP, 0], ArrowRight: [STEP, 0], ArrowUp: [0, -STEP], ArrowDown: [0, STEP] };
let point = null;

function aimAt(position) {
  point = position?.map((fraction) => Math.max(0, Math.min(1, fraction)));
  byId("aim").hidden = !point;
  if (point) Object.assign(byId("aim").firstChild.style, { left: `${100 * point[0]}%`, top: `${100 * point[1]}%` });
}

function choose() {
  const hint = { time_s: view.playback.time, x: point[0], y: point[1] };
  aimAt(null);
  commit(`Pointed at the teacher at ${clock(hint.time_s)}`, { kind: "teacher", hint });
}

export function startAiming() {
  const aim = byId("aim");
  aim.onpointermove = aim.onclick = (event) => {
    const [x, y] = pointer(event, aim);
    aimAt([x / aim.clientWidth, y / aim.clientHeight]);
    if (event.type === "click") choose();
  };
  view.playback.pause();
  aimAt([0.5, 0.4]);
  toast("Click the teacher's head or chest, or use the arrow keys and Enter. Esc cancels");
}

/** Returns whether the key was taken. */
export function aimWithKey(key) {
  if (!point) return false;
  if (key in MOVES) aimAt(point.map((fraction, axis) => fraction + MOVES[key][axis]));
  else if (key === "Enter") choose();
  else aimAt(null);
  return true;
}
