// What the app is busy with: uploads, jobs and the live session. Every `.activity` box lists it.
import { element } from "../dom.js";
import { get, post, remove } from "./api.js";
import { cancelUpload, sending } from "./uploads.js";

const POLL_MS = 700;
const DOING = { analyse: "Analysing", playable: "Making a copy that any browser plays", export: "Making the video" };
const listeners = { change: [], live: [] };
export let activity = { jobs: [], uploads: [], live: { phase: "idle" } };
let [session, rowsShown] = [null, ""];

/** When the library may hold something new. */
export const onChange = (listener) => listeners.change.push(listener);
export const onLive = (listener) => listeners.live.push(listener);

/** Lists only this session's jobs; with none, everything. */
export function showActivityOf(id) {
  session = id;
  show();
}

function jobRow({ number, title, kind, error, running, share, needs_table: needsTable, session: id }) {
  const cancel = () => remove(`jobs/${number}`);
  if (!error) return { title, text: running ? DOING[kind] : "Waiting", share: running ? share ?? 0 : null, actions: { Cancel: cancel } };
  const again = needsTable ? { "Mark the table": () => { location.hash = `/setup/${id}`; } } : { "Try again": () => post(`jobs/${number}`) };
  return { title, text: error, failed: true, actions: { ...again, Dismiss: cancel } };
}

function uploadRow({ id, name, share }) {
  if (sending.has(id)) return { title: name, text: "Copying", share, actions: { Cancel: () => cancelUpload(id) } };
  const text = `${Math.floor(share * 100)}% has arrived. If its page was closed, add the same file again to carry on.`;
  return { title: name, text, failed: true, actions: { Discard: () => remove(`uploads/${id}`) } };
}

function rowElement({ title, text, share, failed, actions }) {
  const row = element("div", "", { className: failed ? "item note" : "item" });
  const words = element("div", "", { className: "words" });
  words.append(element("b", title), element("span", text));
  if (share != null) words.append(element("progress", "", { ariaLabel: text }));
  row.append(words, ...Object.entries(actions).map(([name, act]) => element("button", name, { onclick: async () => { await act(); await poll(); } })));
  return row;
}

/** Progress alone leaves the rows as they are, or their buttons would lose the focus. */
function show() {
  const jobs = activity.jobs.filter((job) => !session || job.session === session);
  const rows = [...activity.uploads.filter(({ id }) => !session || sending.has(id)).map(uploadRow), ...jobs.map(jobRow)];
  const box = document.querySelector(".screen:not([hidden]) .activity");
  if (!box) return;
  const text = JSON.stringify([box.closest(".screen").id, jobs.map((job) => job.number), rows.map((row) => row.title + row.text)]);
  if (text !== rowsShown) box.replaceChildren(...rows.map(rowElement));
  rowsShown = text;
  rows.forEach(({ share }, index) => share && (box.children[index].querySelector("progress").value = share));
}

export async function poll() {
  const before = activity;
  activity = await get("activity");
  show();
  const outline = ({ jobs, finished, live }) => JSON.stringify([jobs.map((job) => [job.number, job.error]), finished, live.phase]);
  if (before.finished !== undefined && outline(before) !== outline(activity)) listeners.change.forEach((listener) => listener());
  listeners.live.forEach((listener) => listener(activity.live));
}

(async function keepPolling() {
  await poll().catch(() => {}); // the bar at the top says when the app is gone
  setTimeout(keepPolling, POLL_MS);
})();
