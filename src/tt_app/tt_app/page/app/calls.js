// A session's calls as a list, on the landing map and on the timeline, under the same filters.
import { $, element, setOptions, shape } from "../dom.js";
import { mapPlace } from "../score.js";
import { clock, dotted } from "./words.js";

const ROWS_AT_ONCE = 100; // a long session has thousands
const REACH_PX = 30; // from a dot, within which a tap means it
const MOST_DOTS = 600;
let [view, selected, onPick] = [{ calls: [] }, null, null];
let first = 0; // the first row that is listed
export let listed = []; // what the filters let through, the unsure first
export const starred = new Set(); // ids, for a video of a selection

const colourOf = (call) => `var(--${call.verdict}, var(--miss))`;

export function whenPicked(listener) {
  onPick = listener;
}

export function showCalls(latest) {
  view = latest;
  const zones = [...new Set(view.calls.map((call) => call.zone).filter(Boolean))].sort();
  setOptions($("filter-verdict"), [["", "Any call"], ...view.verdicts, ["void", "Not called"], ["removed", "Removed"]]);
  setOptions($("filter-zone"), [["", "Any zone"], ...zones.map((zone) => [zone, zone])]);
  filter();
}

export function resetCalls() {
  starred.clear();
  [selected, first] = [null, 0];
  $("filter-verdict").value = $("filter-zone").value = "";
  $("filter-unsure").checked = false;
}

function filter() {
  const [verdict, zone, unsure] = [$("filter-verdict").value, $("filter-zone").value, $("filter-unsure").checked];
  const passing = view.calls.filter((call) => (!verdict || call.verdict === verdict) && (!zone || call.zone === zone) && (!unsure || call.unsure));
  listed = [...passing.filter((call) => call.unsure), ...passing.filter((call) => !call.unsure)];
  showTimeline();
  select(selected);
}

export function select(id) {
  selected = id;
  const index = listed.findIndex((call) => call.id === id);
  if (index >= 0 || first >= listed.length) first = Math.max(index - (index % ROWS_AT_ONCE), 0);
  showRows();
  showMap();
}

function starButton({ id, title }) {
  const button = element("button", "★", { className: "star", ariaLabel: `Choose ${title} for a video`, ariaPressed: starred.has(id) });
  button.onclick = () => {
    if (!starred.delete(id)) starred.add(id);
    button.ariaPressed = starred.has(id);
  };
  return button;
}

function row(call) {
  const button = element("button", "", { className: "call", onclick: () => onPick(call), ariaCurrent: call.id === selected });
  button.style.borderColor = colourOf(call);
  const head = element("b", [call.title, call.words].filter(Boolean).join(": "));
  head.append(...call.marks.flatMap((mark) => [" ", element("span", mark, { className: `mark ${mark}` })]));
  button.append(head, element("span", dotted(clock(call.played_s), ...call.details, call.zone), { className: "quiet" }));
  const item = element("div", "", { className: `item ${call.verdict}` });
  item.append(button, ...(["void", "removed"].includes(call.verdict) ? [] : [starButton(call)]));
  return item;
}

function showRows() {
  const [list, hadFocus] = [$("calls"), $("calls").contains(document.activeElement)];
  const turn = (words, by) => element("button", words, { onclick: () => { first += by; showRows(); list.scrollTop = 0; } });
  list.replaceChildren(
    ...(first ? [turn("Earlier", -ROWS_AT_ONCE)] : []),
    ...listed.slice(first, first + ROWS_AT_ONCE).map(row),
    ...(first + ROWS_AT_ONCE < listed.length ? [turn("Later", ROWS_AT_ONCE)] : []),
    ...(listed.length ? [] : [element("p", view.calls.length ? "No call fits these filters." : "Nothing was called.", { className: "quiet" })]),
  );
  const current = list.querySelector("[aria-current=true]");
  if (hadFocus) (current ?? list.querySelector("button"))?.focus({ preventScroll: true });
  // Only the list scrolls: `scrollIntoView` would also take the video off a phone's screen.
  const above = current ? current.getBoundingClientRect().top - list.getBoundingClientRect().top : 0;
  if (above < 0 || above > list.clientHeight - current?.offsetHeight) list.scrollTop += above - list.clientHeight / 3;
}

/** Each call's last landing, and all those of the selected one. */
function showMap() {
  const dots = listed.filter((call, index) => call.landings.length && (index < MOST_DOTS || call.id === selected));
  dots.sort((a, b) => (a.id === selected) - (b.id === selected));
  $("review-spots").replaceChildren(...dots.flatMap((call) => call.landings.slice(call.id === selected ? 0 : -1).map((place, index, all) => {
    const [chosen, last] = [call.id === selected, index === all.length - 1];
    const paint = call.unsure ? { fill: "none", stroke: colourOf(call), "stroke-width": 2 } : { fill: colourOf(call), stroke: chosen ? "#fff" : "#0d1420" };
    const dot = shape("circle", { ...mapPlace(place, view.launcher_side), r: last ? (chosen ? 8 : 4.5) : 2.5, ...paint });
    return Object.assign(dot, { call });
  })));
}

/** One path to a colour, however many calls there are. */
function showTimeline() {
  const paths = new Map();
  for (const call of listed) {
    const colour = call.unsure ? "var(--unsure)" : colourOf(call);
    paths.set(colour, `${paths.get(colour) ?? ""}M${(1000 * call.played_s / $("scrub").max).toFixed(1)} 0v10`);
  }
  $("timeline-marks").replaceChildren(...[...paths].reverse().map(([stroke, d]) => shape("path", { d, stroke })));
}

$("review-map").onclick = ({ clientX, clientY }) => {
  const near = [...$("review-spots").children].map((dot) => {
    const { x, y, width } = dot.getBoundingClientRect();
    return [Math.hypot(x + width / 2 - clientX, y + width / 2 - clientY), dot.call];
  }).sort(([a], [b]) => a - b);
  if (near[0]?.[0] < REACH_PX) onPick(near[0][1]);
};
$("call-filters").onchange = () => {
  first = 0;
  filter();
};
