// Plays a moment of the lesson from the recording on the user's disk, across the files of a joined lesson.
import { clock } from "format";

const CONVERT = "Convert a copy to MP4 (H.264), with HandBrake for example, and choose that.";

/** `parts` are the recording's files, each with its `start` and the `links` to try. `onTime` follows the playback. */
export function createPlayer(element, { parts, stills }, onTime) {
  const [media, picture, problem, picker, toggle, readout] = [
    "video, img",
    ".picture",
    ".problem",
    "input",
    ".toggle",
    ".readout",
  ].map((selector) => element.querySelector(selector));
  let part = null; // the one in `media`, loaded or on its way
  let untried = [];
  let ready = false;
  let wanted = 0;

  function play(time) {
    wanted = time;
    element.hidden = false;
    showTime(time);
    const target = parts.findLast(({ start }) => start <= time) ?? parts[0];
    if (target !== part || !problem.hidden) load(target);
    else if (ready) resume();
  }

  function load(target) {
    part = target;
    untried = part.chosen ? [part.chosen] : [...part.links];
    ready = false;
    problem.hidden = true;
    tryNextLink();
  }

  function tryNextLink() {
    if (untried.length) media.src = untried.shift();
    else if (part.chosen) explainFormat();
    // A page is not told whether a local file is missing or unreadable.
    else
      explain(`“${part.name}” has moved, or this browser cannot play its format. Choose the file to find out which.`);
  }

  function onLoaded() {
    if (media.videoWidth === 0) return explainFormat(); // only the sound could be decoded, as with H.265
    ready = true;
    picture.hidden = toggle.disabled = false;
    resume();
  }

  function resume() {
    if (stills || element.hidden) return;
    media.currentTime = wanted - part.start;
    media.play().catch(() => {}); // a refusal leaves the Play button, and a failure fires `error`
  }

  function explainFormat() {
    const wayOut = stills ? "Save a copy as JPEG and choose that." : CONVERT;
    explain(`This browser cannot play the format of “${part.name}”. The analysis is not affected. ${wayOut}`);
  }

  function explain(message) {
    media.pause?.();
    problem.querySelector("[role=alert]").textContent = message;
    picture.hidden = toggle.disabled = true;
    problem.hidden = false;
  }

  function onChosen() {
    const stem = (name) => name.normalize().replace(/\.[^.]*$/, "");
    for (const file of picker.files) {
      // A lone file of another name is taken to be a renamed or converted copy of the part that was asked for.
      const match = [part, ...parts].find(({ name }) => stem(name) === stem(file.name));
      const target = match ?? (picker.files.length === 1 ? part : null);
      if (target) target.chosen = URL.createObjectURL(file);
    }
    picker.value = "";
    load(part);
  }

  function showTime(time) {
    readout.textContent = clock(time);
    onTime(time);
  }

  function close() {
    media.pause?.();
    element.hidden = true;
  }

  media.addEventListener(stills ? "load" : "loadedmetadata", onLoaded);
  media.addEventListener("error", tryNextLink);
  media.addEventListener("timeupdate", () => ready && showTime(part.start + media.currentTime));
  media.addEventListener("play", () => (toggle.textContent = "Pause"));
  media.addEventListener("pause", () => (toggle.textContent = "Play"));
  media.addEventListener("ended", () => {
    const next = parts[parts.indexOf(part) + 1];
    if (next) play(next.start);
  });
  toggle.addEventListener("click", () => (media.paused ? media.play() : media.pause()));
  picker.addEventListener("change", onChosen);
  element.querySelector(".close").addEventListener("click", close);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  return { play };
}
