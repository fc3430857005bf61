// Whether the work is saved, and anything else that the person must know: failures, long work, a moved recording.
import { button, byId, element } from "dom";
import { counted, percent } from "format";
import { discard, retry, runJob, store } from "store";

let shown = "";
const start = (name) => () => runJob(name).catch(() => {}); // the job's error becomes a notice

function unsavedNotice() {
  const { failure, unsaved } = store;
  const titles = unsaved.map((step) => step.title ?? step).join("; ");
  const again = failure.conflict ? "Apply mine too" : "Try again";
  return {
    text: `Not saved: ${titles}. ${failure.message}`,
    alarm: true,
    actions: { [again]: retry, Discard: discard },
  };
}

function jobNotice([name, { title, running, progress, error }]) {
  if (running && name === "copy") return { text: `${title}. Until then you see single pictures.`, progress };
  if (running)
    return (name === "follow" || (name === "features" && progress !== null)) && { text: `${title}.`, progress };
  const shownElsewhere = !["copy", "follow"].includes(name) || (name === "follow" && store.corrections.hintsFollowed);
  return error && !shownElsewhere && { text: error, alarm: true, actions: { "Try again": start(name) } };
}

function notices() {
  const { failure, offline, corrections, status } = store;
  const { footage, files, jobs, folder } = status;
  const { unplaced } = corrections.review;
  return [
    failure && unsavedNotice(),
    offline &&
      !failure && {
        text: `${offline.message}${offline.offline ? " What was saved is safe. Run this again to go on:" : ""}`,
        command: offline.offline && `lessonlens review ${folder}`,
        alarm: true,
      },
    files.error && { text: `Your corrections are saved, but the tables and the report are behind. ${files.error}` },
    footage.missing && {
      text: `The recording is no longer at ${footage.missing}. Close lessonlens and give it the new path:`,
      command: `lessonlens review ${folder} --recording NEW_PATH`,
    },
    ...Object.entries(jobs).map(jobNotice),
    !corrections.hintsFollowed &&
      !jobs.follow?.running && {
        text: "A change of teacher takes effect when the recording is analysed again. Your corrections stay.",
        actions: { "Analyse again (Shift G)": start("follow") },
      },
    corrections.relearningLapsed && { text: "This analysis has not learned from your corrections yet. Press L." },
    unplaced && { text: `${counted(unplaced, "correction")} of seats: kept, but this analysis found nobody there.` },
  ].filter(Boolean);
}

export const followTeacher = () => store.corrections.hintsFollowed || start("follow")();

function drawNotice({ text, command, alarm, progress, actions = {} }) {
  return element(
    "div",
    { className: alarm ? "notice alarm" : "notice", role: alarm ? "alert" : null },
    element("p", {}, text, command && element("code", {}, command)),
    progress !== undefined && element("progress", { value: progress ?? 0 }),
    progress !== undefined && percent(progress ?? 0),
    ...Object.entries(actions).map(([name, act]) => button(name, act)),
  );
}

export function drawNotices() {
  const state = store.failure ? "Not saved" : store.unsaved.length ? "Saving…" : "Saved";
  byId("saved").textContent = byId("saved").dataset.state = state;
  const current = notices();
  if (JSON.stringify(current) === shown) return; // a button must not be replaced while it is being pressed
  shown = JSON.stringify(current);
  byId("notices").replaceChildren(...current.map(drawNotice));
}
