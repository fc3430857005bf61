// Starts the report's charts and ties them to the player.
import { createPlayer } from "player";
import { createRoom } from "room";
import { createTimeline } from "timeline";

const byId = (id) => document.getElementById(id);
const { range, timelines = {}, recording, room } = JSON.parse(byId("charts").textContent);

const player = recording && createPlayer(byId("player"), recording, (time) => drawn.forEach((t) => t.setCursor(time)));

function watch(time) {
  // The player opens in whichever half of the window covers less of the chart in use.
  const { top, bottom } = document.activeElement.getBoundingClientRect();
  byId("player").classList.toggle("low", top < innerHeight - bottom);
  player.play(time);
}

const drawn = Object.entries(timelines)
  .filter(([, lanes]) => lanes.length)
  .map(([name, lanes]) => createTimeline(byId(`${name}-timeline`), { range, lanes, onPick: watch }));
if (room) createRoom(byId("room"), room, watch);
