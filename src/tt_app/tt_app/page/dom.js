// Users' text goes in through textContent only.
export const $ = (id) => document.getElementById(id);

export function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text, ...properties });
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
