// The dialog in which the table's corners are dragged, under a magnifier.
import { $, openDialog } from "./dom.js";

const MARGIN = 0.06; // of the picture's width, so that a corner can lie outside it
const ZOOM = 4;
const GUESS = [[0.25, 0.4], [0.75, 0.4], [0.85, 0.7], [0.15, 0.7]];

export async function editCorners(table, save, complain) {
  const [dialog, canvas, { side }] = [$("table-editor"), $("corners"), $("table-form").elements];
  const picture = Object.assign(new Image(), { src: `snapshot.jpg?${Date.now()}` });
  try {
    await picture.decode();
  } catch {
    return complain("there is no picture from the camera yet");
  }
  const { width, height } = picture;
  const margin = Math.round(width * MARGIN);
  const known = table && !table.problem;
  const corners = GUESS.map(([u, v], i) => (known ? table.corners.slice(2 * i, 2 * i + 2) : [u * width, v * height]));
  const centre = [0, 1].map((axis) => corners.reduce((sum, corner) => sum + corner[axis] / 4, 0));
  const angle = ([u, v]) => Math.atan2(v - centre[1], u - centre[0]);
  corners.sort((a, b) => angle(a) - angle(b));
  Object.assign(canvas, { width: width + 2 * margin, height: height + 2 * margin });
  const pen = canvas.getContext("2d");
  let held;

  function outline(lineWidth) {
    pen.drawImage(picture, -0.5, -0.5);
    Object.assign(pen, { strokeStyle: "#2fbf8f", lineWidth }).beginPath();
    corners.forEach((corner) => pen.lineTo(...corner));
    pen.closePath();
    pen.stroke();
  }

  function ring(u, v, radius) {
    pen.beginPath();
    pen.arc(u, v, radius, 0, 2 * Math.PI);
    pen.stroke();
  }

  function draw() {
    pen.reset();
    pen.translate(margin, margin);
    outline(width / 640);
    corners.forEach((corner) => ring(...corner, width / 50));
    if (!held) return;
    const radius = width / 9;
    const lens = [held[0], held[1] + (held[1] < height / 2 ? 1.4 : -1.4) * radius];
    ring(...lens, radius);
    pen.clip();
    pen.fill();
    pen.translate(...lens);
    pen.scale(ZOOM, ZOOM);
    pen.translate(-held[0], -held[1]);
    outline(0.4);
  }

  /** In the picture's pixels. The canvas is fitted into the middle of its box. */
  function place({ offsetX, offsetY }) {
    const scale = Math.max(canvas.width / canvas.clientWidth, canvas.height / canvas.clientHeight);
    return [(offsetX - canvas.clientWidth / 2) * scale + width / 2, (offsetY - canvas.clientHeight / 2) * scale + height / 2];
  }

  canvas.onpointerdown = (event) => {
    const start = place(event);
    const distance = ([u, v]) => Math.hypot(u - start[0], v - start[1]);
    held = corners.reduce((a, b) => (distance(a) < distance(b) ? a : b));
    const grip = held.map((at, axis) => at - start[axis]);
    canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (move) => {
      place(move).forEach((at, axis) => { held[axis] = at + grip[axis]; });
      draw();
    };
    draw();
  };
  canvas.onlostpointercapture = () => {
    held = canvas.onpointermove = null;
    draw();
  };
  dialog.onclose = () => {
    if (dialog.returnValue) save({ corners: corners.flat(), launcher_side: side.value });
  };
  side.value = known ? table.launcher_side : "right";
  draw();
  openDialog("table-editor");
}
