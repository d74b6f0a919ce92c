// Plays a session's video, which may be many short reels, and draws the ball's trail over it.
import { $, setText } from "../dom.js";
import { get } from "./api.js";
import { clock } from "./words.js";

const TRAIL_S = 0.45;
const STRETCH_S = 20; // of trails in one request
const SLOW = 0.25;
const video = $("video");
let [session, footage, reel] = [null, { reels: [] }, null];
let [untilS, wantedS] = [Infinity, 0]; // where to pause; the time, while there is no picture to ask
let stretches = new Map();

export const timeS = () => (reel && video.readyState ? reel.start_s + video.currentTime : wantedS);

function note(text) {
  Object.assign($("film-note"), { hidden: !text, textContent: text });
}

/** Keeps its place when the session is the same. */
export function load(id, latest, lengthS) {
  const place = id === session ? timeS() : 0;
  const same = id === session && JSON.stringify(footage) === JSON.stringify(latest);
  [session, footage, stretches] = [id, latest, new Map()];
  $("scrub").max = Math.max(footage.reels.at(-1)?.end_s ?? 0, lengthS);
  $("watching").classList.toggle("no-video", !footage.reels.length);
  if (same) return;
  reel = null;
  seek(Math.max(place, footage.reels[0]?.start_s ?? 0));
}

export function unload() {
  [session, footage, reel] = [null, { reels: [] }, null];
  video.removeAttribute("src");
  video.load();
}

/** In the reel that has the most of what follows. */
function seek(toS, endS = toS + 1) {
  const shared = (one) => Math.min(one.end_s, endS) - Math.max(one.start_s, toS);
  const best = footage.reels.reduce((a, b) => (a && shared(a) >= shared(b) ? a : b), null);
  [wantedS, untilS] = [toS, Infinity];
  if (!best || (!footage.is_recording && shared(best) <= 0)) {
    reel = null;
    video.pause();
    note("No video was kept of this moment.");
    return tick();
  }
  if (best !== reel) {
    note("");
    video.src = `api/sessions/${session}/video/${encodeURIComponent(best.name)}`;
  }
  reel = best;
  video.currentTime = Math.max(toS - reel.start_s, 0);
  tick();
}

function play() {
  if (reel) video.play().catch(() => {}); // a later seek or pause has overtaken it, or `onerror` says why not
}

export function playSpan(startS, endS) {
  seek(startS, endS);
  untilS = endS;
  play();
}

export const pause = () => video.pause();

function stretchAt(atS) {
  const [index, known] = [Math.floor(atS / STRETCH_S), stretches];
  if (!known.has(index)) {
    known.set(index, []);
    get(`sessions/${session}/trails?start_s=${index * STRETCH_S - TRAIL_S}&end_s=${(index + 1) * STRETCH_S}`)
      .then((trails) => { known.set(index, trails); if (video.paused) drawTrails(shownS); }, () => {});
  }
  return known.get(index);
}

let shownS = 0; // the time of the frame on the screen

function drawTrails(atS) {
  const [canvas, { videoWidth, videoHeight }] = [$("trails"), video];
  const scale = Math.min(1280 / Math.max(videoWidth, videoHeight), 1);
  const { width, height } = Object.assign(canvas, { width: videoWidth * scale, height: videoHeight * scale });
  if (!reel) return;
  const pen = Object.assign(canvas.getContext("2d"), { strokeStyle: "#ffe63c", lineWidth: Math.max(width, height) / 400, lineJoin: "round" });
  stretchAt(atS + 2);
  for (const trail of stretchAt(atS)) {
    const recent = trail.filter(([time]) => time > atS - TRAIL_S && time < atS + footage.frame_s / 2);
    pen.beginPath();
    for (const [, u, v] of recent) pen.lineTo(u * width, v * height);
    pen.stroke();
  }
}

function onFrame(_, { mediaTime }) {
  shownS = (reel?.start_s ?? 0) + mediaTime;
  drawTrails(shownS);
  video.requestVideoFrameCallback(onFrame);
}

function tick() {
  if (timeS() >= untilS) {
    untilS = Infinity;
    video.pause();
  }
  $("scrub").value = timeS();
  $("scrub").ariaValueText = clock(timeS());
  setText("clock", `${clock(timeS())}.${(timeS() % 1).toFixed(3).slice(2, 4)}`);
  setText("play", video.paused ? "Play" : "Pause");
}

/** To the middle of the next frame, so that rounding cannot land on this one again. */
function step(frames) {
  video.pause();
  if (!reel) return;
  untilS = Infinity;
  video.currentTime = (Math.floor(video.currentTime / footage.frame_s + 1e-3) + frames + 0.5) * footage.frame_s;
}

export function slowButton(button, slowed) {
  button.onclick = () => {
    const slow = button.ariaPressed !== "true";
    button.ariaPressed = slow;
    slowed.playbackRate = slowed.defaultPlaybackRate = slow ? SLOW : 1;
  };
}

video.ontimeupdate = video.onplay = video.onpause = tick;
// A browser that cannot decode the pictures may still play the sound, and report no error.
video.onerror = video.onloadedmetadata = () => {
  if (video.videoWidth) $("film").style.setProperty("--shape", video.videoWidth / video.videoHeight);
  const coming = "This browser cannot play the original, so a copy is being made.";
  if (reel && (video.error || !video.videoWidth)) note(footage.needs_copy ? coming : "The video cannot be played: it may be damaged, or have been moved.");
};
video.requestVideoFrameCallback(onFrame);
$("play").onclick = $("film").onclick = () => (video.paused ? play() : video.pause());
$("frame-back").onclick = () => step(-1);
$("frame-on").onclick = () => step(1);
$("scrub").oninput = ({ target }) => seek(+target.value);
slowButton($("slow"), video);
