// One showing of an object, timed by the frames in which it is really drawn.

export class Trial {
  /** @type {"due" | "drawn" | "shown" | "leaving" | "over"} */
  #state = "due";
  #onsetMs = 0;
  #view;
  #connection;
  #setShown;

  /**
   * @param {import("./types.js").View} view
   * @param {import("../shared/connection.js").Connection} connection
   * @param {(isShown: boolean) => void} setShown
   */
  constructor(view, connection, setShown) {
    this.key = view.key;
    this.#view = view;
    this.#connection = connection;
    this.#setShown = setShown;
  }

  /**
   * Call before each frame is drawn. A headset says when its frame will be seen. On a screen, a
   * frame has been put up when the next one begins.
   * @param {number} timeMs when the frame begins
   * @param {number} periodMs
   * @param {number | undefined} displayMs
   */
  frame(timeMs, periodMs, displayMs) {
    const latestMs = (displayMs ?? timeMs + periodMs) + periodMs / 2;
    if (this.#state === "drawn") this.#begin(timeMs);
    if (this.#state === "leaving") this.end();
    if (this.#state === "due" && latestMs >= this.#connection.toPage(this.#view.onset_s)) {
      this.#state = "drawn";
      this.#setShown(true);
      if (displayMs !== undefined) this.#begin(displayMs);
    } else if (
      this.#state === "shown" &&
      latestMs >= this.#onsetMs + 1000 * this.#view.duration_s
    ) {
      this.#state = "leaving";
      this.#setShown(false);
    }
  }

  /**
   * Returns whether it counted.
   * @param {number} timeMs when the person touched the object
   */
  touch(timeMs) {
    const after_s = (timeMs - this.#onsetMs) / 1000;
    const isThere = this.#state === "shown" || this.#state === "leaving";
    if (!isThere || after_s < 0 || after_s > this.#view.duration_s) return false;
    this.#connection.send({ type: "touched", key: this.key, after_s });
    this.end();
    return true;
  }

  end() {
    if (this.#state === "over") return;
    this.#state = "over";
    this.#setShown(false);
    this.#connection.send({ type: "hidden", key: this.key });
  }

  /** @param {number} onsetMs */
  #begin(onsetMs) {
    this.#state = "shown";
    this.#onsetMs = onsetMs;
    const time_s = this.#connection.toNode(onsetMs);
    this.#connection.send({ type: "shown", key: this.key, time_s });
  }
}
