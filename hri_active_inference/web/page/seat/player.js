// Plays one seat: shows each view that the task sends, and tells it what the person does.

import { byId, setText } from "../shared/dom.js";
import { placeDot, showCard } from "./card.js";
import { Headset } from "./headset.js";
import { Room } from "./room.js";
import { Trial } from "./trial.js";

/** @typedef {import("./types.js").View} View */
/** @typedef {import("./types.js").Setup} Setup */
/** @typedef {import("../shared/connection.js").Connection} Connection */

const POSE_MS = { moving: 12, still: 80 };
const REACH_MS = 400; // for which a touch on a screen is drawn as a hand, for the partner
const FRAMES_KEPT = 15;

export class Player {
  /** @type {View | undefined} */
  #view;
  /** @type {Trial | undefined} */
  #trial;
  /** @type {number[]} */
  #pointer = [];
  /** @type {number[] | null} a dot's direction, until the task has been told of it */
  #newDot = null;
  /** @type {boolean[]} */
  #contacts = [];
  /** @type {number[]} */
  #framesMs = [];
  #reach = { hand: [0, 0, 0], untilMs: 0 };
  #posedMs = 0;
  #setup;
  #connection;
  #room;
  #headset;

  /**
   * @param {Setup} setup
   * @param {Connection} connection
   */
  static async load(setup, connection) {
    const room = new Room(byId("scene"), setup.row_m);
    await room.load(setup.looks);
    return new Player(setup, connection, room, await Headset.isThere());
  }

  /**
   * @param {Setup} setup
   * @param {Connection} connection
   * @param {Room} room
   * @param {boolean} hasHeadset
   */
  constructor(setup, connection, room, hasHeadset) {
    this.#setup = setup;
    this.#connection = connection;
    this.#room = room;
    this.#headset = new Headset(room);

    const button = byId("headset");
    button.hidden = !hasHeadset;
    button.textContent = setup.texts.enter_headset;
    button.onclick = async () => {
      button.blur();
      await this.#headset.enter().catch((error) => setText(byId("link"), error.message));
      if (this.#view) this.#showInHeadset(this.#view);
    };
    addEventListener("pointermove", (event) => {
      if (setup.sends_pointer) this.#pointer = room.directionOf(event);
    });
    addEventListener("pointerdown", (event) => {
      if (event.button === 0 && room.pointsAtObject(event)) this.#touch(event.timeStamp);
    });
    addEventListener("keydown", (event) => {
      if (![" ", "Enter"].includes(event.key) || event.target instanceof HTMLButtonElement) return;
      if (!event.repeat) this.#touch(event.timeStamp);
    });
    room.stage.run((timeMs, frame) => this.#frame(timeMs, frame));
  }

  /** @param {View} view */
  show(view) {
    const isNew = view.key !== this.#trial?.key;
    if (isNew || !view.look) this.#trial?.end();
    if (isNew && view.look) {
      this.#trial = new Trial(view, this.#connection, (isShown) => this.#setShown(view, isShown));
    }
    if (view.screen === "check") {
      const onScreen = placeDot(view.direction, this.#setup);
      this.#newDot = this.#headset.isOn ? view.direction : onScreen;
    }
    // The same view comes again after a lost connection, and must not wipe a half-typed answer.
    if (JSON.stringify(view) !== JSON.stringify(this.#view)) {
      this.#room.arrange(view.screen === "cross" || (isNew && !!view.look), view.has_partner);
      showCard(view, this.#setup, (text) => this.#reply(view, text));
    }
    this.#view = view;
    this.#showInHeadset(view);
  }

  /** @param {import("./types.js").PartnerPose} pose */
  movePartner(pose) {
    this.#room.movePartner(pose);
  }

  /** @param {string} text */
  disconnect(text) {
    this.#trial?.end();
    if (this.#view) this.#showInHeadset({ ...this.#view, screen: "message", direction: [], text });
  }

  /** @param {View} view */
  #showInHeadset(view) {
    if (!this.#headset.isOn) return;
    this.#headset.placeDot(view.direction);
    this.#headset.panel.show(view, this.#setup.texts, (text) => this.#reply(view, text));
  }

  /**
   * @param {View} view
   * @param {string} text
   */
  #reply({ key, screen }, text) {
    if (screen === "instructions") this.#headset.recentre();
    this.#connection.send({ type: "reply", key, text });
  }

  /**
   * @param {View} view
   * @param {boolean} isShown
   */
  #setShown(view, isShown) {
    if (isShown) this.#room.showObject(view);
    else this.#room.hideObject();
    this.#contacts = [];
    setText(byId("object"), isShown ? (this.#setup.looks[view.look]?.name ?? "●") : "");
  }

  /** @param {number} timeMs */
  #touch(timeMs) {
    const hand = [0, this.#view?.left_m ?? 0, 0];
    if (this.#trial?.touch(timeMs)) this.#reach = { hand, untilMs: timeMs + REACH_MS };
  }

  /**
   * @param {number} timeMs
   * @param {XRFrame} [frame]
   */
  #frame(timeMs, frame) {
    const connection = this.#connection;
    const periodMs = this.#period(timeMs);
    if (!connection.isMapped) return;
    const displayMs = frame?.predictedDisplayTime;
    this.#trial?.frame(timeMs, periodMs, displayMs);
    const time_s = connection.toNode(displayMs ?? timeMs);
    if (this.#newDot) {
      connection.send({ type: "shown", key: this.#view?.key, time_s, direction: this.#newDot });
      this.#newDot = null;
    }
    if (this.#view?.until_s) {
      setText(byId("countdown"), `${Math.max(0, Math.ceil(this.#view.until_s - time_s))}`);
    }

    const hand = timeMs < this.#reach.untilMs ? this.#reach.hand : [];
    const pose = frame ? this.#track(frame, displayMs ?? timeMs) : { pointer: this.#pointer, hand };
    const everyMs = frame || this.#setup.sends_pointer ? POSE_MS.moving : POSE_MS.still;
    if (pose && timeMs - this.#posedMs >= everyMs) {
      this.#posedMs = timeMs;
      const device = frame ? "headset" : "screen";
      connection.send({
        type: "pose",
        time_s,
        device,
        round_trip_s: connection.roundTripS,
        ...pose,
      });
    }
  }

  /**
   * @param {XRFrame} frame
   * @param {number} timeMs
   */
  #track(frame, timeMs) {
    const hasButtons = ["instructions", "question"].includes(this.#view?.screen ?? "");
    const tracked = this.#headset.read(frame, hasButtons);
    if (!tracked) return null;
    // A hand that is already there when the object appears has not reached for it.
    const before = this.#contacts;
    this.#contacts = tracked.contacts;
    if (tracked.contacts.some(Boolean) && before.length && !before.some(Boolean)) {
      this.#touch(timeMs);
    }
    return tracked.pose;
  }

  /**
   * The median time between recent frames.
   * @param {number} timeMs
   */
  #period(timeMs) {
    const frames = [...this.#framesMs.slice(-FRAMES_KEPT), timeMs];
    this.#framesMs = frames;
    const gaps = frames.slice(1).map((time, place) => time - frames[place]);
    return gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? 1000 / 60;
  }
}
