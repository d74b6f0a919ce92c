// The score, the latest call and the landing map. The scoring node works everything out; this only shows it.
import { $, element, setText, shape } from "./dom.js";
import { announce } from "./sound.js";

export const WORDS = { valid: "Valid", incorrect_landing: "Own half", out: "Out", miss: "Miss" };
const MARKS = { valid: "✓", incorrect_landing: "½", out: "✕", miss: "–" };
const SPINS = { top: "topspin", back: "backspin", flat: "flat" };
const SHOWN_LEFT = ["left", "near"]; // ends of the table, as the picture has them
const MOST_LARGE_LETTERS = 20;
const MOST_EARLIER_GAMES = 7;
let announced = Infinity; // the id of the last call

/** Who is shown on the left and on the right: in a match, as they stand in the picture. */
export function seats(score) {
  return score.mode === "match" && SHOWN_LEFT.includes(score.ends[1]) ? [1, 0] : [0, 1];
}

function showCall(words, detail, colour) {
  setText("outcome", words);
  $("outcome").classList.toggle("long", words.length > MOST_LARGE_LETTERS);
  $("outcome").style.color = colour ?? "";
  setText("detail", detail.filter(Boolean).join(" · "));
}

function result(score) {
  return score.winner < 0 ? "A draw" : `${score.names[score.winner]} wins`;
}

/** Returns what to announce, as `showMatch` does. */
function showDrill({ score, shots, colours }) {
  setText("round", score.over ? result(score) : `Round ${score.round}${score.rounds ? ` of ${score.rounds}` : ""}`);
  const earlier = score.game_shots - score.round_outcomes.length;
  const feeds = Math.min(score.feeds_per_round, score.game_length ? score.game_length - earlier : Infinity);
  $("balls").replaceChildren(...Array.from({ length: feeds }, (_, index) => {
    const outcome = score.round_outcomes[index];
    const unsure = score.call_unsure[earlier + index];
    const ball = element("i", MARKS[outcome] ?? "", unsure ? { className: "unsure", title: "unsure" } : {});
    if (outcome) ball.style.background = ball.style.borderColor = colours[outcome];
    return ball;
  }));
  if (!score.game_shots) return showCall("", ["Ready"]);
  const shot = shots[score.call_ids.at(-1)];
  if (!shot) return; // it comes on another topic, a moment later
  showCall(WORDS[shot.outcome] + (shot.unsure ? "?" : ""), [
    shot.unsure && "unsure",
    shot.failure,
    shot.speed_mps && `${Math.round(shot.speed_mps * 3.6)} km/h`,
    SPINS[shot.spin],
    shot.close_call && "close call",
    shot.corrected_from && "corrected",
  ], colours[shot.outcome]);
  return { word: `${shot.unsure ? "Probably " : ""}${WORDS[shot.outcome]}`, good: shot.outcome === "valid" };
}

function showMatch({ score }) {
  setText("round", `Games ${seats(score).map((player) => score.games[player]).join(" – ")}`);
  if (score.last_winner < 0) return showCall("", ["Ready"]);
  const unsure = score.call_unsure.at(-1);
  const won = score.finished_games.length && !score.points.some(Boolean) ? "Game" : "Point";
  const words = score.over ? result(score) : `${won} to ${score.names[score.last_winner]}`;
  showCall(words + (unsure ? "?" : ""), [unsure && "unsure", !score.over && score.last_point]);
  const { points } = score;
  const word = score.over || won === "Game" ? words : `${points[score.server]}, ${points[1 - score.server]}`;
  return { word: `${unsure ? "Probably " : ""}${word}${score.change_ends ? ". Change ends" : ""}`, good: true };
}

export function showScore(state) {
  const { score } = state;
  const match = score.mode === "match";
  seats(score).forEach((player, seat) => {
    setText(`name${seat}`, score.names[player]);
    $(`name${seat}`).classList.toggle("serving", match && score.server_known && !score.over && score.server === player);
    setText(`points${seat}`, `${score.points[player]}`);
  });
  const earlier = score.finished_games.slice(-MOST_EARLIER_GAMES).map(({ points }) => seats(score).map((player) => points[player]).join("–"));
  const side = score.side_inferred && !match ? `, launcher at the ${score.launcher_side} end` : "";
  setText("inferred", score.calls && (score.mode_inferred || side) ? `From the play: a ${score.mode}${side}` : "");
  setText("earlier", earlier.join("  "));
  $("change-ends").hidden = !score.change_ends;
  const call = match ? showMatch(state) : showDrill(state);
  announced = Math.min(announced, score.last_id); // on the first state, or in a new session
  if (call && score.call_ids.at(-1) > announced) {
    announce(call);
    announced = score.last_id;
  }
}

/** In centimetres, turned so that the launcher is on the side where the picture has it. */
export function mapPlace([x, y], launcherSide) {
  const scale = SHOWN_LEFT.includes(launcherSide) ? -100 : 100;
  return { cx: x * scale, cy: -y * scale };
}

export function showMap({ score, shots, bounces, table, drill, colours }) {
  const circle = (place, attributes) => shape("circle", { ...mapPlace(place, table?.launcher_side), ...attributes });
  const landings = score?.mode === "match"
    ? bounces.map((place) => ({ landing_m: place, outcome: "ball" }))
    : (score?.call_ids ?? []).map((id) => shots[id]).filter((shot) => shot?.landing_m);
  const [x, y, radius] = drill?.target.flatMap(({ centre, radius_m }) => [centre.x, centre.y, radius_m]) ?? [];
  $("spots").replaceChildren(
    ...(radius ? [circle([x, y], { r: radius * 100, fill: "#fff3", stroke: "#fff", "stroke-dasharray": 4 })] : []),
    ...landings.map(({ landing_m: place, outcome, unsure }, index) => circle(place, {
      r: index === landings.length - 1 ? 7 : 4,
      ...(unsure
        ? { class: "unsure", fill: "none", stroke: colours[outcome], "stroke-width": 1.5 }
        : { fill: colours[outcome], stroke: "#0d1420" }),
    })),
  );
}
