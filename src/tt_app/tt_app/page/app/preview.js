// Keeps looking through the chosen camera, and says whether it is well placed.
import { CornerEditor } from "../corners.js";
import { $, setText } from "../dom.js";
import { post } from "./api.js";

const PAUSE_MS = 500;
export const editor = new CornerEditor($("preview"));
let watched = "";
let looking = Promise.resolve();

async function look(camera) {
  const { picture, table, problem } = await post("live/preview", { camera }).catch((error) => ({ problem: error.message }));
  if (camera !== watched) return;
  const dragged = !$("preview").hidden && editor.touched;
  if (picture) await (dragged ? editor.showPicture(picture) : editor.open(picture, table));
  $("preview").hidden = !picture;
  setText("preview-note", (dragged && picture ? "" : problem) ?? "");
}

/** With no camera, it stops. */
export function watch(camera) {
  if (camera === watched) return;
  watched = camera;
  $("preview").hidden = true;
  setText("preview-note", camera ? "Looking for the table…" : "");
  looking = looking.then(async () => {
    while (camera && camera === watched) {
      await look(camera);
      await new Promise((resolve) => { setTimeout(resolve, PAUSE_MS); });
    }
  });
}
