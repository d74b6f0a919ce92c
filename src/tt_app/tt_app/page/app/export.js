// The export screen: videos of a session's play, and its files.
import { $, element, setText } from "../dom.js";
import { poll, showActivityOf } from "./activity.js";
import { get, post, remove } from "./api.js";
import { starred } from "./calls.js";
import { ask } from "./notice.js";
import { megabytes } from "./words.js";

const fields = $("export").elements;
let id;

function row({ name, bytes }) {
  const path = `sessions/${id}/exports/${encodeURIComponent(name)}`;
  const item = element("div", "", { className: "item" });
  const onclick = async () => await ask(`Delete ${name}?`, "Delete") && remove(path).then(refresh);
  item.append(
    element("a", `${name} (${megabytes(bytes)})`, { className: "button words", href: `api/${path}`, download: name }),
    element("button", "Delete", { ariaLabel: `Delete ${name}`, onclick }),
  );
  return item;
}

export async function refresh() {
  const { title, mode, exports } = await get(`sessions/${id}/exports`);
  setText("export-title", `Export from ${title}`);
  setText("best-words", mode === "match" ? "The longest rallies" : "The fastest valid shots");
  $("exports").replaceChildren(...exports.map(row));
}

export function show(session) {
  id = session;
  showActivityOf(id);
  setText("chosen-words", starred.size ? `The ${starred.size} with a ★` : "Those that you give a ★ in the session");
  fields.which[2].disabled = !starred.size;
  fields.which.value = starred.size ? "chosen" : "all";
  // As downloads, or the browser would take the click for leaving the page.
  Object.assign($("get-shots"), { href: `api/sessions/${id}/shots.csv`, download: "shots.csv" });
  Object.assign($("get-session"), { href: `api/sessions/${id}/session.json`, download: "session.json" });
  return refresh();
}

$("export").onsubmit = async (event) => {
  event.preventDefault();
  const { which, count, separate, overlay } = fields;
  await post(`sessions/${id}/export`, { which: which.value, count: +count.value, ids: [...starred], separate: separate.checked, overlay: overlay.checked });
  await poll();
};
