// The live screen: choosing what to play with, and then the scoreboard, with replays and a change of player.
import { $, openDialog, setOptions, setText } from "../dom.js";
import { activity, onLive, poll } from "./activity.js";
import { Problem, get, post, remove } from "./api.js";
import { slowButton } from "./film.js";
import { listLibrary } from "./known.js";
import { ask } from "./notice.js";
import { editor, watch } from "./preview.js";

const REMEMBERED = ["camera", "mode", "player", "opponent", "launcher", "port", "drill"]; // not the stream: it may hold a password
const WAITING = { starting: "Starting…", stopping: "Saving the session…" };
const form = $("live-choices");
const fields = form.elements;
let offer = null;

const camera = () => (fields.camera.value === "stream" ? fields.stream.value.trim() : fields.camera.value);

function showFields() {
  const [simulated, match] = [fields.camera.value === "sim", fields.mode.value === "match"];
  const worked = !simulated && !match && fields.launcher.value !== "none";
  const cabled = worked && offer.cabled.includes(fields.launcher.value);
  const applies = { stream: fields.camera.value === "stream", opponent: match, launcher: !simulated && !match, port: cabled, drill: worked || (simulated && !match) };
  for (const [name, wanted] of Object.entries(applies)) fields[name].parentElement.hidden = fields[name].disabled = !wanted;
  editor.nameEnds(fields.player.value.trim() || "Player", match ? fields.opponent.value.trim() || "Opponent" : "Launcher");
  watch(simulated || form.hidden ? "" : camera());
}

function showPhase({ phase, error }) {
  document.body.dataset.live = phase;
  const note = offer?.problem ?? WAITING[phase] ?? error;
  $("live-note").hidden = !note;
  setText("live-note", note ?? "");
  const hidden = !offer || Boolean(offer.problem) || phase !== "idle" || $("live-screen").hidden;
  if (hidden === form.hidden) return;
  form.hidden = hidden;
  showFields();
}

/** Asked again when a launcher is chosen, since it may just have been plugged in. */
async function listEquipment() {
  offer = await get("live");
  const { choices } = offer;
  if (offer.problem) return;
  choices.camera.stream = "A network camera or a phone's stream";
  choices.port = { "": Object.keys(choices.port).length ? "Choose it" : "None is plugged in", ...choices.port };
  for (const [name, options] of Object.entries(choices)) setOptions(fields[name], Object.entries(options));
}

export async function show() {
  await listEquipment();
  for (const [name, value] of Object.entries(JSON.parse(localStorage.live ?? "{}"))) {
    if (!offer.choices[name] || value in offer.choices[name]) fields[name].value = value;
  }
  showPhase(activity.live);
  await listLibrary();
}

export function hide() {
  form.hidden = true;
  watch("");
}

onLive(showPhase);
form.onchange = ({ target }) => (target === fields.launcher ? listEquipment().then(showFields) : showFields());
form.onsubmit = async (event) => {
  event.preventDefault();
  const table = $("preview").hidden || !editor.touched ? {} : await editor.changes();
  if (table.problem) throw new Problem(table.problem);
  const chosen = (names) => Object.fromEntries(names.map((name) => [name, fields[name].value]));
  localStorage.live = JSON.stringify(chosen(REMEMBERED));
  await post("live", { ...chosen(REMEMBERED.filter((name) => !fields[name].disabled)), camera: camera(), ...table });
  await poll();
};

$("end-live").onclick = async () => {
  const { session } = activity.live;
  if (!await ask("End this session? It is saved in the library.", "End")) return;
  await remove("live");
  await poll();
  location.hash = `/review/${session}`;
};

$("switch-player").onclick = () => {
  const { player, opponent } = $("next-players").elements;
  [player.value, opponent.value] = ["", ""];
  opponent.parentElement.hidden = activity.live.mode !== "match";
  $("switching").onclose = ({ target }) => target.returnValue && post("live/players", { player: player.value, opponent: opponent.value });
  openDialog("switching");
};

$("replay").onclick = async () => {
  const { session } = activity.live;
  const { name } = await get(`sessions/${session}/replay`);
  $("replay-video").src = `api/sessions/${session}/video/${name}`;
  openDialog("replaying");
};
$("replaying").onclose = () => $("replay-video").pause();
slowButton($("replay-slow"), $("replay-video"));
