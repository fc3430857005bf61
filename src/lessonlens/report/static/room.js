// The room's heatmap: a dot per seat, at the moment that the slider picks.
import { greatest, lab, maxIndex, median, min, scaleLinear, select } from "d3";
import { clock, signed } from "format";

const WIDTH = 1000;
// Purple to orange stays distinct for colour-blind readers, and does not read as bad to good.
const heat = scaleLinear([-1, -0.3, 0, 0.3, 1], ["#542788", "#b2abd2", "#f0eeea", "#fdc980", "#b35806"]);
const inkOn = (colour) => (lab(colour).l < 56 ? "#fff" : "#14181c");

/** `onPick` gets the moment on show when the user asks to watch it. */
export function createRoom(element, { aspect, views, behaviours, frames }, onPick) {
  const root = select(element);
  const svg = root.select("svg").attr("viewBox", `0 0 ${WIDTH} ${WIDTH / aspect}`);
  const slider = root.select("[type=range]").attr("max", frames.length - 1);
  const frame = () => frames[slider.property("value")];

  function seatsOf({ marks }) {
    return marks.map(([seat, x, y, width, behaviour, index]) => {
      return { seat, x, y: y / aspect, width, behaviour: behaviours[behaviour], index: index / 100 };
    });
  }

  // One size for a whole view, so that the front row does not seem to count for more and dots do not pulse.
  function radiusIn(view) {
    const seats = seatsOf(greatest(frames, (frame) => (frame.view === view ? frame.marks.length : 0)));
    const gap = (a) => min(seats, (b) => (a === b ? undefined : Math.hypot(a.x - b.x, a.y - b.y))) ?? WIDTH;
    return Math.max(8, Math.min(26, 0.5 * median(seats, gap), 0.75 * median(seats, ({ width }) => width)));
  }

  function render() {
    const { first, last, view } = frame();
    const [seats, radius] = [seatsOf(frame()), radiusIn(view)];
    const byIndex = element.querySelector("[name=colour]:checked")?.value === "index";
    const fill = (seat) => (byIndex ? heat(seat.index) : seat.behaviour.colour);
    const dots = svg
      .selectAll("g")
      .data(seats, ({ seat }) => seat)
      .join((enter) => enter.append("g").call((g) => ["title", "circle", "text"].forEach((tag) => g.append(tag))))
      .attr("transform", ({ x, y }) => `translate(${x} ${y})`);
    dots.select("circle").attr("r", radius).attr("fill", fill);
    dots
      .select("text")
      .attr("font-size", 0.9 * radius)
      .attr("fill", (seat) => inkOn(fill(seat)))
      .text(({ behaviour }) => behaviour.code);
    dots
      .select("title")
      .text(({ seat, behaviour, index }) => `Seat ${seat}: ${behaviour.name}${byIndex ? `, ${signed(index)}` : ""}`);

    const when = last > first ? `${clock(first)} to ${clock(last)}` : clock(first);
    const facts = [frames.length > 1 && when, `${seats.length} seen`, views > 1 && `view ${view} of ${views}`];
    const caption = facts.filter(Boolean).join(" · ");
    root.select(".readout").text(caption);
    slider.attr("aria-valuetext", caption);
    root.select(".ramp").property("hidden", !byIndex);
    renderLegend(seats, byIndex);
  }

  function renderLegend(seats, byIndex) {
    const keys = root
      .select(".legend")
      .selectAll("li")
      .data(behaviours)
      .join((enter) => enter.append("li").call((li) => ["i", "span", "b"].forEach((tag) => li.append(tag))));
    const fill = ({ colour }) => (byIndex ? heat(0) : colour);
    keys
      .select("i")
      .attr("class", "code")
      .style("background", fill)
      .style("color", (behaviour) => inkOn(fill(behaviour)))
      .text(({ code }) => code);
    keys.select("span").text(({ name }) => name);
    keys.select("b").text((behaviour) => seats.filter((seat) => seat.behaviour === behaviour).length);
  }

  const stops = heat.domain().map((value) => `${heat(value)} ${50 * (value + 1)}%`);
  root.select(".ramp i").style("background", `linear-gradient(to right, ${stops})`);
  slider.property(
    "value",
    maxIndex(frames, ({ marks }) => marks.length),
  );
  root.selectAll("input").on("input", render);
  root.select(".watch").on("click", () => onPick(frame().first));
  render();
}
