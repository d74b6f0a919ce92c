// The dialog in which a call is changed, confirmed or removed. Unsure calls come first.
import { $, element, openDialog } from "./dom.js";
import { WORDS, seats } from "./score.js";

const MOST_SURE_CALLS = 30;

/** Newest first, each with its id, its words and whether it is unsure. */
function calls({ score, shots }) {
  if (score?.mode === "match") {
    return score.call_ids.map((id, index) => ({
      id, words: `Point ${index + 1}: ${score.names[score.call_winners[index]]}`, unsure: score.call_unsure[index],
    })).reverse();
  }
  return Object.values(shots).map(({ id, index, outcome, unsure, removed }) => ({
    id, words: `${removed ? "Removed" : `Shot ${index + 1}`}: ${WORDS[outcome]}`, unsure: unsure && !removed,
  })).reverse();
}

export function unsureCount(state) {
  return calls(state).filter((call) => call.unsure).length;
}

export function correctCall(state, save) {
  const all = calls(state);
  const offered = [...all.filter((call) => call.unsure), ...all.filter((call) => !call.unsure).slice(0, MOST_SURE_CALLS)];
  // Not a <select>: its open list would cover the stop, and take the space bar.
  $("which").replaceChildren(...offered.map(({ id, words, unsure }, index) => {
    const row = element("label", unsure ? `${words}, unsure` : words, { className: unsure ? "unsure" : "" });
    row.prepend(element("input", "", { type: "radio", name: "call", value: id, checked: index === 0 }));
    return row;
  }));
  const { score } = state;
  const verdicts = score?.mode === "match"
    ? seats(score).map((player) => [player, `Point to ${score.names[player]}`])
    : Object.entries(WORDS);
  $("verdicts").replaceChildren(...verdicts.map(([value, words]) => element("button", words, { value })));
  $("correction").onclose = ({ target }) => {
    if (target.returnValue) save({ id: +$("which").querySelector(":checked").value, outcome: target.returnValue });
  };
  openDialog("correction");
  $("which").scrollTop = 0;
}
