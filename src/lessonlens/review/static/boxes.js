// The boxes on the picture, and the close-up of whoever is chosen.
import { select } from "d3";
import { byId } from "dom";
import { chooseLane, chooseStudent } from "navigation";
import { rowsAt, seatOf, studentBox, teacherBox } from "people";
import { indexAt } from "spans";
import { store } from "store";
import { BEHAVIOUR, codeOf, currentRow, quizzing, view } from "view";

const MOST_NAMED = 12; // in a larger class, a seat's label shows on pointing at it
const CLOSE_UP_MARGIN = 1.35;
let drawn = {};

function place(node, [x1, y1, x2, y2], { colour, text, state, chosen }) {
  const percent = (fraction) => `${100 * fraction}%`;
  Object.assign(node.style, { left: percent(x1), top: percent(y1), width: percent(x2 - x1), height: percent(y2 - y1) });
  node.style.setProperty("--colour", quizzing() ? "#ffd84d" : colour);
  node.classList.toggle("chosen", chosen);
  node.classList.toggle("high", y1 < 0.05);
  node.classList.toggle("right", x2 > 0.7);
  node.dataset.state = quizzing() ? "asked" : state;
  node.firstChild.textContent = quizzing() || !text ? "" : `${state === "confirmed" ? "✓ " : ""}${text}`;
}

function drawTeacher() {
  const spans = view.lanes.action;
  const [, , label, state] = spans[indexAt(spans, view.playback.time)];
  const chosen = view.facet !== BEHAVIOUR;
  const box = teacherBox(view.playback.time);
  const node = byId("teacher-box");
  node.hidden = !box || (quizzing() ? !chosen : label === "absent");
  node.onclick = () => quizzing() || chooseLane("action");
  const { name, colour } = codeOf("action", label);
  if (box) place(node, box, { colour, text: chosen ? `Teacher · ${name}` : "", state, chosen });
}

function drawSeats() {
  const chosenRow = view.facet === BEHAVIOUR ? currentRow() : undefined;
  const rows = rowsAt(view.playback.time).filter((row) => !quizzing() || row === chosenRow);
  const now = { first: rows[0], chosenRow, mode: view.mode, students: view.students };
  if (Object.keys(now).every((key) => now[key] === drawn[key])) return;
  drawn = now;
  const area = (row) => ((box) => (box[2] - box[0]) * (box[3] - box[1]))(studentBox(row));
  select("#seat-boxes")
    .classed("crowded", rows.length > MOST_NAMED)
    .classed("quiet", view.facet !== BEHAVIOUR)
    .selectAll("div")
    .data(rows.sort((a, b) => area(b) - area(a))) // small boxes lie on top, so that each can be clicked
    .join((enter) =>
      enter
        .append("div")
        .attr("class", "box")
        .call((boxes) => boxes.append("span")),
    )
    .attr("data-seat", seatOf)
    .on("click", (_, row) => quizzing() || chooseStudent(row))
    .each(function (row) {
      const removed = view.students.removed.has(seatOf(row));
      const [label, state] = view.students.labelOf(row);
      const { name, colour } = codeOf(BEHAVIOUR, label);
      const text = `${seatOf(row)} · ${removed ? "removed" : name}`;
      place(this, studentBox(row), { colour, text, state: removed ? "removed" : state, chosen: row === chosenRow });
    });
}

export function drawBoxes() {
  drawTeacher();
  drawSeats();
}

export function drawCloseUp() {
  const [canvas, { picture, time }] = [byId("close-up"), view.playback];
  const row = currentRow();
  const box = view.facet !== BEHAVIOUR ? teacherBox(time) : row === undefined ? null : studentBox(row);
  const width = picture.videoWidth ?? picture.naturalWidth;
  const [height, context] = [width / store.guesses.aspect, canvas.getContext("2d")];
  if (picture.seeking) return; // the old picture is better than a flash of black
  context.fillRect(0, 0, canvas.width, canvas.height);
  if (!width || picture.hidden) return;
  const whole = !box || view.facet === "slides";
  const [x1, y1, x2, y2] = (whole ? [0, 0, 1, 1] : box).map((edge, index) => edge * (index % 2 ? height : width));
  const scale = canvas.width / (Math.max(x2 - x1, y2 - y1) * (whole ? 1 : CLOSE_UP_MARGIN));
  const [left, top] = [canvas.width / 2 - (scale * (x1 + x2)) / 2, canvas.height / 2 - (scale * (y1 + y2)) / 2];
  context.drawImage(picture, left, top, scale * width, scale * height);
  if (view.facet !== BEHAVIOUR || whole) return;
  Object.assign(context, { strokeStyle: "#ffd84d", lineWidth: 2 });
  context.strokeRect(left + scale * x1, top + scale * y1, scale * (x2 - x1), scale * (y2 - y1));
}
