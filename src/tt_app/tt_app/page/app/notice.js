// Telling the user something, and asking before what is hard to undo.
import { $, openDialog } from "../dom.js";
import { Problem } from "./api.js";

/** It stays until it is closed, or the screen changes. `action` is a button's words and what it does. */
export function tell(text, [words, act] = []) {
  $("notice").hidden = false;
  $("notice-text").textContent = text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()); // but not a file's name
  Object.assign($("notice-action"), { hidden: !words, textContent: words, onclick: () => { clearNotice(); act(); } });
}

export function clearNotice() {
  $("notice").hidden = true;
}

export function ask(question, yes) {
  $("question-text").textContent = question;
  $("question-yes").textContent = yes;
  openDialog("question");
  return new Promise((resolve) => { $("question").onclose = ({ target }) => resolve(target.returnValue === "yes"); });
}

$("notice-close").onclick = clearNotice;
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Problem)) return;
  event.preventDefault();
  tell(event.reason.message);
});
