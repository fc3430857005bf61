// The playhead. It follows the video where there is one, and otherwise a clock, while single pictures are fetched.
import { on, runJob, store } from "store";

const SPEEDS = [1, 2, 4, 0.5];

/** `onTime` is told of every move, and whether playing made it; `onPicture` that a new picture is on show. */
export function createPlayback(screen, { onTime, onPicture }) {
  const [video, still] = [screen.querySelector("video"), screen.querySelector("img")];
  const playback = { time: store.guesses.range[0], playing: false, speed: 1, picture: still };
  let source = null;
  let offset = 0; // a copy starts where the analysed part does
  let stopAt = Infinity;
  let lastTick = 0;
  let frame = 0;
  let stillTime = null;
  const hasVideo = () => playback.picture === video;

  function showStill() {
    const wanted = Math.min(playback.time, store.guesses.kind === "photo" ? 0 : Infinity).toFixed(3);
    if (hasVideo() || store.status.footage.state === "missing" || !still.complete || wanted === stillTime) return;
    stillTime = wanted;
    still.src = `still?time=${wanted}`;
  }
  still.onload = still.onerror = ({ type }) => {
    still.hidden = hasVideo() || type === "error";
    onPicture();
    showStill();
  };
  video.onseeked = video.onloadeddata = onPicture;
  // This browser cannot play the recording after all. A failure of the copy shows among the notices.
  video.onerror = () => {
    useVideo(false);
    if (store.status.footage.state === "original") runJob("copy").catch(() => {});
  };
  video.onended = () => playback.pause();

  function useVideo(wanted) {
    playback.picture = wanted ? video : still;
    [video.hidden, still.hidden, stillTime] = [!wanted, true, null];
    playback.seek(playback.time);
    if (playback.playing) playback.play(stopAt);
  }

  function useFootage() {
    const { state, id } = store.status.footage;
    if (source === `${state}-${id}`) return;
    source = `${state}-${id}`;
    const playable = state === "original" || state === "copy";
    offset = state === "copy" ? store.guesses.range[0] : 0;
    if (playable) video.src = `video?${source}`;
    else video.pause();
    useVideo(playable);
  }

  function tick() {
    const now = performance.now();
    const time = hasVideo() ? video.currentTime + offset : playback.time + (playback.speed * (now - lastTick)) / 1000;
    const end = Math.min(stopAt, store.guesses.range[1]);
    lastTick = now;
    if (time >= end) {
      playback.pause();
      playback.seek(end);
      return;
    }
    playback.time = time;
    frame = requestAnimationFrame(tick);
    hasVideo() ? onPicture() : showStill();
    onTime(true);
  }

  playback.seek = (time) => {
    const [start, end] = store.guesses.range;
    playback.time = Math.max(start, Math.min(end - 0.001, time));
    if (hasVideo()) video.currentTime = playback.time - offset;
    showStill();
    onTime(false);
  };

  playback.play = (until = Infinity) => {
    const [start, end] = store.guesses.range;
    if (playback.time > end - 0.05) playback.seek(start);
    [playback.playing, stopAt, lastTick] = [true, until, performance.now()];
    video.playbackRate = playback.speed;
    if (hasVideo()) video.play().catch(() => {}); // rejected whenever a pause comes first
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(tick);
  };

  playback.pause = () => {
    cancelAnimationFrame(frame);
    video.pause();
    // The video has run on since the last frame was drawn.
    if (playback.playing && hasVideo()) playback.time = Math.min(video.currentTime + offset, store.guesses.range[1]);
    playback.playing = false;
    onTime(true);
  };

  playback.changeSpeed = () => {
    playback.speed = video.playbackRate = SPEEDS[(SPEEDS.indexOf(playback.speed) + 1) % SPEEDS.length];
    onTime(true);
  };

  playback.start = () => {
    useFootage();
    on("status", useFootage);
  };
  return playback;
}
