// The review screen: watching a session's calls, and putting them right.
import { showReport } from "../board.js";
import { $, element, isTyping, setText } from "../dom.js";
import { activity, poll, showActivityOf } from "./activity.js";
import { get, post, remove } from "./api.js";
import { listed, resetCalls, select, showCalls, whenPicked } from "./calls.js";
import * as film from "./film.js";
import { ask, tell } from "./notice.js";
import { pickWith, upload } from "./uploads.js";
import { clock, day, dotted } from "./words.js";

const KEYS = {
  c: "confirm", x: "remove-call", delete: "remove-call", a: "add-call", n: "next-call", p: "previous-call",
  k: "play", s: "slow", ",": "frame-back", ".": "frame-on",
};
let [id, view, selected, adding] = [null, {}, null, false];
let turns = Promise.resolve();

const current = () => view.calls?.find((call) => call.id === selected);

function pick(call) {
  [selected, adding] = [call.id, false];
  film.playSpan(call.start_s, call.end_s);
  select(selected);
  showJudging();
  $("watching").scrollIntoView({ block: "nearest" }); // on a phone, the list is below it
}

function move(by) {
  const index = listed.findIndex((call) => call.id === selected);
  const next = listed[index < 0 ? 0 : index + by];
  if (next) pick(next);
}

function showJudging() {
  const call = current();
  const isCall = call?.id > 0 && !adding;
  const words = call && dotted([call.title, call.words].filter(Boolean).join(": "), ...call.marks, ...call.details);
  setText("judged", adding ? `What happened at ${clock(film.timeS())}?` : words ?? "Pick a call to watch it.");
  $("judging").disabled = view.in_play;
  $("confirm").disabled = $("remove-call").disabled = !isCall || call.verdict === "removed";
  $("add-call").ariaPressed = adding;
  for (const button of $("judge-verdicts").children) {
    button.disabled = !(call || adding);
    button.ariaPressed = isCall && button.value === call.verdict;
  }
}

function showResults() {
  setText("review-score", dotted(view.score, day(view.details.started)));
  $("review-notes").replaceChildren(...[view.inferred && `${view.inferred} If not, change it in Set-up.`, ...view.notes].map((note) => element("p", note)));
  showCalls(view);
  showJudging();
}

/** After any correction that is being saved, so that quick presses have the effect of slow ones. */
function inTurn(act) {
  const done = turns.then(act);
  turns = done.catch(() => {});
  return done.then(() => {}); // a promise of its own, so that a failure reaches the notice
}

async function save(verdictOf) {
  const [call, session] = [current(), id];
  const missed = adding || call?.id < 0;
  if (!(call || missed)) return;
  const next = listed[listed.indexOf(call) + 1];
  const subject = missed ? { time_s: adding ? film.timeS() : call.played_s } : { id: call.id };
  const results = await post(`sessions/${session}/calls`, { ...subject, verdict: verdictOf(call) });
  if (session !== id || $("review-screen").hidden) return;
  [selected, adding] = [results.judged, false];
  Object.assign(view, results);
  showResults();
  // Checking the unsure calls, or confirming one after another, takes one key each.
  const goesOn = !missed && next && (call.unsure ? next.unsure : verdictOf(call) === call.verdict);
  if (goesOn) pick(view.calls.find((one) => one.id === next.id) ?? current());
}

const judge = (verdictOf) => inTurn(() => save(verdictOf));

function showProblem() {
  const busy = activity.jobs.some((job) => job.session === id && job.kind === "analyse");
  const lost = view.calls && view.video.can_be_found;
  const unscored = !view.calls && !busy && (view.problem ? `This session cannot be read: ${view.problem}` : "This video has not been analysed.");
  const inPlay = view.in_play && "This session is still being played: correct it on its scoreboard.";
  const text = inPlay || unscored || (view.calls && view.video.problem) || (view.unfinished && !busy && "The analysis was broken off.");
  $("review-problem").hidden = !text;
  setText("review-problem-text", text || "");
  $("find-video").hidden = !lost;
  $("analyse-now").hidden = !((unscored || view.unfinished) && view.video.reels.length);
}

export async function refresh() {
  const asked = id;
  const latest = await get(`sessions/${id}`);
  if (asked !== id || $("review-screen").hidden) return;
  const arrived = !view.calls && latest.calls;
  view = latest;
  const { details, calls, verdicts, video } = view;
  setText("review-title", details ? [details.player, ...details.mode === "match" ? [details.opponent] : []].join(" against ") : view.title);
  $("review").hidden = $("to-export").hidden = $("review-report").hidden = !calls;
  showProblem();
  if (!calls) return setText("review-score", "");
  $("judge-verdicts").replaceChildren(...verdicts.map(([value, words], index) => {
    const button = element("button", words, { value, onclick: () => judge(() => value) });
    button.prepend(element("kbd", index + 1));
    return button;
  }));
  film.load(id, video, calls.at(-1)?.end_s ?? 1);
  showResults();
  if (arrived && listed[0]?.unsure) pick(listed[0]);
  const copying = activity.jobs.some((job) => job.session === id && job.kind === "playable");
  if (arrived && video.needs_copy && !copying) await post(`sessions/${id}/playable`);
}

export function show(session) {
  if (session !== id) {
    resetCalls();
    selected = null;
  }
  [id, view, adding] = [session, {}, false];
  $("review").hidden = $("review-problem").hidden = true;
  for (const text of ["review-title", "review-score"]) setText(text, "");
  $("to-setup").href = `#/setup/${id}`;
  $("to-export").href = `#/export/${id}`;
  showActivityOf(id);
  return refresh();
}

export const hide = film.unload;

whenPicked((call) => inTurn(() => pick(call)));
$("confirm").onclick = () => judge((call) => call.verdict);
$("remove-call").onclick = () => judge(() => "removed");
$("add-call").onclick = () => inTurn(() => {
  adding = !adding;
  film.pause();
  showJudging();
});
$("next-call").onclick = () => inTurn(() => move(1));
$("previous-call").onclick = () => inTurn(() => move(-1));
$("review-report").onclick = () => showReport(`api/sessions/${id}/report`);
$("analyse-now").onclick = () => post(`sessions/${id}/analyse`).then(poll);
pickWith($("find-video"), $("found-video"), (files) => upload(files, async (uploads) => {
  await post(`sessions/${id}/video`, { uploads });
  await show(id);
}));
$("delete-session").onclick = async () => {
  if (!await ask(`Delete the session of ${$("review-title").textContent}? It can be restored from the library.`, "Delete")) return;
  const { deleted } = await remove(`sessions/${id}`);
  const undo = () => post(`deleted/${deleted}`).then(() => dispatchEvent(new HashChangeEvent("hashchange")));
  addEventListener("hashchange", () => tell("The session was deleted.", ["Undo", undo]), { once: true });
  location.hash = "/library";
};
addEventListener("keydown", (event) => {
  const elsewhere = $("review-screen").hidden || $("review").hidden || document.querySelector("dialog[open]");
  if (elsewhere || isTyping(event) || event.target.matches("select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.repeat && !",.".includes(key)) return;
  if (key === "r" && current()) pick(current());
  (Object.hasOwn(KEYS, key) ? $(KEYS[key]) : $("judge-verdicts").children[key - 1])?.click();
});
