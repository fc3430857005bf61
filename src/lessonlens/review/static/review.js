// Starts the page of a lesson, and redraws it when the lesson or the playhead changes.
import { drawBoxes, drawCloseUp } from "boxes";
import { byId } from "dom";
import { clock, counted, percent } from "format";
import { drawButtons, listenToKeys } from "keyboard";
import { forgetStaleChanges } from "learning";
import { drawNotices } from "notices";
import { drawPanel, drawSubject } from "panel";
import { createPlayback } from "playback";
import { on, open, store } from "store";
import { createTracks } from "tracks";
import { quizzing, readLanes, view } from "view";

await open().catch((error) => {
  byId("name").textContent = error.message;
  throw error;
});
const { name, aspect, range } = store.guesses;
const PLACE = "lessonlens-playhead"; // kept over a reload

function drawTime(played = true) {
  const { time, playing, speed } = view.playback;
  const playLabel = quizzing() ? "Replay" : playing ? "Pause" : "Play";
  byId("clock").textContent = `${clock(time)} / ${clock(range[1])}`;
  document.querySelector("[data-command=play] span").textContent = playLabel;
  document.querySelector("[data-command=speed] span").textContent = `${speed}×`;
  tracks.drawTime(played);
  drawBoxes();
  drawSubject();
}

function drawProgress() {
  const { confirmed_s, confirmed_looks } = store.corrections.review;
  const looks = store.guesses.students ? ` and ${counted(confirmed_looks, "student look")}` : "";
  byId("progress").textContent =
    `Confirmed: ${percent(confirmed_s.action / (range[1] - range[0]))} of the action${looks}`;
}

function redraw() {
  document.body.dataset.mode = view.mode;
  forgetStaleChanges();
  readLanes();
  tracks.drawLanes();
  drawPanel();
  drawButtons();
  drawProgress();
  drawTime();
  drawCloseUp();
}

byId("name").textContent = name;
document.title = `${name} · review`;
byId("screen").style.setProperty("--aspect", aspect);
view.playback = createPlayback(byId("screen"), { onTime: drawTime, onPicture: drawCloseUp });
readLanes();
const tracks = createTracks();
Object.assign(view, { redraw, zoomBy: tracks.zoomBy });
listenToKeys();
on("lesson", redraw);
on("status", drawNotices);
redraw();
drawNotices();
view.playback.start();
view.playback.seek(Number(sessionStorage.getItem(PLACE)));
addEventListener("pagehide", () => sessionStorage.setItem(PLACE, view.playback.time));
