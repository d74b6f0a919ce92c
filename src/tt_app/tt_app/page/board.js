// Shows the state that the scoreboard node sends, and sends back what is pressed.
// Users' text goes in through textContent only.
import { editCorners } from "./corners.js";
import { announce, soundButton } from "./sound.js";

const WORDS = { valid: "Valid", incorrect_landing: "Own half", out: "Out", miss: "Miss" };
const MARKS = { valid: "✓", incorrect_landing: "½", out: "✕", miss: "–" };
const SPINS = { top: "topspin", back: "backspin", flat: "flat" };
const $ = (id) => document.getElementById(id);
let state = { shots: {}, problems: [], bounces: [] };
let socket;
let announced;

function send(command, fields = {}) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ do: command, ...fields }));
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function circle(x, y, attributes) {
  const spot = document.createElementNS("http://www.w3.org/2000/svg", "circle");
  const flip = ["left", "near"].includes(state.table?.launcher_side) ? -100 : 100;
  for (const [name, value] of Object.entries({ cx: x * flip, cy: -y * flip, ...attributes })) {
    spot.setAttribute(name, value);
  }
  return spot;
}

/** The shots of the game in play, as [index, shot], oldest first. */
function gameShots() {
  const first = state.score ? state.score.calls - state.score.game_shots : 0;
  return Object.entries(state.shots).filter(([index]) => index >= first);
}

/** Who is shown on the left and on the right: in a match, as they stand in the picture. */
function seats() {
  const mirrored = ["left", "near"].includes(state.table?.launcher_side);
  return state.score?.mode === "match" && state.score.swapped !== mirrored ? [1, 0] : [0, 1];
}

function showCall(words, detail, colour) {
  $("outcome").textContent = words;
  $("outcome").style.color = colour ?? "";
  $("detail").textContent = detail.filter(Boolean).join(" · ");
}

function showDrillScore(score) {
  const winner = score.player > score.machine ? score.names[0] : score.names[1];
  const ending = score.player === score.machine ? "A draw" : `${winner} wins`;
  const of = score.round <= score.rounds ? ` of ${score.rounds}` : "";
  const decided = score.game_shots === score.rounds * score.feeds_per_round;
  $("round").textContent = decided ? ending : `Round ${score.round}${of}`;
  $("balls").replaceChildren(...Array.from({ length: score.feeds_per_round }, (_, index) => {
    const outcome = score.round_outcomes[index];
    const ball = element("i", MARKS[outcome] ?? "");
    if (outcome) ball.style.background = ball.style.borderColor = state.colours[outcome];
    return ball;
  }));
  const shot = state.shots[score.calls - 1];
  if (!score.game_shots) return showCall("", ["Ready"]);
  if (!shot) return;
  showCall(WORDS[shot.outcome], [
    !shot.corrected_from && shot.failure,
    shot.speed_mps && `${Math.round(shot.speed_mps * 3.6)} km/h`,
    SPINS[shot.spin],
    shot.close_call && "close call",
    shot.corrected_from && "corrected",
  ], state.colours[shot.outcome]);
  return { word: WORDS[shot.outcome], good: shot.outcome === "valid" };
}

function showMatchScore(score) {
  $("round").textContent = `Games ${seats().map((player) => score.games[player]).join(" – ")}`;
  if (score.last_winner < 0) return showCall("", ["Ready"]);
  const name = score.names[score.last_winner];
  showCall(score.over ? `${name} wins` : `Point to ${name}`, score.over ? [] : [score.last_point]);
  const points = [score.player, score.machine];
  return { word: `${points[score.server]}, ${points[1 - score.server]}`, good: true };
}

function showScore(score) {
  seats().forEach((player, seat) => {
    $(`name${seat}`).textContent = score.names[player];
    $(`name${seat}`).classList.toggle("serving", score.mode === "match" && score.server === player);
    $(`points${seat}`).textContent = [score.player, score.machine][player];
  });
  const call = score.mode === "match" ? showMatchScore(score) : showDrillScore(score);
  announced ??= score.calls;
  if (call && score.calls > announced) announce(call);
  if (call || score.calls < announced) announced = score.calls;
}

function showMap() {
  const spots = state.score?.mode === "match"
    ? state.bounces.map((place) => [place, "ball"])
    : gameShots().filter(([, shot]) => shot.landing_m).map(([, shot]) => [shot.landing_m, shot.outcome]);
  const [x, y, radius] = state.drill?.target_m ?? [];
  $("spots").replaceChildren(
    ...(radius ? [circle(x, y, { r: radius * 100, fill: "#fff3", stroke: "#fff", "stroke-dasharray": 4 })] : []),
    ...spots.map(([place, colour], index) => circle(...place, {
      r: index === spots.length - 1 ? 7 : 4, fill: state.colours[colour], stroke: "#0d1420",
    })),
  );
}

function showControls({ drill, launcher, score }) {
  const match = score?.mode === "match";
  $("match-controls").hidden = !match;
  $("correct").hidden = match;
  $("correct").disabled = !Object.keys(state.shots).length;
  $("emergency").hidden = !launcher;
  const latched = launcher?.state === "stopped";
  $("emergency").classList.toggle("latched", latched);
  $("emergency").textContent = latched ? "Release the stop" : "Emergency stop";
  $("drill-controls").hidden = !drill;
  if (!drill) return;
  if (!$("drills").length) $("drills").append(...drill.drills.map((name, i) => new Option(drill.titles[i], name)));
  const idle = drill.phase === "idle";
  if (!idle) $("drills").value = drill.drill;
  $("drills").disabled = !idle;
  $("start").disabled = !idle || latched;
  $("pause").disabled = $("stop").disabled = idle;
  $("pause").textContent = drill.phase === "paused" ? "Resume" : "Pause";
  $("status").textContent = {
    idle: drill.message,
    aiming: "Learning the launcher's aim: let these balls go by",
  }[drill.phase] ?? `${drill.shots} of ${drill.count}${drill.phase === "paused" ? ", paused" : ""}`;
}

function show() {
  $("problems").replaceChildren(...state.problems.map((problem) => element("div", problem)));
  if (state.score) showScore(state.score);
  showMap();
  showControls(state);
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/live`);
  socket.onmessage = ({ data }) => {
    if (typeof data === "string") {
      state = JSON.parse(data);
      return show();
    }
    URL.revokeObjectURL($("camera").src);
    $("camera").src = URL.createObjectURL(data);
  };
  socket.onclose = () => {
    state.problems = ["not connected: the buttons do nothing, and the program may have ended"];
    show();
    setTimeout(connect, 1000);
  };
}

$("start").onclick = () => send("start", { drill: $("drills").value });
$("pause").onclick = () => send(state.drill.phase === "paused" ? "resume" : "pause");
$("stop").onclick = () => send("stop");
$("emergency").onclick = () => send(state.launcher.state === "stopped" ? "release" : "emergency_stop");
$("undo").onclick = () => send("correct", { outcome: "undo" });
for (const seat of [0, 1]) $(`award${seat}`).onclick = () => send("correct", { outcome: `${seats()[seat]}` });
$("correct").onclick = () => {
  const shots = Object.entries(state.shots).slice(-30).reverse();
  $("which").replaceChildren(...shots.map(([i, shot]) => new Option(`Shot ${+i + 1}: ${WORDS[shot.outcome]}`, i)));
  $("correction").returnValue = "";
  $("correction").showModal();
};
$("correction").onclose = ({ target }) => {
  if (target.returnValue) send("correct", { index: +$("which").value, outcome: target.returnValue });
};
$("edit-table").onclick = () => editCorners(state.table, (table) => send("set_table", table));
// The space bar only ever stops. It must not also press whichever button has the focus.
for (const type of ["keydown", "keyup"]) {
  addEventListener(type, (event) => {
    if (event.code !== "Space" || !state.launcher) return;
    event.preventDefault();
    if (type === "keydown") send("emergency_stop");
  });
}
soundButton($("sound"));
connect();
