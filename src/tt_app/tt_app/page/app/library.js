// The library: adding videos, and the sessions by date.
import { $, element, setOptions, setText } from "../dom.js";
import { activity, poll, showActivityOf } from "./activity.js";
import { post, remove } from "./api.js";
import { listLibrary } from "./known.js";
import { ask } from "./notice.js";
import { pickWith, upload } from "./uploads.js";
import { clock, counted, day, dotted } from "./words.js";

const CARDS_AT_ONCE = 24;
let library = { sessions: [], players: [], deleted: [], unread: 0 };
let most = CARDS_AT_ONCE;

function linesOf(session) {
  if (session.problem) return [session.title, "This session cannot be read"];
  const waiting = activity.jobs.some((job) => job.session === session.id && !job.error);
  if (!session.players) return [session.title, waiting ? "Being analysed" : "Not analysed"];
  return [
    session.players.join(" against "),
    dotted(session.valid !== null && `${session.valid} of ${session.calls} valid`, `${session.score.join("–")} in ${session.score_unit}`),
    dotted(session.started?.slice(11, 16), clock(session.duration_s), session.source),
  ];
}

function card(session) {
  const link = element("a", "", { className: "card", href: `#/review/${session.id}` });
  const [name, ...lines] = linesOf(session);
  const words = element("div", "", { className: "words" });
  words.append(element("b", name), ...lines.map((line) => element("span", line)));
  const mark = session.unfinished ? "unfinished" : session.unsure && `${session.unsure} to check`;
  if (mark) words.append(element("span", mark, { className: "mark unsure" }));
  link.append(element("img", "", { alt: "", loading: "lazy", src: `api/sessions/${session.id}/picture.jpg` }), words);
  return link;
}

function showCards() {
  const [player, sought] = [$("library-player").value, $("library-search").value.trim().toLowerCase()];
  const found = library.sessions.filter((session) => (!player || session.players?.includes(player))
    && dotted(session.title, session.source, session.started, ...session.players ?? []).toLowerCase().includes(sought));
  let heading;
  $("cards").replaceChildren(...found.slice(0, most).flatMap((session) => {
    const before = heading;
    heading = session.players ? day(session.started) : "Not scored";
    return heading === before ? [card(session)] : [element("h2", heading), card(session)];
  }));
  $("more-cards").hidden = found.length <= most;
  $("library-filters").hidden = !library.sessions.length;
  const empty = "Nothing here yet. Add a video of a drill or a match, filmed from the side with the whole table in view.";
  const reading = library.unread && `reading ${library.unread} more`;
  setText("library-status", library.sessions.length ? dotted(counted(found.length, "session"), reading) : empty);
}

function deletedRow({ id, title }) {
  const row = element("div", "", { className: "item" });
  row.append(element("span", title, { className: "words" }), element("button", "Restore", { onclick: () => post(`deleted/${id}`).then(refresh) }));
  return row;
}

export async function refresh() {
  library = await listLibrary();
  const order = (session) => (session.players ? session.started ?? "0" : "9");
  library.sessions.sort((a, b) => (order(a) === order(b) ? b.changed - a.changed : order(a) < order(b) ? 1 : -1));
  setOptions($("library-player"), [["", "Everyone"], ...library.players.map((name) => [name, name])]);
  $("deleted").hidden = !library.deleted.length;
  $("deleted-items").replaceChildren(...library.deleted.map(deletedRow));
  setText("library-folder", `Kept in ${library.folder}`);
  showCards();
  if (library.unread && !$("library-screen").hidden) await refresh();
}

export function show() {
  showActivityOf(null);
  return refresh();
}

function add(files) {
  const player = $("added-player").value;
  return upload(files, (uploads) => post("sessions", { uploads, player }).then(poll), { mustBeNew: true });
}

pickWith($("add-videos"), $("picked-videos"), add);
// Anywhere on the page: a file dropped beside a target would make the browser leave the app, and its stop.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  if (!event.dataTransfer.files.length) return;
  location.hash = "/library";
  return add([...event.dataTransfer.files]);
});
$("library-player").onchange = $("library-search").oninput = () => {
  most = CARDS_AT_ONCE;
  showCards();
};
$("more-cards").onclick = () => {
  most += CARDS_AT_ONCE;
  showCards();
  $("cards").querySelectorAll(".card")[most - CARDS_AT_ONCE].focus();
};
$("empty-deleted").onclick = async () => {
  const question = `Delete ${counted(library.deleted.length, "session")} for good, with the app's copies of their videos? This cannot be undone.`;
  if (await ask(question, "Delete for good")) await remove("deleted").then(refresh);
};
