// The set-up screen: a session's table, names, date and kind of play.
import { CornerEditor } from "../corners.js";
import { $, setText } from "../dom.js";
import { poll } from "./activity.js";
import { Problem, get, post } from "./api.js";
import { listLibrary } from "./known.js";

const form = $("setup");
const fields = form.elements;
const editor = new CornerEditor($("setup-table"));
let [id, view] = [null, {}];

function showFields() {
  const mode = fields.mode.value;
  for (const label of form.querySelectorAll("label.field:has([name])")) {
    const { name } = label.control;
    const applies = (label.dataset.mode ?? mode) === mode && (view.details || ["mode", "player"].includes(name));
    label.hidden = label.control.disabled = !applies;
  }
  const named = (field, usual) => fields[field].value.trim() || usual;
  editor.nameEnds(named("player", "Player"), mode === "match" ? named("opponent", "Opponent") : "Launcher");
}

const frameAt = (timeS) => `api/sessions/${id}/frame.jpg?at_s=${timeS}`;

export async function show(session) {
  form.hidden = true;
  id = session;
  view = await get(`sessions/${id}`);
  setText("setup-title", `Set-up of ${view.title}`);
  setText("setup-inferred", view.inferred ?? "");
  form.reset();
  for (const [name, value] of Object.entries(view.details ?? {})) fields[name].value = value ?? "";
  fields.mode.options[0].hidden = Boolean(view.details);
  Object.assign($("setup-time"), { max: view.video.reels.at(-1)?.end_s ?? 0, value: view.table_s ?? 0 });
  $("setup-time").parentElement.hidden = !view.video.reels.length;
  await editor.open(view.video.reels.length && frameAt(view.table_s ?? 0), view.table);
  showFields();
  form.hidden = false;
  await listLibrary();
}

/** Only what was changed, so that a guess that nobody touched stays a guess. */
function changedDetails() {
  const changed = Object.entries(view.details).filter(([name, was]) => name !== "mode" && !fields[name].disabled && fields[name].value !== `${was ?? ""}`);
  return Object.fromEntries(changed.map(([name]) => {
    const { value } = fields[name];
    if (name === "drill") return [name, value];
    return [name, value === "" ? null : ["best_of", "first_server"].includes(name) ? +value : value];
  }));
}

form.oninput = showFields;
$("setup-time").onchange = ({ target }) => editor.showPicture(frameAt(target.value));
form.onsubmit = async (event) => {
  event.preventDefault();
  const table = await editor.changes();
  if (table.problem) throw new Problem(table.problem);
  const mode = fields.mode.value === (view.details?.mode ?? "") ? null : fields.mode.value;
  if (view.details) await post(`sessions/${id}/details`, changedDetails());
  if (!view.details || mode || table.corners || table.launcher_side) {
    await post(`sessions/${id}/analyse`, { ...table, mode, player: view.details ? null : fields.player.value.trim() || null });
    await poll();
  }
  location.hash = `/review/${id}`;
};
