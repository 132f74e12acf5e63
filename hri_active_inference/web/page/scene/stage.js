// The room that every page's 3D scene is set in: a table, light, and a viewer.
//
// All that goes into `stage.world` has ROS axes and metres: x away from the viewer, y to their
// left and z up, from the middle of the table's top.

import * as THREE from "./three.js";

/** @typedef {readonly number[]} Point x, y and z */

/** Turns ROS axes into three.js's own, which are right, up and back. */
export const FROM_ROS = new THREE.Quaternion(-0.5, 0.5, 0.5, 0.5);
export const TO_ROS = FROM_ROS.clone().invert();

const TABLE_HEIGHT_M = 0.74;
const COARSE_PIXELS = 220_000;
const THEMES = {
  light: { sky: 0xdfe5ee, floor: 0xc3cad6, table: 0xc9a97f },
  dark: { sky: 0x232a37, floor: 0x191e28, table: 0x7d6647 },
};

/** @param {Point} point */
export const vector = (point) => new THREE.Vector3().fromArray(point);

/**
 * @param {THREE.BufferGeometry} geometry
 * @param {THREE.ColorRepresentation} color
 */
export const solid = (geometry, color) =>
  new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color }));

export class Stage {
  scene = new THREE.Scene();
  world = new THREE.Group();
  /** Carries the camera, and a headset's hands, in three.js's axes. It stays level. */
  viewer = new THREE.Group();
  camera = new THREE.PerspectiveCamera(50, 1, 0.05, 30);
  /** Resize it with `setTable`, or hide it. */
  table = new THREE.Group();
  #top = solid(new THREE.BoxGeometry(1, 1, 0.03), 0);
  #floor = new THREE.Mesh(new THREE.CircleGeometry(5, 48), new THREE.MeshBasicMaterial());
  #sight = { upDeg: 50, acrossDeg: 50 };
  #isStale = true;
  #mostPixels;

  /**
   * @param {HTMLElement} parent gets a canvas of its own size
   * @param {boolean} isCoarse fewer pixels and no smoothing, for several times the frames
   */
  constructor(parent, isCoarse = false) {
    this.#mostPixels = isCoarse ? COARSE_PIXELS : Infinity;
    this.renderer = new THREE.WebGLRenderer({ antialias: !isCoarse });
    this.canvas = this.renderer.domElement;
    this.canvas.style.cssText = "display: block; width: 100%; height: 100%";
    parent.append(this.canvas);

    this.world.quaternion.copy(FROM_ROS);
    this.#floor.position.z = -TABLE_HEIGHT_M;
    this.world.add(this.#floor, this.table);
    this.setTable(0.8, 1.3);
    const sun = new THREE.DirectionalLight(0xffffff, 1.7);
    sun.position.set(1, 3, 2.5);
    const sky = new THREE.HemisphereLight(0xffffff, 0x8a8f99, 1.7);
    this.scene.add(this.world, this.viewer.add(this.camera), sun, sky);

    const dark = matchMedia("(prefers-color-scheme: dark)");
    const paint = () => this.#paint(dark.matches ? THEMES.dark : THEMES.light);
    dark.addEventListener("change", paint);
    paint();
    new ResizeObserver(() => this.#fit()).observe(parent);
    this.renderer.xr.addEventListener("sessionend", () => this.#fit());
  }

  /**
   * @param {number} depthM along x
   * @param {number} widthM along y
   */
  setTable(depthM, widthM) {
    this.#top.scale.set(depthM, widthM, 1);
    this.#top.position.z = -0.015;
    this.table.clear().add(this.#top);
    for (const x of [-1, 1]) {
      for (const y of [-1, 1]) {
        const leg = new THREE.BoxGeometry(0.05, 0.05, TABLE_HEIGHT_M - 0.03);
        leg.translate(
          x * (depthM / 2 - 0.06),
          y * (widthM / 2 - 0.06),
          -TABLE_HEIGHT_M / 2 - 0.015,
        );
        this.table.add(new THREE.Mesh(leg, this.#top.material));
      }
    }
    this.invalidate();
  }

  /**
   * Put the viewer's eyes at a point. At least these angles are in sight, on any shape of screen.
   * @param {Point} eyes
   * @param {Point} target
   */
  lookFrom(eyes, target, upDeg = 50, acrossDeg = 50) {
    const ahead = vector(target).sub(vector(eyes));
    this.viewer.position.copy(vector(eyes).applyQuaternion(FROM_ROS));
    this.viewer.rotation.set(0, Math.atan2(ahead.y, ahead.x), 0);
    this.camera.position.set(0, 0, 0);
    this.camera.rotation.set(Math.atan2(ahead.z, Math.hypot(ahead.x, ahead.y)), 0, 0);
    this.#sight = { upDeg, acrossDeg };
    this.#fit();
  }

  /**
   * The ray through a pointer, in the scene's axes; `world.worldToLocal` brings a hit into ROS's.
   * @param {{ clientX: number, clientY: number }} pointer
   */
  rayAt({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    const across = (2 * (clientX - box.left)) / box.width - 1;
    const up = 1 - (2 * (clientY - box.top)) / box.height;
    const caster = new THREE.Raycaster();
    caster.setFromCamera(new THREE.Vector2(across, up), this.camera);
    return caster;
  }

  /** Call after a change. A screen is drawn only then, to leave the processor to the nodes. */
  invalidate() {
    this.#isStale = true;
  }

  /** @param {(timeMs: number, frame?: XRFrame) => void} beforeDrawing called for every frame */
  run(beforeDrawing) {
    this.renderer.setAnimationLoop((timeMs, frame) => {
      beforeDrawing(timeMs, frame);
      if (this.#isStale || frame) this.renderer.render(this.scene, this.camera);
      this.#isStale = false;
    });
  }

  /** @param {typeof THEMES.light} theme */
  #paint(theme) {
    this.scene.background = new THREE.Color(theme.sky);
    this.#floor.material.color.set(theme.floor);
    this.#top.material.color.set(theme.table);
    this.invalidate();
  }

  #fit() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !height || this.renderer.xr.isPresenting) return;
    const { degToRad, radToDeg } = THREE.MathUtils;
    const halfAcross = Math.tan(degToRad(this.#sight.acrossDeg / 2));
    const neededDeg = 2 * radToDeg(Math.atan((halfAcross * height) / width));
    this.camera.aspect = width / height;
    this.camera.fov = Math.max(this.#sight.upDeg, neededDeg);
    this.camera.updateProjectionMatrix();
    const affordable = Math.sqrt(this.#mostPixels / (width * height));
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2, affordable));
    this.renderer.setSize(width, height, false);
    this.invalidate();
  }
}
