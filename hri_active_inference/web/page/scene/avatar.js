// A person across the table: head, eyes, trunk and one working hand. All points are the world's.

import { solid, vector } from "./stage.js";
import * as THREE from "./three.js";

/** @typedef {import("./stage.js").Point} Point */

const SKIN = 0xaab4c4;
const SHIRT = 0x4f6d9a;
const HEAD_SHARE = 0.35; // of a turn of gaze, if the head is not tracked
const AHEAD = new THREE.Vector3(1, 0, 0);
const ALONG = new THREE.Vector3(0, 1, 0); // of three.js's cylinders

/** @param {number} radius */
const ball = (radius) => new THREE.SphereGeometry(radius, 20, 14);

/** @param {THREE.Vector3} direction */
function turnTo({ x, y, z }) {
  const angles = new THREE.Euler(0, -Math.atan2(z, Math.hypot(x, y)), Math.atan2(y, x), "ZYX");
  return new THREE.Quaternion().setFromEuler(angles);
}

/** An open hand, with its fingers along x and their tips at the origin. */
export function makeHand(color = SKIN) {
  const hand = new THREE.Group();
  hand.add(solid(ball(0.04).scale(1.15, 1, 0.42).translate(-0.09, 0, 0), color));
  for (const y of [-0.027, -0.009, 0.009, 0.027]) {
    const finger = new THREE.CapsuleGeometry(0.008, 0.055, 3, 8).rotateZ(Math.PI / 2);
    hand.add(solid(finger.translate(-0.033 - Math.abs(y) / 3, y, 0), color));
  }
  const thumb = new THREE.CapsuleGeometry(0.009, 0.045, 3, 8).rotateZ(-0.8);
  return hand.add(solid(thumb.translate(-0.075, 0.05, 0), color));
}

export const makeArm = () =>
  solid(new THREE.CylinderGeometry(0.024, 0.036, 1, 12).translate(0, 0.5, 0), SHIRT);

/**
 * @param {THREE.Object3D} arm
 * @param {THREE.Object3D} hand
 * @param {THREE.Vector3} tips
 * @param {THREE.Vector3} along from the shoulder to the tips
 */
export function stretch(arm, hand, tips, along) {
  arm.scale.y = Math.max(0.01, along.length() - 0.12);
  arm.quaternion.setFromUnitVectors(ALONG, along.clone().normalize());
  hand.position.copy(tips);
  hand.quaternion.copy(turnTo(along));
}

export class Avatar extends THREE.Group {
  #head = new THREE.Group();
  #eyes = [-0.036, 0.036].map((y) => {
    const eye = solid(ball(0.023), 0xffffff);
    eye.add(solid(ball(0.0125).translate(0.0135, 0, 0), 0x14181f));
    eye.position.set(0.075, y, 0);
    return eye;
  });
  #hand = makeHand();
  #arm = makeArm();
  #shoulder = new THREE.Vector3(0, -0.17, -0.22);

  /**
   * @param {Point} eyes the middle of the head
   * @param {number} heading in radians about z; π faces the viewer
   * @param {boolean} hasArms false where tracked hands are drawn instead
   */
  constructor(eyes, heading = Math.PI, hasArms = true) {
    super();
    this.position.fromArray(eyes);
    this.rotation.z = heading;
    this.updateMatrix();
    const nose = solid(ball(0.014).translate(0.093, 0, -0.032), SKIN);
    this.#head.add(solid(ball(0.095).scale(1, 0.95, 1.15), SKIN), nose, ...this.#eyes);
    const trunk = new THREE.CapsuleGeometry(0.15, 0.35, 8, 20).rotateX(Math.PI / 2);
    const neck = new THREE.CylinderGeometry(0.04, 0.04, 0.1, 12).rotateX(Math.PI / 2);
    this.#arm.position.copy(this.#shoulder);
    this.add(this.#head);
    this.add(solid(trunk.scale(0.7, 1.3, 1).translate(-0.02, 0, -0.46), SHIRT));
    this.add(solid(neck.translate(-0.01, 0, -0.12), SKIN));
    const idleArm = new THREE.CapsuleGeometry(0.036, 0.3, 4, 12).rotateX(Math.PI / 2 + 0.15);
    if (hasArms) this.add(this.#hand, this.#arm, solid(idleArm.translate(0, 0.2, -0.39), SHIRT));
    this.reach(null);
  }

  /**
   * @param {Point} gaze a direction
   * @param {Point | null} head the head's direction, if that is known
   */
  look(gaze, head = null) {
    const inward = this.quaternion.clone().invert();
    const own = (/** @type {Point} */ point) => vector(point).applyQuaternion(inward).normalize();
    this.#head.quaternion.copy(
      turnTo(head ? own(head) : AHEAD.clone().lerp(own(gaze), HEAD_SHARE)),
    );
    const inHead = this.#head.quaternion
      .clone()
      .invert()
      .multiply(turnTo(own(gaze)));
    for (const eye of this.#eyes) eye.quaternion.copy(inHead);
  }

  /** @param {Point | null} fingertips null rests the hand */
  reach(fingertips) {
    const tips = fingertips ? this.toOwn(vector(fingertips)) : new THREE.Vector3(0.3, -0.17, -0.36);
    stretch(this.#arm, this.#hand, tips, tips.clone().sub(this.#shoulder));
  }

  /** @param {THREE.Vector3} point */
  toOwn(point) {
    return point.clone().applyMatrix4(this.matrix.clone().invert());
  }

  /** @param {boolean} isLeft */
  shoulder(isLeft) {
    const { x, y, z } = this.#shoulder;
    return new THREE.Vector3(x, isLeft ? -y : y, z).applyMatrix4(this.matrix);
  }
}
