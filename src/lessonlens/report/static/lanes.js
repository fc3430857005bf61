// The kinds of lane on a timeline. Each turns its data into rows, legend keys, and words for one moment.
// Rows are drawn once, with seconds as x and 0 to 1 as y; zooming only changes their viewBox.
// A step is [start, end] or [start, end, value]. Time that no step covers was not measured.
import { bisector, line, scaleLinear } from "d3";
import { signed } from "format";

const byStart = bisector(([start]) => start);

export function stepAt(steps, time) {
  const step = steps[byStart.right(steps, time) - 1];
  return step && time < step[1] ? step : undefined;
}

function blocks(svg, steps, colour, height = () => 1) {
  const outline = steps.map(([start, end, value]) => `M${start} 1V${1 - height(value)}H${end}V1Z`).join("");
  return svg.append("path").attr("d", outline).attr("fill", colour);
}

const CONFIRMED = { name: "Underlined: confirmed by a person", colour: "var(--confirmed)" };

function spans({ title, series, split, gaps, confirmed = [] }) {
  const strip = {
    title,
    style: "strip unmeasured",
    draw(svg) {
      for (const { steps, colour } of series) blocks(svg, steps, colour);
      blocks(svg, confirmed, "#fff", () => 0.2);
      blocks(svg, confirmed, CONFIRMED.colour, () => 0.14);
    },
  };
  // A row per label lets the lane be read without telling colours apart; the stroke keeps brief spans visible.
  const own = series.map(({ name, steps, colour }) => ({
    title: name,
    style: "detail",
    draw: (svg) => blocks(svg, steps, colour).attr("stroke", colour),
  }));
  return {
    rows: split ? [strip, ...own] : [strip],
    keys: [
      ...(split ? [] : series),
      ...(gaps ? [{ name: "Not measured" }] : []),
      ...(confirmed.length ? [CONFIRMED] : []),
    ],
    describe: (time) => series.find(({ steps }) => stepAt(steps, time))?.name,
  };
}

function bars({ title, steps, colour, top, unit }) {
  const height = (value) => Math.max(value / top, 0.05);
  const nonzero = steps.filter(([, , value]) => value > 0);
  function draw(svg) {
    blocks(svg, joined(steps), "var(--track)");
    blocks(svg, nonzero, colour, height);
  }
  function describe(time) {
    const step = stepAt(nonzero, time);
    return step && `${title} ${Math.max(1, Math.round(step[2]))}${unit}`;
  }
  return { rows: [{ title, hint: unit ? "" : `up to ${top}`, style: "bars unmeasured", draw }], keys: [], describe };
}

function curve({ title, steps, edge }) {
  const y = scaleLinear([-1, 1], [1, 0]);
  function draw(svg) {
    const measured = joined(steps);
    blocks(svg, measured, "var(--track)");
    blocks(svg, measured, "var(--band)", () => y(-edge));
    blocks(svg, measured, "var(--track)", () => y(edge));
    const points = steps.flatMap(([start, end, value], index) => [
      ...(steps[index - 1]?.[1] < start ? [null] : []),
      [start, y(value)],
      [end, y(value)],
    ]);
    svg.append("path").attr("class", "curve").attr("d", line().defined(Boolean)(points));
  }
  function describe(time) {
    const step = stepAt(steps, time);
    return step && `${title} ${signed(step[2])}`;
  }
  const marks = ["active, to +1", "neutral", "passive, to −1"];
  return { rows: [{ title, marks, style: "tall unmeasured", draw }], keys: [], describe };
}

/** Steps that touch, as one, so that no seams show between them. */
function joined(steps) {
  const runs = [];
  for (const [start, end] of steps) {
    if (runs.at(-1)?.[1] >= start) runs.at(-1)[1] = end;
    else runs.push([start, end]);
  }
  return runs;
}

export const buildLane = (lane) => ({ spans, bars, curve })[lane.kind](lane);
