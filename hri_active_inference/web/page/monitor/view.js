// The 3D scene, seen from a place that the viewer turns about the table.

import { whyNoScene } from "../scene/load.js";
import { byId, setText } from "../shared/dom.js";
import { poll } from "./poll.js";

/** @typedef {import("../scene/table.js").Moment} Moment */

const PERIOD_MS = 80;
const TARGET = [0, 0, 0.22];
const DEGREES_A_PIXEL = 0.4;
/** @type {Record<string, [turn: number, rise: number, zoom?: number]>} */
const KEYS = {
  ArrowLeft: [-10, 0],
  ArrowRight: [10, 0],
  ArrowUp: [0, 5],
  ArrowDown: [0, -5],
  "+": [0, 0, 0.9],
  "-": [0, 0, 1.1],
};

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {HTMLElement} parent */
async function makeScene(parent) {
  const scene = new (await import("../scene/table.js")).TableScene(parent);
  let [turnDeg, riseDeg, distanceM] = [-66, 26, 2.05];
  const move = (turn = 0, rise = 0, zoom = 1) => {
    turnDeg = ((turnDeg + turn + 540) % 360) - 180;
    riseDeg = clamp(riseDeg + rise, 0, 85);
    distanceM = clamp(distanceM * zoom, 0.5, 8);
    const [a, b] = [turnDeg, riseDeg].map((degrees) => (degrees * Math.PI) / 180);
    const from = [Math.cos(a) * Math.cos(b), Math.sin(a) * Math.cos(b), Math.sin(b)];
    const eyes = TARGET.map((middle, axis) => middle + distanceM * from[axis]);
    scene.stage.lookFrom(eyes, TARGET, 34, 50);
    scene.placeLabels();
    parent.ariaValueNow = turnDeg.toFixed();
  };
  parent.onkeydown = (event) => {
    if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move(...KEYS[event.key]);
  };
  parent.onpointermove = ({ buttons, movementX, movementY }) => {
    if (buttons) move(-movementX * DEGREES_A_PIXEL, movementY * DEGREES_A_PIXEL);
  };
  move();
  return scene;
}

/** The section stays hidden until there is something to draw. */
export function followTable() {
  /** @type {import("../scene/table.js").TableScene | undefined} */
  let scene;
  let why = "";
  poll("scene", PERIOD_MS, async (/** @type {Moment | null} */ moment) => {
    const isEmpty = !(moment?.table || moment?.robot || Object.keys(moment?.rays ?? {}).length);
    if (!moment || isEmpty || why) return;
    byId("table").hidden = false;
    if (!scene) why = await whyNoScene();
    if (!why) scene ??= await makeScene(byId("scene"));
    scene?.show(moment);
    setText(byId("scene-note"), why || (scene?.note ?? ""));
  });
}
