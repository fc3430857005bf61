// A zoomable timeline of lanes, for the mouse, touch and the keyboard.
import { pointer, scaleLinear, scaleUtc, select, zoom, zoomIdentity } from "d3";
import { clock } from "format";
import { buildLane } from "lanes";

const NARROWEST_VIEW_S = 5;
const PIXELS_PER_TICK = 120;

/**
 * Fill `element` with lanes over `range` (seconds).
 * `onPick` gets the moment that the user chooses, and `onView` the range in view whenever that changes.
 */
export function createTimeline(element, { range, lanes: laneData, onPick, onView }) {
  const root = select(element);
  const plot = root.select(".plot");
  const axis = root.select(".lanes").append("div").attr("class", "axis");
  let lanes = laneData.map(buildLane);
  let tracks = drawLanes(root, lanes);
  const [start, end] = range;
  const width = () => plot.node().clientWidth || 1;
  const whole = () => scaleLinear(range, [0, width()]);
  const within = (time) => Math.max(start, Math.min(end - 0.01, time));
  const deepest = Math.max(1, (end - start) / NARROWEST_VIEW_S);
  let view = range;
  let cursor = null;
  let pointing = false; // the readout follows the pointer while there is one, and otherwise the cursor

  const zoomed = () => view[1] - view[0] < (end - start) * 0.999;
  const zooming = zoom()
    .scaleExtent([1, deepest])
    .clickDistance(4)
    // D3 takes Ctrl for a trackpad's pinch and amplifies it, which makes one notch of a mouse wheel a leap.
    .wheelDelta(({ deltaY }) => Math.max(-0.5, Math.min(0.5, -0.02 * deltaY)))
    // The wheel and one finger keep scrolling the page, until there is something to pan.
    .filter((event) =>
      event.type === "wheel" ? event.ctrlKey || event.metaKey : zoomed() || event.touches?.length > 1,
    )
    .on("zoom", ({ transform }) => {
      view = transform.rescaleX(whole()).domain();
      render();
      onView?.(view);
    });

  function render() {
    const percent = scaleLinear(view, [0, 100]);
    tracks.attr("viewBox", `${view[0]} 0 ${view[1] - view[0]} 1`);
    axis
      .selectAll("span")
      .data(ticks(view, width() / PIXELS_PER_TICK))
      .join("span")
      .style("left", (time) => `${percent(time)}%`)
      // Labels at either end lean inwards, so that they stay on the page.
      .attr("class", (time) => (percent(time) < 4 ? "first" : percent(time) > 96 ? "last" : null))
      .text(clock);
    plot
      .select(".cursor")
      .property("hidden", cursor === null || cursor < view[0] || cursor > view[1])
      .style("left", `${percent(cursor ?? start)}%`);
    root.classed("zoomed", zoomed());
  }

  function show(centre, length) {
    length = Math.max((end - start) / deepest, Math.min(end - start, length));
    const from = Math.max(start, Math.min(end - length, centre - length / 2));
    plot.call(zooming.transform, zoomIdentity.scale((end - start) / length).translate(-whole()(from), 0));
  }

  function zoomBy(factor) {
    const onCursor = cursor !== null && cursor >= view[0] && cursor <= view[1];
    show(onCursor ? cursor : (view[0] + view[1]) / 2, (view[1] - view[0]) / factor);
  }

  const words = (time) => [clock(time), ...lanes.map((lane) => lane.describe(time)).filter(Boolean)].join(" · ");
  const timeAt = (event) => within(scaleLinear([0, width()], view)(pointer(event, plot.node())[0]));

  function setCursor(time) {
    cursor = within(time);
    plot.attr("aria-valuenow", cursor.toFixed(1)).attr("aria-valuetext", words(cursor));
    if (!pointing) root.select(".readout").text(words(cursor));
    render();
  }

  function moveTo(time) {
    setCursor(time);
    root.select(".readout").text(words(cursor));
    if (cursor < view[0] || cursor > view[1]) show(cursor, view[1] - view[0]);
  }

  /** Move the cursor with a playing video, and turn the page with it unless the user has looked elsewhere. */
  function follow(time) {
    const wasInView = cursor >= view[0] && cursor <= view[1];
    const length = view[1] - view[0];
    setCursor(time);
    if (wasInView && cursor > view[1]) show(cursor + 0.4 * length, length);
  }

  function setLanes(data) {
    lanes = data.map(buildLane);
    tracks = drawLanes(root, lanes);
    cursor === null ? render() : setCursor(cursor);
  }

  function onKey(event) {
    const [now, step] = [cursor ?? view[0], (view[1] - view[0]) / 50];
    const action = {
      ArrowLeft: () => moveTo(now - step),
      ArrowRight: () => moveTo(now + step),
      Home: () => moveTo(start),
      End: () => moveTo(end),
      "+": () => zoomBy(2),
      "=": () => zoomBy(2),
      "-": () => zoomBy(0.5),
      Enter: () => onPick(now),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  plot
    .attr("aria-valuemin", start)
    .attr("aria-valuemax", end)
    .attr("aria-valuenow", start)
    .call(zooming)
    .on("dblclick.zoom", null)
    .on("keydown", onKey)
    .on("pointerenter pointerleave", ({ type }) => (pointing = type === "pointerenter"))
    .on("pointermove", (event) => root.select(".readout").text(words(timeAt(event))))
    .on("click", (event) => {
      moveTo(timeAt(event));
      onPick(cursor);
    });
  root.selectAll("[data-zoom]").on("click", (event) => zoomBy(Number(event.currentTarget.dataset.zoom)));

  // The zoom counts in pixels, so it is set again whenever their number changes.
  function fit() {
    zooming.translateExtent([
      [0, -Infinity],
      [width(), Infinity],
    ]);
    show((view[0] + view[1]) / 2, view[1] - view[0]);
  }
  fit();
  new ResizeObserver(fit).observe(plot.node());
  return { setCursor, moveTo, follow, setLanes, show, zoomBy, timeAt };
}

function drawLanes(root, lanes) {
  const container = root.select(".lanes");
  root.selectAll(".row, .legend").remove();
  for (const { title, hint, marks = [], style, draw } of lanes.flatMap((lane) => lane.rows)) {
    const row = container.insert("div", ".axis").attr("class", "row");
    const name = row.append("div").attr("class", "name").attr("title", title).text(title);
    if (hint) name.append("small").text(hint);
    const track = row.append("div").attr("class", `track ${style}`);
    track.append("svg").attr("preserveAspectRatio", "none").attr("aria-hidden", true).call(draw);
    for (const mark of marks) track.append("small").text(mark);
  }
  for (const { rows, keys } of lanes.filter((lane) => lane.keys.length)) {
    const legend = root.select(".legends").append("ul").attr("class", "legend").attr("aria-label", rows[0].title);
    legend.append("li").append("b").text(rows[0].title);
    for (const { name, colour } of keys) {
      const key = legend.append("li");
      key.append("i").classed("unmeasured", !colour).style("background", colour);
      key.append("span").text(name);
    }
  }
  return container.selectAll("svg");
}

/** Round moments in whole seconds, minutes or hours. */
function ticks(view, count) {
  const dates = scaleUtc(
    view.map((seconds) => seconds * 1000),
    [0, 1],
  ).ticks(Math.max(2, count));
  return dates.map((date) => date / 1000).filter(Number.isInteger);
}
