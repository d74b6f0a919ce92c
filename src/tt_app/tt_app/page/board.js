// Shows the state that the scoreboard node sends, and sends back what is pressed.
import { editCorners } from "./corners.js";
import { correctCall, unsureCount } from "./correct.js";
import { $, closeDialogs, element, openDialog, setText } from "./dom.js";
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

function complain(text) {
  complaint = { text, at: Date.now() };
  showHealth();
}

async function send(command, fields) {
  complain(await link.send(command, fields));
}

function showHealth() {
  const dead = !link.live && performance.now() > FIRST_CONTACT_MS;
  const recent = Date.now() - complaint.at < COMPLAINT_MS ? complaint.text : "";
  const problems = dead ? [NOT_CONNECTED] : [...state.problems, recent].filter(Boolean);
  if ($("problems").textContent !== problems.join("")) {
    $("problems").replaceChildren(...problems.map((problem) => element("div", problem)));
  }
  document.body.classList.toggle("dead", dead);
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
  if (!drill) return;
  if (!$("drills").length) $("drills").append(...drill.drills.map((name, i) => new Option(drill.titles[i], name)));
  const idle = drill.phase === "idle";
  if (!idle) $("drills").value = drill.drill;
  $("drills").disabled = !idle;
  $("start").disabled = !idle || launcher?.state === "stopped";
  $("pause").disabled = $("stop").disabled = idle;
  setText("pause", drill.paused ? "Resume" : "Pause");
  setText("status", drillStatus(drill));
}

function listenForKeys(frame) {
  stop.listenTo(frame);
  frame.addEventListener("keydown", ({ key }) => key === "Escape" && closeDialogs());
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
$("new-game").onclick = () => (state.score.over || !state.score.call_ids.length ? newGame() : openDialog("abandon"));
$("abandon").onclose = ({ target }) => target.returnValue && newGame();
$("correct").onclick = () => correctCall(state, (correction) => send("correct", correction));
$("edit-table").onclick = () => editCorners(state.table, (table) => send("set_table", table), complain);
// In a tab of its own the report would hide the stop.
$("show-report").onclick = () => {
  $("report-page").src = "report";
  openDialog("report");
};
$("report-page").onload = ({ target }) => listenForKeys(target.contentWindow);
listenForKeys(window);
soundButton($("sound"));
