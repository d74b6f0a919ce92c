// Shows the screen that the address names. A screen's module has `show`, and may have `hide` and `refresh`.
import "../board.js";
import { $, closeDialogs } from "../dom.js";
import { onChange } from "./activity.js";
import * as exporting from "./export.js";
import * as library from "./library.js";
import * as live from "./live.js";
import { clearNotice } from "./notice.js";
import * as phone from "./phone.js";
import * as players from "./players.js";
import * as review from "./review.js";
import * as setup from "./setup.js";

const SCREENS = { library, review, setup, export: exporting, players, live, phone };
let shown;

function route() {
  const [, asked, argument] = location.hash.split("/");
  const name = Object.hasOwn(SCREENS, asked ?? "") ? asked : "library";
  shown?.hide?.();
  closeDialogs();
  clearNotice();
  document.body.dataset.screen = name;
  for (const screen of Object.keys(SCREENS)) $(`${screen}-screen`).hidden = screen !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${argument ? "library" : name}` ? "page" : null;
  for (const link of document.querySelectorAll("a.back")) link.href = `#/review/${argument}`;
  Object.assign($(`${name}-screen`), { tabIndex: -1, scrollTop: 0 }).focus();
  shown = SCREENS[name];
  shown.show(argument);
}

// The cookie holds the token from here on, which keeps it out of a copied or shown address.
if (location.search) history.replaceState(null, "", `/${location.hash}`);
$("phone-link").hidden = !["127.0.0.1", "localhost"].includes(location.hostname);
onChange(() => shown.refresh?.());
addEventListener("hashchange", route);
route();
