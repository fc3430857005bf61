export const byId = (id) => document.getElementById(id);

/** A new element. Children that are strings become text, so no label is ever read as HTML. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (text, onclick, className = "") =>
  element("button", { type: "button", className, onclick }, text);

export function swatch(colour) {
  const made = element("i", { className: "swatch" });
  made.style.background = colour;
  return made;
}

let fading;

/** Say what just happened, for a moment. */
export function toast(text) {
  byId("toast").textContent = text;
  byId("toast").classList.add("shown");
  clearTimeout(fading);
  fading = setTimeout(() => byId("toast").classList.remove("shown"), 1500 + 40 * text.length);
}
