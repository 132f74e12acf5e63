// The table as the server describes it: objects, the person, and the robot.

import { element, setText } from "../shared/dom.js";
import { Avatar, makeArm, makeHand, stretch } from "./avatar.js";
import { Glide } from "./glide.js";
import { isDrawnInSoftware } from "./load.js";
import { Robot } from "./robot.js";
import { Stage, solid, vector } from "./stage.js";
import * as THREE from "./three.js";

/**
 * @typedef {import("./robot.js").Placed} Placed
 * @typedef {"self" | "partner"} Side
 *
 * @typedef {object} About
 * @property {string} id
 * @property {string} name
 * @property {number[]} size
 * @property {boolean} is_seen
 * @property {Side | "turns" | "unsettled"} whose
 * @property {boolean} is_claimed
 * @property {Side[]} looked_at_by
 * @typedef {Placed & About} Lying
 *
 * @typedef {object} Moment
 * @property {number[][] | null} table
 * @property {Lying[]} objects
 * @property {Partial<Record<Side, number[][]>>} rays
 * @property {(number[] | null)[]} hands
 * @property {string} robot
 * @property {(Placed & { link: string }) | null} anchor
 * @property {Record<string, number>} joints
 * @property {string} [note]
 */

const COLORS = { self: 0x2f6fe0, partner: 0xee7a1c, turns: 0x8a5cd0, unsettled: 0x9aa3b1 };
const SIDES = /** @type {const} */ (["self", "partner"]);
const UNKNOWN_SIZE_M = 0.05;
const LONGEST_RAY_M = 0.8;
const CUBE = new THREE.BoxGeometry();
const BEAM = new THREE.CylinderGeometry(0.004, 0.002, 1, 6).translate(0, 0.5, 0);
const RINGS = {
  self: new THREE.RingGeometry(1, 1.22, 32),
  partner: new THREE.RingGeometry(1.26, 1.48, 32),
};

/**
 * @param {THREE.BufferGeometry} geometry
 * @param {Side} side
 */
const mark = (geometry, side) =>
  new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ color: COLORS[side] }));

/** One object: its box in its owner's colour, a ring for each who looks at it, and its name. */
class Item extends THREE.Group {
  box = solid(CUBE, 0);
  label = element("span");
  #rings = { self: mark(RINGS.self, "self"), partner: mark(RINGS.partner, "partner") };

  constructor() {
    super();
    this.box.material.transparent = true;
    this.add(this.box, ...Object.values(this.#rings));
  }

  /** @param {Lying} lying */
  show(lying) {
    const { scale, quaternion, material } = this.box;
    this.position.fromArray(lying.position);
    scale.fromArray(lying.size.map((side) => side || UNKNOWN_SIZE_M));
    quaternion.fromArray(lying.orientation).normalize();
    material.color.set(COLORS[lying.whose]);
    material.opacity = lying.is_seen ? 1 : 0.55;
    material.emissive.set(lying.is_claimed ? 0x663000 : 0);
    for (const side of SIDES) {
      const ring = this.#rings[side];
      ring.visible = lying.looked_at_by.includes(side);
      ring.scale.setScalar(Math.hypot(scale.x, scale.y) / 2 + 0.012);
      ring.position.z = 0.006 - scale.z / 2;
    }
    setText(this.label, lying.name);
    this.label.className = `label ${lying.whose}`;
  }
}

export class TableScene {
  /** In the frame of the server's points. */
  #frame = new THREE.Group();
  /** @type {Map<string, Item>} */
  #items = new Map();
  #figures = { self: new Avatar([0, 0, 0], 0, false), partner: new Avatar([0, 0, 0], 0, false) };
  #beams = { self: mark(BEAM, "self"), partner: mark(BEAM, "partner") };
  #hands = [makeHand(), makeHand()];
  #arms = [makeArm(), makeArm()];
  /** @type {Robot | null} */
  #robot = null;
  #robotKey = "";
  #tableKey = "";
  #problem = "";
  /** @type {Moment | null} as drawn */
  #moment = null;
  #glide = new Glide();
  #parent;
  #isSeated;

  /**
   * @param {HTMLElement} parent
   * @param {boolean} isSeated whether the viewer is the person, whose head is then not drawn
   */
  constructor(parent, isSeated = false) {
    this.#parent = parent;
    this.#isSeated = isSeated;
    this.stage = new Stage(parent, isDrawnInSoftware);
    this.#frame.add(...Object.values(this.#figures), ...Object.values(this.#beams));
    this.#frame.add(...this.#hands, ...this.#arms);
    this.#frame.visible = false;
    this.stage.world.add(this.#frame);
    this.stage.run(() => this.#draw());
    new ResizeObserver(() => this.placeLabels()).observe(parent);
  }

  /** What could not be drawn as it is. */
  get note() {
    return this.#moment?.note || this.#problem;
  }

  /** @param {Moment} moment */
  show(moment) {
    this.#glide.aimAt(moment, performance.now());
    if (moment.robot !== this.#robotKey) this.#loadRobot(moment.robot);
  }

  #draw() {
    const moment = this.#glide.at(performance.now());
    if (!moment || moment === this.#moment) return;
    this.#moment = moment;
    this.#frame.visible = true;
    this.#showTable(moment.table);
    this.#showObjects(moment.objects);
    for (const side of SIDES) this.#showGaze(side, moment);
    this.#showHands(moment);
    this.#poseRobot();
    this.placeLabels();
    this.stage.invalidate();
  }

  /**
   * What lies under a pointer: an object, or else a point of the table's plane, or else nothing.
   * @param {{ clientX: number, clientY: number }} pointer
   * @returns {{ id?: string, point?: number[] }}
   */
  at(pointer) {
    const { ray } = this.stage.rayAt(pointer);
    ray.applyMatrix4(this.#frame.matrixWorld.clone().invert());
    const gap = (/** @type {Item} */ item) =>
      ray.distanceToPoint(item.position) / item.box.scale.length();
    const [nearest] = [...this.#items].sort(([, a], [, b]) => gap(a) - gap(b));
    if (nearest && gap(nearest[1]) < 0.5) return { id: nearest[0] };
    const top = new THREE.Plane(vector([0, 0, 1]), this.#frame.position.z);
    return { point: ray.intersectPlane(top, new THREE.Vector3())?.toArray() };
  }

  /** Call it after the viewer has moved. */
  placeLabels() {
    this.stage.scene.updateMatrixWorld();
    for (const { position, box, label } of this.#items.values()) {
      const top = this.#frame.localToWorld(position.clone().setZ(position.z + box.scale.z / 2));
      const { x, y, z } = top.project(this.stage.camera);
      label.hidden = Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1;
      label.style.left = `${50 + 50 * x}%`;
      label.style.top = `${50 - 50 * y}%`;
    }
  }

  /** @param {number[][] | null} corners */
  #showTable(corners) {
    this.stage.table.visible = Boolean(corners);
    if (!corners || `${corners}` === this.#tableKey) return;
    this.#tableKey = `${corners}`;
    const [low, high] = corners.map(vector);
    this.stage.setTable(high.x - low.x, high.y - low.y);
    this.#frame.position.set(-(low.x + high.x) / 2, -(low.y + high.y) / 2, -high.z);
  }

  /** @param {Lying[]} objects */
  #showObjects(objects) {
    const before = this.#items;
    this.#items = new Map(objects.map(({ id }) => [id, before.get(id) ?? new Item()]));
    for (const [id, item] of before) {
      if (this.#items.has(id)) continue;
      item.removeFromParent();
      item.label.remove();
    }
    for (const lying of objects) {
      const item = /** @type {Item} */ (this.#items.get(lying.id));
      item.show(lying);
      if (item.parent) continue;
      this.#frame.add(item);
      this.#parent.append(item.label);
    }
  }

  /**
   * A figure stays where its eyes were last seen, but only gaze that is known has a beam.
   * @param {Side} side
   * @param {Moment} moment
   */
  #showGaze(side, { rays, table, robot }) {
    const [figure, beam, ray] = [this.#figures[side], this.#beams[side], rays[side]];
    const isViewer = side === "partner" && this.#isSeated;
    beam.visible = Boolean(ray) && !isViewer;
    if (ray) figure.userData.isPlaced = true;
    figure.visible = Boolean(figure.userData.isPlaced) && !isViewer;
    if (side === "self" && robot) figure.visible = false;
    if (!ray) return;
    const [eyes, gaze] = ray.map(vector);
    const ahead = table ? this.#frame.position.clone().negate().sub(eyes) : gaze;
    figure.position.lerp(eyes, figure.position.distanceTo(eyes) < 0.05 ? 0.1 : 1);
    figure.rotation.z = Math.atan2(ahead.y, ahead.x);
    figure.updateMatrix();
    figure.look(ray[1]);
    const toTable = (-this.#frame.position.z - eyes.z) / gaze.normalize().z;
    beam.position.copy(figure.position);
    beam.scale.y = table && toTable > 0 && toTable < 2 * LONGEST_RAY_M ? toTable : LONGEST_RAY_M;
    beam.quaternion.setFromUnitVectors(vector([0, 1, 0]), gaze);
  }

  /** @param {Moment} moment */
  #showHands({ hands }) {
    const person = this.#figures.partner;
    const points = hands.map((point) => point && vector(point));
    const [first, second] = points.map((point) => point && person.toOwn(point).y);
    const isFirstLeft = (first ?? 0) > (second ?? 0);
    this.#hands.forEach((hand, index) => {
      const [point, arm] = [points[index], this.#arms[index]];
      hand.visible = Boolean(point);
      arm.visible = hand.visible && Boolean(person.userData.isPlaced);
      if (!point) return;
      const shoulder = person.shoulder(isFirstLeft === (index === 0));
      const along = arm.visible ? point.clone().sub(shoulder) : vector([-1, 0, 0]);
      arm.position.copy(shoulder);
      stretch(arm, hand, point, along);
    });
  }

  /** @param {string} key */
  async #loadRobot(key) {
    this.#robotKey = key;
    this.#robot?.removeFromParent();
    this.#robot = null;
    this.#problem = "";
    if (!key) return;
    /** @type {import("./robot.js").Drawing | null} */
    const drawing = await fetch("robot")
      .then((response) => response.json())
      .catch(() => null);
    if (this.#robotKey !== key) return;
    if (drawing?.key !== key) {
      this.#robotKey = ""; // the next moment tries again
      return;
    }
    this.#problem = drawing.note;
    try {
      this.#robot = new Robot(drawing, (problem) => {
        this.#problem ||= problem;
        this.stage.invalidate();
      });
      this.#frame.add(this.#robot);
      this.#parent.dataset.robot = key;
    } catch {
      this.#problem = "The robot's URDF cannot be drawn; `check_urdf` tells why.";
    }
    this.#poseRobot();
    this.stage.invalidate();
  }

  #poseRobot() {
    const [robot, moment] = [this.#robot, this.#moment];
    if (!robot || !moment) return;
    robot.visible = Boolean(moment.anchor);
    if (moment.anchor) robot.pose(moment.joints, moment.anchor);
  }
}
