// The page's copy of the lesson, and the changes on their way to disk. A change stays in `unsaved` until the server
// has it on disk or the person discards it.
import { get, post } from "api";

const POLL_MS = 1000;
const JOB_POLL_MS = 150;

export const store = {
  guesses: null,
  corrections: null,
  status: null, // of the footage, the jobs and the folder's files
  unsaved: [], // steps, "undo" or "redo"
  failure: null, // why the first of them was not saved
  offline: null, // why the last poll failed
};

const events = new EventTarget();
const emit = (name) => events.dispatchEvent(new Event(name));
/** "lesson" fires when what is drawn changes, and "status" when anything else does. */
export const on = (name, listener) => events.addEventListener(name, listener);

// One exchange at a time, so that an old answer never replaces a newer one.
let turn = Promise.resolve();
function inTurn(exchange) {
  const result = turn.then(exchange);
  turn = result.catch(() => {});
  return result;
}

async function accept({ corrections, ...status }, loaded = store.guesses) {
  const guesses = !corrections || corrections.guesses === loaded?.id ? loaded : await get("guesses");
  Object.assign(store, { status, guesses, corrections: corrections ?? store.corrections, offline: null });
  return Boolean(corrections);
}

export const refresh = () =>
  inTurn(async () => {
    try {
      if (await accept(await get("state", { known: store.status.version }))) emit("lesson");
    } catch (error) {
      store.offline = error;
    }
    emit("status");
  });

export async function open() {
  await accept(...(await Promise.all([get("state"), get("guesses")])));
  const poll = () => setTimeout(() => refresh().then(poll), POLL_MS);
  poll();
  addEventListener("focus", refresh);
  addEventListener("beforeunload", (event) => store.unsaved.length && event.preventDefault());
}

/** Resolves once every change so far has been saved, or has failed. */
export const flush = () =>
  inTurn(async () => {
    while (store.unsaved.length && !store.failure) {
      try {
        await accept(await post("change", { revision: store.corrections.revision, step: store.unsaved[0] }));
        store.unsaved.shift();
      } catch (error) {
        store.failure = error;
        refresh();
      }
      emit("lesson");
      emit("status");
    }
  });

export function save(step) {
  store.unsaved.push(step);
  emit("lesson");
  emit("status");
  flush();
}

export async function retry() {
  await refresh();
  store.failure = null;
  await flush();
}

export function discard() {
  Object.assign(store, { unsaved: [], failure: null });
  emit("lesson");
  emit("status");
}

export const unsavedEdits = (kind) =>
  store.unsaved.flatMap((step) => step.edits ?? []).filter((edit) => edit.kind === kind);

/** Start long work on the server, and resolve with its result. */
export async function runJob(name, options = {}) {
  await flush();
  await post(`start?${new URLSearchParams({ name, ...options })}`);
  for (;;) {
    const job = await get("job", { name });
    await refresh();
    if (job.error) throw new Error(job.error);
    if (!job.running) return job.result;
    await new Promise((resolve) => setTimeout(resolve, JOB_POLL_MS));
  }
}
