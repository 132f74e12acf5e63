// What a seat sees in 3D: the cross, the objects and the partner.
//
// A seat's own axes have x from its eyes to the cross, y to the left and z up. Places that go to
// or come from the task are level, and measured from the cross.

import { Avatar } from "../scene/avatar.js";
import { makeThing } from "../scene/objects.js";
import { Stage, TO_ROS, vector } from "../scene/stage.js";
import * as THREE from "../scene/three.js";

export const CROSS = vector([0, 0, 0.24]);
export const EYES = vector([-0.55, 0, 0.42]);
/** Turns a seat's own axes into level ones. */
export const TO_LEVEL = new THREE.Quaternion().setFromAxisAngle(
  vector([0, 1, 0]),
  Math.atan2(EYES.z - CROSS.z, CROSS.x - EYES.x),
);
const ACROSS = new THREE.Quaternion(0, 0, 1, 0).multiply(TO_LEVEL);
const MARGIN_M = 0.02; // about an object, within which it counts as touched
const ALL_PIXELS = 64e6; // of a design's pictures together

function makeCross() {
  const cross = new THREE.Group();
  for (const [color, long, wide, x] of [
    [0x10141b, 0.046, 0.012, 0.002],
    [0xffffff, 0.04, 0.006, 0],
  ]) {
    const material = new THREE.MeshBasicMaterial({ color });
    for (const size of [
      [0.001, long, wide],
      [0.001, wide, long],
    ]) {
      cross.add(new THREE.Mesh(new THREE.BoxGeometry(...size).translate(x, 0, 0), material));
    }
  }
  cross.position.copy(CROSS);
  cross.quaternion.copy(TO_LEVEL);
  return cross;
}

export class Room {
  /** @type {Map<string, import("../scene/objects.js").Thing>} */
  #things = new Map();
  /** @type {THREE.Object3D | undefined} */
  #shown;
  #box = new THREE.Box3();
  #cross = makeCross();
  #partner = new Avatar([-EYES.x, EYES.y, EYES.z]);

  /**
   * @param {HTMLElement} parent
   * @param {number} rowM the length of the row in which objects appear
   */
  constructor(parent, rowM) {
    this.stage = new Stage(parent);
    const acrossDeg = THREE.MathUtils.radToDeg(2 * Math.atan2(rowM / 2 + 0.2, -EYES.x));
    this.stage.lookFrom(EYES.toArray(), CROSS.toArray(), 56, acrossDeg);
    this.stage.setTable(0.8, Math.max(1.3, rowM + 0.4));
    this.stage.world.add(this.#cross, this.#partner);
  }

  /**
   * Loads and draws every object once, so that none is late at its onset.
   * @param {import("./types.js").Setup["looks"]} looks
   */
  async load(looks) {
    const entries = Object.entries(looks);
    const pixels = Math.min(1024, Math.floor(Math.sqrt(ALL_PIXELS / entries.length)));
    for (const [name, look] of entries) {
      const thing = await makeThing(look, pixels).catch((error) => {
        const kind = look.model ? "model" : "picture";
        throw new Error(`An object's ${kind} cannot be shown: ${error.message}`);
      });
      thing.position.copy(CROSS);
      this.#things.set(name, thing);
      this.stage.world.add(thing);
    }
    const { renderer, scene, camera } = this.stage;
    renderer.setScissorTest(true);
    renderer.setScissor(0, 0, 0, 0);
    renderer.render(scene, camera);
    renderer.setScissorTest(false);
    for (const thing of this.#things.values()) thing.removeFromParent();
    this.arrange(false, false);
  }

  /**
   * @param {boolean} hasCross
   * @param {boolean} hasPartner
   */
  arrange(hasCross, hasPartner) {
    this.#cross.visible = hasCross;
    this.#partner.visible = hasPartner;
    this.stage.invalidate();
  }

  /** @param {import("./types.js").View} view */
  showObject({ look, handle, left_m }) {
    const thing = this.#things.get(look);
    if (!thing) return;
    thing.setHandle(handle);
    thing.position.y = left_m;
    this.stage.world.add(thing).updateWorldMatrix(true, true);
    this.#box.setFromObject(thing).expandByScalar(MARGIN_M);
    this.#shown = thing;
    this.#cross.visible = false;
    this.stage.invalidate();
  }

  hideObject() {
    this.#shown?.removeFromParent();
    this.#box.makeEmpty();
    this.stage.invalidate();
  }

  /** @param {THREE.Vector3} point in the scene's axes */
  isOnObject(point) {
    return this.#box.containsPoint(point);
  }

  /** @param {PointerEvent} pointer */
  pointsAtObject(pointer) {
    return !this.#box.isEmpty() && this.stage.rayAt(pointer).ray.intersectsBox(this.#box);
  }

  /**
   * In the seat's own axes.
   * @param {PointerEvent} pointer
   */
  directionOf(pointer) {
    const level = this.stage.rayAt(pointer).ray.direction.applyQuaternion(TO_ROS);
    return level.applyQuaternion(TO_LEVEL.clone().invert()).toArray();
  }

  /** @param {import("./types.js").PartnerPose} pose */
  movePartner({ gaze, head, hand }) {
    const turned = (/** @type {number[]} */ own) => vector(own).applyQuaternion(ACROSS).toArray();
    if (gaze.length) this.#partner.look(turned(gaze), head.length ? turned(head) : null);
    this.#partner.reach(hand.length ? vector(hand).add(CROSS).toArray() : null);
    if (this.#partner.visible) this.stage.invalidate();
  }
}
