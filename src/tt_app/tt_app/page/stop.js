// The emergency stop. Its button and the space bar only ever stop; releasing is another button, far from it.
import { $, isTyping } from "./dom.js";

const OVERDUE_MS = 1000;
const HOLD_MS = 1000; // after a stop, in which a stray tap cannot release it

export class EmergencyStop {
  #link;
  #unconfirmedSince = null;
  #heldSince = 0;
  #idle = false; // no drill is under way

  constructor(link) {
    this.#link = link;
    // A press that slides or lingers never becomes a click, and a screen reader sends only the click.
    $("emergency").onpointerdown = $("emergency").onclick = () => this.#press();
  }

  /** The space bar must not also press whichever button has the focus. Only between drills is it a letter of a name. */
  listenTo(frame) {
    for (const type of ["keydown", "keyup"]) {
      frame.addEventListener(type, (event) => {
        if (event.code !== "Space" || $("emergency").hidden || (this.#idle && isTyping(event))) return;
        event.preventDefault();
        if (type === "keydown" && !event.repeat) this.#press();
      }, { capture: true });
    }
  }

  show({ has_launcher: expected, launcher, drill }) {
    this.#idle = this.#link.live && drill?.phase === "idle";
    const on = launcher?.state === "stopped";
    const waitedMs = this.#unconfirmedSince === null ? null : Date.now() - this.#unconfirmedSince;
    if (!on) this.#heldSince = Date.now();
    $("emergency").hidden = !(expected || launcher);
    $("emergency").classList.toggle("pressed", on || waitedMs !== null);
    $("stop-on").hidden = !on || !this.#link.live;
    $("stop-unconfirmed").hidden = waitedMs === null || (this.#link.live && waitedMs < OVERDUE_MS);
    $("release").disabled = waitedMs !== null || Date.now() - this.#heldSince < HOLD_MS;
  }

  async #press() {
    this.#heldSince = Date.now();
    if (this.#unconfirmedSince !== null) return;
    this.#unconfirmedSince = Date.now();
    await this.#link.send("emergency_stop", {}, true);
    this.#unconfirmedSince = null;
  }
}
