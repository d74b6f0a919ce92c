// Shows the state that the scoreboard node sends, and sends back what is pressed.
import { CornerEditor } from "./corners.js";
import { correctCall, unsureCount } from "./correct.js";
import { $, closeDialogs, element, openDialog, setOptions, setText } from "./dom.js";
import { Link } from "./link.js";
import { seats, showMap, showScore } from "./score.js";
import { soundButton } from "./sound.js";
import { EmergencyStop } from "./stop.js";

const COMPLAINT_MS = 4000;
const FIRST_CONTACT_MS = 1500;
const NOT_CONNECTED = "not connected: what you see is old, and the buttons do nothing";
let state = { shots: {}, problems: [], bounces: [] };
let complaint = { text: "", at: 0 };

const link = new Link({
  onState(latest) {
    state = latest;
    if (state.score) showScore(state);
    showMap(state);
    showControls(state);
    showHealth();
  },
  onPicture(picture) {
    URL.revokeObjectURL($("camera").src);
    $("camera").src = URL.createObjectURL(picture);
  },
  onTick: showHealth,
});
const stop = new EmergencyStop(link);
const editor = new CornerEditor($("corners"));

function complain(text) {
  complaint = { text, at: Date.now() };
  showHealth();
}

async function send(command, fields) {
  complain(await link.send(command, fields));
}

function showHealth() {
  const dead = !link.live && !link.changingOver && performance.now() > FIRST_CONTACT_MS;
  const recent = Date.now() - complaint.at < COMPLAINT_MS ? complaint.text : "";
  const problems = dead ? [NOT_CONNECTED] : [...state.problems, recent].filter(Boolean);
  if ($("problems").textContent !== problems.join("")) {
    $("problems").replaceChildren(...problems.map((problem) => element("div", problem)));
  }
  document.body.classList.toggle("dead", dead);
  document.body.classList.toggle("unscored", !state.score);
  // The browser's own lists and pickers would cover the stop, and take the space bar.
  const throwing = Boolean(state.drill) && state.drill.phase !== "idle";
  for (const control of document.querySelectorAll(".screen :is(select, .picker)")) control.inert = throwing;
  $("controls").disabled = !link.live;
  stop.show(state);
}

function drillStatus(drill) {
  if (drill.phase === "idle") return drill.message;
  const progress = drill.count ? `${drill.shots} of ${drill.count}` : "learning the aim";
  if (drill.paused) return [`${progress}, paused`, drill.message].filter(Boolean).join(": ");
  return drill.phase === "aiming" ? "Learning the launcher's aim: let these balls go by" : progress;
}

function showControls({ drill, launcher, score }) {
  const match = score?.mode === "match";
  const unsure = unsureCount(state);
  $("match-controls").hidden = !match;
  $("correct").disabled = !(match ? score.call_ids : Object.keys(state.shots)).length;
  setText("correct", unsure ? `Correct (${unsure} unsure)` : "Correct");
  // With a launcher, starting a drill starts the game.
  $("new-game").hidden = !score || state.has_launcher;
  setText("new-game", match ? "New match" : "New game");
  $("drill-controls").hidden = !drill;
  if (!drill) {
    setOptions($("drills"), []); // the app's next session may have others
    return setText("status", "");
  }
  if (!$("drills").length) setOptions($("drills"), drill.drills.map((name, i) => [name, drill.titles[i]]));
  const idle = drill.phase === "idle";
  if (!idle) $("drills").value = drill.drill;
  $("drills").disabled = !idle;
  $("start").disabled = !idle || launcher?.state === "stopped";
  $("pause").disabled = $("stop").disabled = idle;
  setText("pause", drill.paused ? "Resume" : "Pause");
  setText("status", drillStatus(drill));
}

export function listenForKeys(frame) {
  stop.listenTo(frame);
  frame.addEventListener("keydown", ({ key }) => key === "Escape" && closeDialogs());
}

/** In a tab of its own a report would hide the stop. */
export function showReport(address) {
  $("report-page").contentWindow.location.replace(address);
  openDialog("report");
}

async function editTable() {
  const { table, score } = state;
  editor.nameEnds(score?.names[0] ?? "Player", score?.mode === "match" ? score.names[1] : "Launcher");
  const corners = table && !table.problem && [0, 2, 4, 6].map((first) => table.corners.slice(first, first + 2));
  const known = corners ? { size: table.size, corners, launcher_side: table.launcher_side } : null;
  if (await editor.open(`snapshot.jpg?${Date.now()}`, known)) openDialog("table-editor");
  else complain("there is no picture from the camera yet");
}

function newGame() {
  send("correct", { outcome: "new_game" });
}

$("start").onclick = () => send("start", { drill: $("drills").value });
// The second tap of a double one would land on Resume.
$("pause").onclick = ({ detail: taps }) => taps < 2 && send(state.drill.paused ? "resume" : "pause");
$("stop").onclick = () => send("stop");
$("release").onclick = () => send("release");
$("undo").onclick = () => send("correct", { outcome: "undo" });
for (const seat of [0, 1]) {
  $(`award${seat}`).onclick = () => send("correct", { outcome: `${seats(state.score)[seat]}` });
}
$("other-server").onclick = () => send("correct", { outcome: `server_${1 - state.score.server}` });
$("new-game").onclick = () => (state.score.over || !state.score.call_ids.length ? newGame() : openDialog("abandon"));
$("abandon").onclose = ({ target }) => target.returnValue && newGame();
$("correct").onclick = () => correctCall(state, (correction) => send("correct", correction));
$("edit-table").onclick = editTable;
$("table-editor").onclose = ({ target }) => {
  const { corners, launcher_side: side } = editor.table;
  if (target.returnValue) send("set_table", { corners: corners.flat(), launcher_side: side });
};
$("show-report").onclick = () => showReport("report");
$("report-page").onload = ({ target }) => listenForKeys(target.contentWindow);
listenForKeys(window);
soundButton($("sound"));
