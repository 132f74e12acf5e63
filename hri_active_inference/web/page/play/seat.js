// The table in 3D from the player's seat, and their pointer in it.

import { whyNoScene } from "../scene/load.js";
import { byId, setText } from "../shared/dom.js";

const EYES = [0.82, 0, 0.8]; // above and behind the person's own, so that both hands are in sight
const TARGET = [-0.22, 0, 0.19];
const POINT_EVERY_MS = 30;

/**
 * @param {import("./types.js").Send} send
 * @returns {Promise<(moment: import("../scene/table.js").Moment) => void>} shows a moment
 */
export async function takeSeat(send) {
  const [parent, note] = [byId("scene"), byId("scene-note")];
  const why = await whyNoScene();
  if (why) {
    parent.hidden = true;
    setText(note, `${why} You can play with the buttons.`);
    return () => {};
  }
  const scene = new (await import("../scene/table.js")).TableScene(parent, true);
  scene.stage.lookFrom(EYES, TARGET, 57, 56);

  /** @type {PointerEvent | null} the newest that has not been sent */
  let moved = null;
  let isPressed = false;
  const point = () => {
    if (moved) send({ type: "point", ...scene.at(moved), is_pressed: isPressed });
    moved = null;
  };
  /** @type {(event: PointerEvent, pressed: boolean) => void} */
  const press = (event, pressed) => {
    [moved, isPressed] = [event, pressed];
    point();
  };
  setInterval(point, POINT_EVERY_MS);
  parent.onpointermove = (event) => {
    moved = event;
  };
  parent.onpointerdown = (event) => {
    if (event.button) return;
    parent.setPointerCapture(event.pointerId);
    press(event, true);
  };
  parent.onpointerup = (event) => {
    const { id } = scene.at(event);
    if (id && isPressed) send({ type: "take", id });
    press(event, false);
  };
  parent.onpointercancel = (event) => press(event, false);
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape") isPressed = false;
  });
  return (moment) => {
    scene.show(moment);
    setText(note, scene.note);
  };
}
