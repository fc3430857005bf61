// Ties the commands to the keyboard, to buttons and to the list of keys.
import { aimWithKey } from "aiming";
import { COMMANDS, GROUPS, tools } from "commands";
import { button, byId, element } from "dom";
import { giveLabel, LABEL_KEYS } from "panel";
import { store } from "store";
import { BEHAVIOUR, view } from "view";

const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

function keyCap(key) {
  const parts = key.split(/\+(?=.)/).map((part) => KEY_NAMES[part] ?? part[0].toUpperCase() + part.slice(1));
  return element("kbd", {}, parts.join(" ").replace("Backspace", "⌫"));
}

/** Shift is named only where it has not already changed the key. Some keyboards need AltGr for brackets. */
function keyOf(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = (event.ctrlKey && !event.altKey) || event.metaKey;
  return `${control ? "Ctrl+" : ""}${event.shiftKey && /^([a-z]|\w{2,})$/.test(key) ? "Shift+" : ""}${key}`;
}

function actionFor(event) {
  const digit = event.code.match(/^Digit(\d)$/)?.[1];
  const stretch = event.shiftKey && view.facet === BEHAVIOUR && view.mode === "correct";
  const command = Object.values(COMMANDS).find(({ keys, when }) => keys.includes(keyOf(event)) && when());
  if (command && !(stretch && digit)) return event.altKey && /^\w/.test(event.key) ? null : command.run;
  if (event.ctrlKey || event.metaKey || event.altKey || view.mode === "learn") return null;
  const code = store.corrections.codes[view.facet][LABEL_KEYS.indexOf(digit ?? event.key.toLowerCase())];
  return code && (() => giveLabel(code.label, { stretch }));
}

function onKey(event) {
  const pressesControl = ["Enter", " "].includes(event.key) && event.target.matches("button, a");
  if (document.querySelector("dialog[open]") || pressesControl) return;
  const action = aimWithKey(event.key) ? () => {} : actionFor(event);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation(); // the timeline has keys of its own
  // A key that is held down may move on and on, but must not confirm or answer what nobody has seen.
  if (!event.repeat || (event.key.startsWith("Arrow") && view.mode === "correct")) action();
}

function commandButton(name) {
  const { title, help, keys, run } = COMMANDS[name];
  const made = button(element("span", {}, title), () => run());
  made.append(keyCap(keys[0]));
  made.dataset.command = name;
  return Object.assign(made, { title: help });
}

function keyList([title, commands]) {
  const row = (key, text) => element("li", {}, text, keyCap(key));
  const labels = [row("1 2 3 …", "Give that label"), row("Shift+1 2 3 …", "…to a seat's whole stretch")];
  const rows = Object.values(commands).map(({ keys, help }) => row(keys[0], help));
  return element(
    "div",
    {},
    element("h3", {}, title),
    element("ul", {}, ...(title === "Correct" ? labels : []), ...rows),
  );
}

export function listenToKeys() {
  addEventListener("keydown", onKey, { capture: true });
  // A clicked button must not take the focus, or Enter and Space would press it again.
  addEventListener("mousedown", (event) => event.target.closest("button, a") && event.preventDefault());
  for (const holder of document.querySelectorAll("[data-commands]")) {
    holder.replaceChildren(...holder.dataset.commands.split(" ").map(commandButton));
  }
  byId("key-list").replaceChildren(...Object.entries(GROUPS).map(keyList));
}

export function drawButtons() {
  byId("tools").replaceChildren(...tools().map(commandButton));
  byId("palette").append(commandButton("addCode"));
  for (const mode of byId("modes").children) mode.ariaPressed = mode.dataset.command === view.mode;
  for (const name of ["undo", "redo"]) {
    const title = store.corrections[name];
    Object.assign(document.querySelector(`[data-command=${name}]`), { title: title ?? "", disabled: title === null });
  }
}
