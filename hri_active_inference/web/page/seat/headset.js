// The same room in a headset, through WebXR, with controllers or bare hands.

import { FROM_ROS, TO_ROS, vector } from "../scene/stage.js";
import * as THREE from "../scene/three.js";
import { Panel } from "./panel.js";
import { CROSS, TO_LEVEL } from "./room.js";

/** @type {XRHandJoint[]} */
const FINGERTIPS = ["index-finger-tip", "middle-finger-tip", "thumb-tip"];
const TO_OWN = TO_LEVEL.clone().invert();
const MOST_POINTS = 8;

/** @param {DOMPointReadOnly} point */
const pointOf = ({ x, y, z }) => new THREE.Vector3(x, y, z);
/** @param {DOMPointReadOnly} turn */
const turnOf = ({ x, y, z, w }) => new THREE.Quaternion(x, y, z, w);

/**
 * @param {THREE.BufferGeometry} geometry
 * @param {number} color
 */
const glowing = (geometry, color) =>
  new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ color }));

export class Headset {
  panel = new Panel();
  /** The headset's own space. It is moved so that the person's head is where the seat's eyes are. */
  #space = new THREE.Group();
  #dot = glowing(new THREE.RingGeometry(0.004, 0.014, 24), 0xe0311f);
  #points = Array.from({ length: MOST_POINTS }, () =>
    glowing(new THREE.SphereGeometry(0.01, 12, 8), 0x3d7bf0),
  );
  #rays = [0, 1].map(() =>
    glowing(new THREE.BoxGeometry(0.002, 0.002, 1).translate(0, 0, -0.5), 0x3d7bf0),
  );
  #isCentred = false;
  #room;

  static async isThere() {
    return (await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false)) ?? false;
  }

  /** @param {import("./room.js").Room} room */
  constructor(room) {
    this.#room = room;
    const { renderer, viewer, camera } = room.stage;
    renderer.xr.enabled = true;
    renderer.xr.setReferenceSpaceType("local");
    viewer.add(this.#space.add(camera, ...this.#points, ...this.#rays), this.panel);
    camera.add(this.#dot);
    this.#setVisible(false);
    const onScreen = camera.quaternion.clone();
    renderer.xr.addEventListener("sessionend", () => {
      this.#setVisible(false);
      this.#space.position.set(0, 0, 0);
      camera.position.set(0, 0, 0);
      camera.quaternion.copy(onScreen);
    });
  }

  get isOn() {
    return this.#room.stage.renderer.xr.isPresenting;
  }

  async enter() {
    const options = { optionalFeatures: ["hand-tracking"] };
    const session = await navigator.xr?.requestSession("immersive-vr", options);
    if (!session) return;
    session.addEventListener("select", (event) => this.#select(event));
    await this.#room.stage.renderer.xr.setSession(session);
    this.panel.visible = true;
    this.recentre();
  }

  recentre() {
    this.#isCentred = false;
  }

  /**
   * A dot that turns with the head, so that the eye in the head can be compared with it.
   * @param {number[]} direction none hides it
   */
  placeDot(direction) {
    this.#dot.visible = this.isOn && direction.length > 0;
    if (this.#dot.visible) this.#dot.position.copy(vector(direction).applyQuaternion(FROM_ROS));
    this.#dot.material.depthTest = false;
    this.#dot.renderOrder = 1;
  }

  /**
   * Null while the person cannot see the scene, or their head is not tracked.
   * @param {XRFrame} frame
   * @param {boolean} isPointing whether there are buttons to point at
   */
  read(frame, isPointing) {
    const space = this.#room.stage.renderer.xr.getReferenceSpace();
    const head = space && frame.getViewerPose(space)?.transform;
    if (!head || frame.session.visibilityState !== "visible") return null;
    if (!this.#isCentred) this.#space.position.copy(pointOf(head.position).negate());
    this.#isCentred = true;
    this.#space.updateWorldMatrix(true, false);

    const sources = [...frame.session.inputSources];
    const places = sources.flatMap(({ hand, gripSpace }) => {
      const joints = FINGERTIPS.flatMap((name) => hand?.get(name) ?? []);
      if (hand) return joints.map((joint) => frame.getJointPose?.(joint, space));
      return gripSpace ? frame.getPose(gripSpace, space) : [];
    });
    const tips = places.flatMap((pose) => (pose ? pointOf(pose.transform.position) : []));
    this.#points.forEach((point, place) => {
      point.visible = place < tips.length;
      if (point.visible) point.position.copy(tips[place]);
    });
    this.#rays.forEach((ray, place) => {
      const pose = sources[place] && frame.getPose(sources[place].targetRaySpace, space);
      ray.visible = isPointing && !!pose;
      if (pose) ray.position.copy(pointOf(pose.transform.position));
      if (pose) ray.quaternion.copy(turnOf(pose.transform.orientation));
    });

    const inScene = tips.map((tip) => this.#space.localToWorld(tip.clone()));
    const [nearest] = inScene
      .map((tip) => tip.clone().applyQuaternion(TO_ROS).sub(CROSS))
      .sort((a, b) => a.length() - b.length());
    const turn = TO_OWN.clone().multiply(TO_ROS).multiply(turnOf(head.orientation));
    const eyes = pointOf(head.position).add(this.#space.position);
    return {
      /** Whether each tracked fingertip or controller is on the object. */
      contacts: inScene.map((tip) => this.#room.isOnObject(tip)),
      pose: {
        head: turn.multiply(FROM_ROS).toArray(),
        pointer: vector([1, 0, 0]).applyQuaternion(turn).toArray(),
        eyes: eyes.applyQuaternion(TO_ROS).applyQuaternion(TO_OWN).toArray(),
        hand: nearest?.toArray() ?? [],
      },
    };
  }

  /** @param {XRInputSourceEvent} event */
  #select({ frame, inputSource }) {
    const space = this.#room.stage.renderer.xr.getReferenceSpace();
    const ray = space && frame.getPose(inputSource.targetRaySpace, space)?.transform;
    if (!ray) return;
    const ahead = new THREE.Vector3(0, 0, -1).applyQuaternion(turnOf(ray.orientation));
    const caster = new THREE.Raycaster(pointOf(ray.position), ahead);
    caster.ray.applyMatrix4(this.#space.matrixWorld);
    this.panel.press(caster);
  }

  /** @param {boolean} isVisible */
  #setVisible(isVisible) {
    for (const part of [this.panel, this.#dot, ...this.#points, ...this.#rays]) {
      part.visible = isVisible;
    }
  }
}
