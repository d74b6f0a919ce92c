// The WebSocket to the scoreboard node. The node beats four times a second and the page answers each beat,
// so both ends notice a link that has dropped without closing.
const DEAD_MS = 1500;
const GIVE_UP_MS = 4000; // on a silent socket, in favour of a new one
const RETRY_MS = 500;
const SERVICE_RESTART = 1012; // the app closes the socket with this code when a live session starts or ends

// It survives a reload, so that reloading does not pause the drill that this page started.
const page = sessionStorage.page ??= crypto.getRandomValues(new Uint32Array(3)).join("-");

export class Link {
  #socket;
  #listeners;
  #beat = 0;
  #beatAt = -Infinity;
  #triedAt = 0;
  #changedOverAt = -Infinity;
  #number = 0;
  #waiting = new Map(); // by number: what was sent, and who waits for the answer

  /** The listeners are `onState`, `onPicture`, and `onTick` for whatever changes with time alone. */
  constructor(listeners) {
    this.#listeners = listeners;
    this.#connect();
    setInterval(() => this.#watch(), 200);
  }

  get live() {
    return this.#socket.readyState === WebSocket.OPEN && Date.now() - this.#beatAt < DEAD_MS;
  }

  get changingOver() {
    return Date.now() - this.#changedOverAt < RETRY_MS && Date.now() - this.#beatAt < DEAD_MS;
  }

  /** Resolves to why the command failed, or to "". One that must `insist` is sent again on each new socket. */
  send(command, fields = {}, insist = false) {
    const message = { do: command, number: ++this.#number, ...fields };
    if (!insist && !this.live) return Promise.resolve("not connected");
    this.#write(message);
    return new Promise((resolve) => this.#waiting.set(message.number, { message, insist, resolve }));
  }

  #write(message) {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify({ ...message, page, beat_s: this.#beat }));
  }

  #watch() {
    const silentMs = Date.now() - Math.max(this.#beatAt, this.#triedAt);
    if (silentMs > (this.#socket.readyState === WebSocket.CLOSED ? RETRY_MS : GIVE_UP_MS)) this.#connect();
    this.#listeners.onTick();
  }

  #connect() {
    this.#socket?.close();
    for (const [number, { insist }] of this.#waiting) {
      if (!insist) this.#answer({ number, error: "the link dropped before that press was confirmed" });
    }
    this.#triedAt = Date.now();
    this.#socket = new WebSocket(`ws://${location.host}/live`);
    this.#socket.onopen = () => this.#waiting.forEach(({ message }) => this.#write(message));
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = ({ code, target }) => {
      if (code !== SERVICE_RESTART || target !== this.#socket) return;
      this.#changedOverAt = Date.now();
      this.#connect();
    };
  }

  #receive(data) {
    if (typeof data !== "string") {
      this.#socket.send("picture");
      return this.#listeners.onPicture(data);
    }
    const { state, reply, beat_s: beat } = JSON.parse(data);
    if (state) this.#listeners.onState(state);
    if (reply) this.#answer(reply);
    if (beat) {
      [this.#beat, this.#beatAt] = [beat, Date.now()];
      this.#write({ do: "here" });
    }
  }

  #answer({ number, error }) {
    this.#waiting.get(number)?.resolve(error);
    this.#waiting.delete(number);
  }
}
