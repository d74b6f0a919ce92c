// The table's corners, dragged in a picture under a magnifier, with the net and the ends that follow from them.
import { element } from "./dom.js";

const MARGIN = 0.06; // of the picture's width, around it and any corner that lies outside it
const ZOOM = 4;
const GUESS = [[0.25, 0.4], [0.75, 0.4], [0.85, 0.7], [0.15, 0.7]];
const SIDES = ["right", "left", "far", "near"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HOW = "Drag each ring to a corner of the playing surface.";

export class CornerEditor {
  #canvas = element("canvas", "", { tabIndex: 0, ariaLabel: "The table's corners: 1 to 4 picks one, and the arrow keys move it" });
  #verdict = element("p", "", { role: "status" });
  #legend = element("span", "The launcher's end is");
  #sides = SIDES.map((value) => element("input", "", { type: "radio", name: "side", value }));
  #names = ["Player", "Launcher"];
  #picture;
  #table;
  #given;
  #outline = {};
  #asking = Promise.resolve();
  #held;
  #margin;

  constructor(box) {
    const choice = element("div", "", { role: "radiogroup", ariaLabel: "The launcher's end", onchange: () => this.#changed() });
    choice.append(this.#legend, ...this.#sides.map((input) => {
      const label = element("label", input.value);
      label.prepend(input);
      return label;
    }));
    box.classList.add("corner-editor");
    box.append(this.#canvas, this.#verdict, choice);
    this.#canvas.onpointerdown = (event) => this.#grab(event);
    this.#canvas.onkeydown = (event) => this.#press(event);
    this.#canvas.onlostpointercapture = this.#canvas.onblur = () => this.#release();
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
  }

  /** The `table` has `size`, `corners` and `launcher_side`, and may have a `lens`; without one, the corners start from a guess. */
  async open(source, table) {
    await this.showPicture(source);
    const [width, height] = table?.size ?? [this.#picture?.width ?? 1280, this.#picture?.height ?? 720];
    const corners = table?.corners.map((corner) => [...corner]) ?? GUESS.map(([u, v]) => [u * width, v * height]);
    const centre = [0, 1].map((axis) => corners.reduce((sum, corner) => sum + corner[axis] / 4, 0));
    const angle = ([u, v]) => Math.atan2(v - centre[1], u - centre[0]);
    this.#table = { lens: table?.lens, size: [width, height], corners: corners.sort((a, b) => angle(a) - angle(b)), launcher_side: table?.launcher_side ?? "right" };
    this.#given = { ...structuredClone(this.#table), found: Boolean(table) };
    for (const input of this.#sides) input.checked = input.value === this.#table.launcher_side;
    this.#changed();
    return Boolean(this.#picture);
  }

  async showPicture(source) {
    const picture = Object.assign(new Image(), { src: source || "data:," });
    this.#picture = await picture.decode().then(() => picture, () => null);
    this.#draw();
  }

  nameEnds(player, other) {
    this.#names = [player, other];
    this.#legend.textContent = other === "Launcher" ? "The launcher's end is" : "The opponent starts";
    this.#draw();
  }

  get table() {
    return this.#table;
  }

  get #moved() {
    return `${this.#table.corners}` !== `${this.#given.corners}`;
  }

  get touched() {
    return this.#moved || this.#table.launcher_side !== this.#given.launcher_side;
  }

  /** What the user has changed, or the `problem` with it. */
  async changes() {
    await this.#asking;
    if (!this.touched) return {};
    if (this.#outline.problem) return { problem: this.#outline.problem };
    const { corners, launcher_side: side } = this.#table;
    return { corners: this.#moved ? corners : null, launcher_side: side === this.#given.launcher_side ? null : side };
  }

  /** Asks the server one question at a time, and only about the latest state. */
  #changed() {
    this.#table.launcher_side = this.#sides.find((input) => input.checked).value;
    const body = JSON.stringify(this.#table);
    this.#draw();
    this.#asking = this.#asking.then(async () => {
      if (body !== JSON.stringify(this.#table)) return;
      const known = this.#given.found || this.#moved;
      this.#outline = known ? await fetch("api/outline", { method: "POST", body }).then((answer) => answer.json()).catch(() => ({})) : {};
      const { problem, advice } = this.#outline;
      const good = `The camera is well placed. If the outline or the net is off: ${HOW.toLowerCase()}`;
      this.#verdict.textContent = problem ?? (advice ? advice.join(" ") || good : HOW);
      this.#verdict.className = problem || advice?.length ? "warning" : "";
      this.#draw();
    });
  }

  #draw() {
    if (!this.#table) return;
    const { size: [width, height], corners } = this.#table;
    // Not while a corner is dragged, or the picture would slide under the finger.
    const outside = Math.max(0, ...corners.flatMap(([u, v]) => [-u, u - width, -v, v - height]));
    if (!this.#canvas.onpointermove) this.#margin = Math.round(Math.min(outside, width) + width * MARGIN);
    const margin = this.#margin;
    const pen = Object.assign(this.#canvas, { width: width + 2 * margin, height: height + 2 * margin }).getContext("2d");
    const trace = (points, strokeStyle, lineWidth) => {
      Object.assign(pen, { strokeStyle, lineWidth }).beginPath();
      points.forEach((point) => pen.lineTo(...point));
      pen.closePath();
      pen.stroke();
    };
    const ring = (u, v, radius) => {
      pen.beginPath();
      pen.arc(u, v, radius, 0, 2 * Math.PI);
      pen.stroke();
    };
    const scene = (lineWidth) => {
      if (this.#picture) pen.drawImage(this.#picture, -0.5, -0.5, width, height);
      trace(this.#outline.net ?? [], "#ffe63c", lineWidth);
      trace(corners, "#2fbf8f", lineWidth);
    };
    pen.translate(margin, margin);
    const unit = this.#canvas.clientWidth ? this.#scale : 1; // a pixel of the screen
    scene(1.5 * unit);
    corners.forEach((corner) => ring(...corner, 14 * unit));
    Object.assign(pen, { font: `700 ${13 * unit}px system-ui`, textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    this.#outline.ends?.forEach(([u, v], end, ends) => { // each name goes beyond its end line
      const [name, away] = [this.#names[end].slice(0, 16), Math.atan2(v - ends[1 - end][1], u - ends[1 - end][0])];
      const half = pen.measureText(name).width / 2;
      const across = u + Math.cos(away) * (half + 18 * unit);
      const place = [Math.max(half - margin, Math.min(across, width + margin - half)), v + Math.sin(away) * 20 * unit];
      Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#0d1420", lineWidth: 3 * unit });
      pen.strokeText(name, ...place);
      pen.fillText(name, ...place);
    });
    if (!this.#held) return;
    const [[u, v], radius] = [this.#held, Math.max(width / 9, 45 * unit)];
    const lens = [u, v + (v < height / 2 ? 1.4 : -1.4) * radius];
    Object.assign(pen, { fillStyle: "#000", strokeStyle: "#2fbf8f" });
    ring(...lens, radius);
    pen.clip();
    pen.fill();
    pen.translate(...lens);
    const zoom = Math.max(ZOOM, 2 * unit); // even on a phone, each of the picture's pixels must show
    pen.scale(zoom, zoom);
    pen.translate(-u, -v);
    scene(1.5 * unit / zoom);
  }

  /** Picture pixels to one of the screen. The canvas is fitted into the middle of its box. */
  get #scale() {
    const { width, height, clientWidth, clientHeight } = this.#canvas;
    return Math.max(width / clientWidth, height / clientHeight);
  }

  /** In the picture's pixels. */
  #place({ offsetX, offsetY }) {
    const [{ clientWidth, clientHeight }, { size }, scale] = [this.#canvas, this.#table, this.#scale];
    return [(offsetX - clientWidth / 2) * scale + size[0] / 2, (offsetY - clientHeight / 2) * scale + size[1] / 2];
  }

  /** The nearest corner, wherever the finger is, so that the finger need not hide it. */
  #grab(event) {
    const start = this.#place(event);
    const distance = ([u, v]) => Math.hypot(u - start[0], v - start[1]);
    const held = this.#table.corners.reduce((a, b) => (distance(a) < distance(b) ? a : b));
    const grip = held.map((at, axis) => at - start[axis]);
    this.#held = held;
    this.#canvas.setPointerCapture(event.pointerId);
    this.#canvas.onpointermove = (move) => {
      this.#place(move).forEach((at, axis) => { held[axis] = at + grip[axis]; });
      this.#changed();
    };
    this.#draw();
  }

  #press(event) {
    this.#held = this.#table.corners[event.key - 1] ?? this.#held;
    if (Object.hasOwn(ARROWS, event.key)) {
      event.preventDefault();
      this.#held ??= this.#table.corners[0];
      ARROWS[event.key].forEach((by, axis) => { this.#held[axis] += by * (event.shiftKey ? 10 : 1); });
    }
    this.#changed();
  }

  #release() {
    this.#held = this.#canvas.onpointermove = null;
    this.#draw();
  }
}
