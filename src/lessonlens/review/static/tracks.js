// The report's timeline, with what editing needs on top: captions, the chosen span and its handles, and an overview.
import { lab, pointer, scaleLinear, select } from "d3";
import { byId } from "dom";
import { moveBoundary } from "editing";
import { buildLane } from "lanes";
import { chooseLane, settle } from "navigation";
import { currentItem } from "quiz";
import { store } from "store";
import { createTimeline } from "timeline";
import { BEHAVIOUR, change, codeOf, selection, titleOf, view } from "view";

const FIRST_VIEW_S = 300;
const CAPTION_PIXELS = 44;
const DIVIDER_PIXELS = 5;

const highlighted = () => (view.mode === "ask" && currentItem()?.span) || selection().span;

function pale(colour) {
  const { l, a, b } = lab(colour);
  return lab(100 - 0.42 * (100 - l), 0.5 * a, 0.5 * b).formatHex();
}

function laneData(facet) {
  const series = new Map();
  const confirmed = [];
  for (const [start, end, label, state] of view.lanes[facet].filter((span) => span[2] !== null)) {
    const key = `${state} ${label}`;
    if (!series.has(key)) {
      const { name, colour } = codeOf(facet, label);
      series.set(key, { name, colour: state === "guess" ? pale(colour) : colour, steps: [] });
    }
    series.get(key).steps.push([start, end]);
    if (state === "confirmed") confirmed.push([start, end]);
  }
  return { kind: "spans", title: titleOf(facet), series: [...series.values()], confirmed };
}

export function createTracks() {
  const { range } = store.guesses;
  const root = select("#timeline");
  let inView = range;
  let chosenSpan = null;
  let timeline = null;

  function stretch(nodes, of = inView) {
    const percent = scaleLinear(of, [0, 100]).clamp(true);
    nodes.style("left", ([start]) => `${percent(start)}%`).style("right", ([, end]) => `${100 - percent(end)}%`);
  }

  const visible = (spans, pixels) => {
    const least = (pixels * (inView[1] - inView[0])) / byId("marks").clientWidth;
    return spans.filter(([start, end]) => Math.min(end, inView[1]) - Math.max(start, inView[0]) > least);
  };

  function drawLaneMarks(facet) {
    const wide = new Set(visible(view.lanes[facet], CAPTION_PIXELS));
    const changed = view.changes.find((changes) => changes.facet === facet);
    const changedRows = new Set(changed?.rows);
    const marks = changed?.spans ?? view.lanes[facet].filter((span) => changedRows.has(span[4]));
    select(this)
      .selectAll(".caption")
      .data(visible(view.lanes[facet], DIVIDER_PIXELS))
      .join("span")
      .attr("class", ([, , label, state]) => {
        const dark = state !== "guess" && lab(codeOf(facet, label).colour).l < 60;
        return `caption ${state} ${dark ? "on-dark" : ""}`;
      })
      .text((span) => (wide.has(span) ? `${span[3] === "confirmed" ? "✓ " : ""}${codeOf(facet, span[2]).name}` : ""))
      .call(stretch);
    select(this).selectAll(".changed").data(visible(marks, 0)).join("i").attr("class", "changed").call(stretch);
  }

  function drawMarks() {
    select("#marks")
      .selectAll(".lane")
      .data(Object.keys(view.lanes))
      .join("div")
      .attr("class", "lane")
      .attr("data-facet", String)
      .on("click", (_, facet) => change({ facet }))
      .each(drawLaneMarks);
    select("#in-view").datum(inView).call(stretch, range);
    drawSelection();
  }

  function drawSelection() {
    chosenSpan = highlighted();
    root.selectAll("#chosen").remove();
    if (!chosenSpan || !visible([chosenSpan], 0).length) return;
    const chosen = root.select(`.lane[data-facet=${view.facet}]`).append("div").attr("id", "chosen");
    chosen.datum(chosenSpan).call(stretch);
    if (view.mode === "ask" || view.facet === BEHAVIOUR || !visible([chosenSpan], 3 * DIVIDER_PIXELS).length) return;
    const { before, span, after } = selection();
    chosen
      .selectAll("b")
      .data(
        [
          [before, span],
          [span, after],
        ].filter(([left, right]) => left && right && right[0] > inView[0] && right[0] < inView[1]),
      )
      .join("b")
      .attr("class", ([left]) => (left === span ? "end" : "start"))
      .attr("title", "Drag to move this boundary")
      .on("mousedown touchstart click", (event) => event.stopPropagation()) // or the timeline would pan
      .on("pointerdown", (event, pair) => drag(event, pair, chosen));
  }

  /** The picture follows the handle, so that the boundary can be put where the action changes. */
  function drag({ target, pointerId }, [left, right], chosen) {
    const [span, edge] = [chosenSpan, left === chosenSpan ? 1 : 0];
    let time = right[0];
    view.playback.pause();
    chosen.classed("dragged", true);
    target.setPointerCapture(pointerId);
    target.onpointermove = (event) => {
      time = Math.max(left[0], Math.min(right[1], timeline.timeAt(event)));
      chosen.datum(span.with(edge, time)).call(stretch);
      view.playback.seek(time);
    };
    target.onlostpointercapture = () => {
      if (time !== right[0]) moveBoundary(left, right, time);
      drawSelection();
    };
  }

  function drawLanes() {
    const lanes = Object.keys(view.lanes).map(laneData);
    timeline.setLanes(lanes);
    root
      .selectAll(".row")
      .data(Object.keys(view.lanes))
      .classed("removed", (facet) => facet === BEHAVIOUR && view.students.removed.has(view.seat))
      .classed("chosen", (facet) => facet === view.facet)
      .on("click", (_, facet) => chooseLane(facet));
    const overview = select("#overview svg").attr("viewBox", `${range[0]} 0 ${range[1] - range[0]} 1`);
    overview.selectChildren().remove();
    buildLane(lanes[Object.keys(view.lanes).indexOf(view.facet)]).rows[0].draw(overview);
    drawMarks();
  }

  function drawTime(played) {
    played ? timeline.follow(view.playback.time) : timeline.moveTo(view.playback.time);
    if (highlighted() !== chosenSpan && root.select(".dragged").empty()) drawSelection();
  }

  function onPick(time) {
    view.playback.seek(time);
    settle();
  }

  function onView(shown) {
    inView = shown;
    drawMarks();
  }

  timeline = createTimeline(root.node(), { range, lanes: [], onPick, onView });
  if (range[1] - range[0] > 2 * FIRST_VIEW_S) timeline.show(range[0], FIRST_VIEW_S);
  byId("overview").onpointerdown = byId("overview").onpointermove = (event) => {
    const { currentTarget: overview, buttons } = event;
    if (buttons === 1) onPick(scaleLinear([0, overview.clientWidth], range)(pointer(event, overview)[0]));
  };
  return { drawLanes, drawTime, zoomBy: timeline.zoomBy };
}
