// The page on which a person names, merges and rejects discovered categories, and removes stray examples.
import { get, post } from "api";
import { button, byId, element } from "dom";
import { counted } from "format";

const PAGE = 24;
let state = await get("state");
let chosen = Math.max(
  state.categories.findIndex((category) => category.isNew && !category.name && !category.rejected),
  0,
);
let queue = Promise.resolve();

const current = () => state.categories[chosen];
const size = (category) => category.members.length - category.removed.length;

/** Changes are sent one after another, so that the last answer is the newest state. */
function change(address, body) {
  report("Saving…");
  queue = queue.then(async () => {
    try {
      state = await post(address, body);
      if (body.category === chosen) byId("name").value = current().name ?? "";
      draw();
      report("Saved");
    } catch (error) {
      report(`Not saved. ${error.message}`, "failed");
    }
  });
}

function report(text, className = "") {
  Object.assign(byId("status"), { textContent: text, className });
}

function choose(index) {
  chosen = index;
  byId("name").value = current().name ?? "";
  report("");
  restartExamples();
  byId("name").focus();
}

function restartExamples() {
  byId("examples").replaceChildren();
  showMore();
}

function showMore() {
  const rows = byId("order").value === "typical" ? current().members : current().members.toReversed();
  const shown = byId("examples").childElementCount;
  byId("examples").append(...rows.slice(shown, shown + PAGE).map(example));
  byId("more").hidden = shown + PAGE >= rows.length;
  draw();
}

function example(row) {
  const picture = element("img", { src: `picture?row=${row}`, alt: "Its recording cannot be read" });
  const caption = element("small");
  const made = button(picture, () => change("remove", { row, removed: made.ariaPressed !== "true" }));
  get("caption", { row }).then(({ caption: text, label }) => {
    made.ariaLabel = `Remove ${text}`;
    made.title = caption.textContent = label ? `Known: ${label} · ${text}` : text;
  });
  made.append(caption);
  made.dataset.row = row;
  return made;
}

function entry(category, index) {
  const number = element("span", { className: "number" }, String(index + 1));
  number.style.borderColor = category.colour;
  const kind = category.rejected ? "rejected" : category.name ? "named" : category.isNew ? "to name" : "known";
  const made = button(number, () => choose(index));
  made.append(element("bdi", {}, category.title), element("small", {}, `${size(category)} · ${kind}`));
  made.ariaCurrent = String(index === chosen);
  return made;
}

function draw() {
  const category = current();
  byId("categories").replaceChildren(...state.categories.map(entry));
  byId("title").textContent = category.title;
  const twins = state.categories.flatMap((other, index) =>
    index !== chosen && other.title === category.title ? [index + 1] : [],
  );
  byId("facts").textContent = [
    `${counted(size(category), "example")} from ${counted(category.recordings, "recording")}.`,
    category.removed.length ? `${category.removed.length} removed.` : "",
    twins.length ? `Merged with category ${twins.join(" and ")}; save another name to part them.` : "",
    category.unconfirmed ? `${category.unconfirmed} came with a later run; save the name again to include them.` : "",
    category.rejected ? "Rejected: no model learns from this category." : "",
  ].join(" ");
  byId("suggestion").hidden = !category.suggestion || !category.isNew || Boolean(category.name);
  byId("suggestion").textContent = `Use “${category.suggestion}”`;
  byId("reject").textContent = category.rejected ? "Take back" : "Reject";
  byId("merge").replaceChildren(
    new Option("Merge into…", ""),
    ...state.categories.flatMap((other, index) =>
      other.title === category.title || other.rejected ? [] : [new Option(`${index + 1}: ${other.title}`, index)],
    ),
  );
  for (const one of byId("examples").children) {
    one.ariaPressed = String(category.removed.includes(Number(one.dataset.row)));
  }
  byId("next").textContent =
    state.classes < 2
      ? "Name at least two categories, and a model can be trained from this folder."
      : `Give this folder to “lessonlens train” to learn ${state.classes} behaviours from ${counted(state.examples, "example")}.`;
}

byId("naming").onsubmit = (event) => {
  event.preventDefault();
  change("name", { category: chosen, name: byId("name").value });
};
byId("suggestion").onclick = () => change("name", { category: chosen, name: current().suggestion });
byId("merge").onchange = (event) => change("merge", { category: chosen, into: Number(event.target.value) });
byId("reject").onclick = () => change("reject", { category: chosen, rejected: !current().rejected });
byId("order").onchange = restartExamples;
byId("more").onclick = showMore;
byId("folder").textContent = state.name;
byId("warnings").append(...state.warnings.map((warning) => element("li", {}, warning)));
byId("warnings").hidden = !state.warnings.length;
byId("chosen").hidden = false;
choose(chosen);
