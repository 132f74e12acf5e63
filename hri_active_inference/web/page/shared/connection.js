// The page's end of a `Channel`. It reconnects by itself, and maps the page's clock onto the node's.

const REPLACED = 4000;
const RETRY_MS = 500;
const FIRST_PINGS = 8;
const PING_MS = 500;
const PINGS_KEPT = 40;
const SILENCE_MS = 5000;

/** @typedef {"open" | "lost" | "replaced"} LinkState */

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {{ trip: number, offset: number }[]} in milliseconds */
  #pings = [];
  #best = { trip: 0, offset: 0 };
  #heard = 0;
  #timer;
  #onMessage;
  #onState;

  /**
   * @param {(message: any) => void} onMessage
   * @param {(state: LinkState) => void} onState
   */
  constructor(onMessage, onState) {
    this.#onMessage = onMessage;
    this.#onState = onState;
    this.#open();
    this.#timer = setInterval(() => this.#keepUp(), PING_MS);
  }

  /** Whether enough pings have come back for `toNode` and `toPage` to be trusted. */
  get isMapped() {
    return this.#pings.length >= FIRST_PINGS;
  }

  /** The quickest recent round trip. Half of it bounds the error of the mapping. */
  get roundTripS() {
    return this.#best.trip / 1000;
  }

  /** @param {number} pageMs as from `performance.now()` */
  toNode(pageMs) {
    return (pageMs + this.#best.offset) / 1000;
  }

  /** @param {number} nodeS */
  toPage(nodeS) {
    return nodeS * 1000 - this.#best.offset;
  }

  /** @param {{ type: string, [key: string]: unknown }} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** For good, once the node has said its last. */
  close() {
    clearInterval(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
  }

  #open() {
    const socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
    this.#socket = socket;
    this.#pings = [];
    this.#heard = performance.now();
    socket.onopen = () => {
      this.#ping();
      this.#onState("open");
    };
    socket.onmessage = (event) => {
      this.#heard = performance.now();
      const message = JSON.parse(event.data);
      if (message.type === "pong") this.#onPong(message.sent, message.time_s, event.timeStamp);
      else this.#onMessage(message);
    };
    socket.onclose = (event) => this.#lose(event.code === REPLACED);
  }

  /** @param {boolean} isReplaced */
  #lose(isReplaced) {
    if (this.#socket) {
      Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    }
    this.#socket = null;
    this.#pings = [];
    this.#onState(isReplaced ? "replaced" : "lost");
    if (!isReplaced) setTimeout(() => this.#open(), RETRY_MS);
  }

  #keepUp() {
    // A hidden tab's timers are slowed, so its silence means nothing.
    if (document.hidden) this.#heard = performance.now();
    if (this.#socket && performance.now() - this.#heard > SILENCE_MS) this.#lose(false);
    else this.#ping();
  }

  #ping() {
    this.send({ type: "ping", sent: performance.now() });
  }

  /**
   * @param {number} sent
   * @param {number} nodeS
   * @param {number} received
   */
  #onPong(sent, nodeS, received) {
    const ping = { trip: received - sent, offset: nodeS * 1000 - (sent + received) / 2 };
    // Two pings that cannot both be true mean that one of the clocks has jumped.
    const agrees = (/** @type {typeof ping} */ other) =>
      Math.abs(other.offset - ping.offset) <= (other.trip + ping.trip) / 2 + 5;
    this.#pings = [...this.#pings.filter(agrees).slice(1 - PINGS_KEPT), ping];
    this.#best = this.#pings.reduce((best, other) => (other.trip < best.trip ? other : best));
    if (!this.isMapped) this.#ping();
  }
}
