// Users' text goes in through textContent only.
export const $ = (id) => document.getElementById(id);

export function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text, ...properties });
}

export function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** From pairs of a value and its words. The choice stays, if it is still on offer. */
export function setOptions(select, options) {
  const chosen = select.value;
  select.replaceChildren(...options.map(([value, words]) => new Option(words, value, false, value === chosen)));
}

export function isTyping({ target }) {
  return target.matches?.("input:not([type=radio], [type=checkbox], [type=range], [type=file])");
}

/** Leaves unchanged text alone, or a screen reader would repeat it. */
export function setText(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close("");
}

/** Never modal: that would make the emergency stop dead. */
export function openDialog(id) {
  closeDialogs();
  $(id).returnValue = "";
  $(id).show();
}
