// The players screen: each one's progress, and renaming or merging them.
import { listenForKeys } from "../board.js";
import { $, setOptions } from "../dom.js";
import { post } from "./api.js";
import { listLibrary } from "./known.js";
import { ask, tell } from "./notice.js";

const { old, renamed } = $("player").elements;
let players = [];

const same = (a, b) => a.localeCompare(b, undefined, { sensitivity: "accent" }) === 0;

/** Without a step in the browser's history, so that Back leaves the screen. */
function showProgress() {
  $("progress").contentWindow.location.replace(`api/progress?player=${encodeURIComponent(old.value)}`);
}

async function list(chosen) {
  let unread;
  do ({ players, unread } = await listLibrary()); while (unread);
  setOptions(old, players.map((name) => [name, name]));
  old.value = players.find((name) => same(name, chosen)) ?? old.value;
  $("no-players").hidden = players.length > 0;
  $("player").hidden = $("progress").hidden = !players.length;
  showProgress();
}

export const show = () => list(old.value);

old.onchange = showProgress;
$("progress").onload = ({ target }) => listenForKeys(target.contentWindow);
$("player").onsubmit = async (event) => {
  event.preventDefault();
  const [from, typed] = [old.value, renamed.value.trim().replace(/\s+/g, " ")];
  const other = players.find((name) => name !== from && same(name, typed));
  if (other && !await ask(`Make all the sessions of ${from} those of ${other}? They can be parted again only one by one.`, "Merge")) return;
  await post("players", { old: from, new: other ?? typed });
  renamed.value = "";
  await list(other ?? typed);
  tell(`${from} is now ${other ?? typed}.`);
};
