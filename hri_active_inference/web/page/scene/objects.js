// An object to take: a glTF model, a picture, a packaged shape, or else its name on a card.

import { SHAPES } from "./shapes.js";
import { TO_ROS } from "./stage.js";
import { textPlane } from "./text.js";
import * as THREE from "./three.js";

/**
 * @typedef {object} Look
 * @property {number} size_m its longest side
 * @property {string} [model] the address of a glTF file
 * @property {string} [picture] the address of an image
 * @property {string} [name]
 */

/** In ROS axes, about its own middle. A picture or a card faces the viewer, at -x. */
export class Thing extends THREE.Group {
  #turntable = new THREE.Group();
  #isFlat;

  /**
   * @param {THREE.Object3D} content with x to the right and y up
   * @param {number} sizeM
   */
  constructor(content, sizeM, isFlat = false, tilt = 0) {
    super();
    const box = new THREE.Box3().setFromObject(content, true);
    if (box.isEmpty()) throw new Error("it has nothing to draw");
    content.position.sub(box.getCenter(new THREE.Vector3()));
    this.#isFlat = isFlat;
    this.#turntable.add(content).scale.setScalar(sizeM / Math.max(...box.getSize(box.max.clone())));
    const upright = new THREE.Group().add(this.#turntable);
    upright.quaternion.copy(TO_ROS);
    upright.rotateX(tilt);
    this.add(upright);
  }

  /** @param {string} side "left" or "right"; pictures and words are never mirrored */
  setHandle(side) {
    this.#turntable.rotation.y = side === "right" && !this.#isFlat ? Math.PI : 0;
  }
}

/**
 * @param {Look} look
 * @param {number} pixels along a picture's longer side
 */
export async function makeThing({ size_m, model, picture, name = "" }, pixels = 1024) {
  if (model) return new Thing((await new THREE.GLTFLoader().loadAsync(model)).scene, size_m);
  if (picture) return new Thing(await picturePlane(picture, pixels), size_m, true);
  const key = name.toLowerCase().replaceAll("_", " ");
  if (!Object.hasOwn(SHAPES, key)) {
    return new Thing(textPlane(name, { widthM: 1, lineM: 0.2, padM: 0.14 }), size_m, true);
  }
  const shape = new THREE.Group();
  for (const [geometry, color] of SHAPES[key].parts()) {
    const look = { color, shininess: 50, specular: 0x333333, side: THREE.DoubleSide };
    shape.add(new THREE.Mesh(geometry, new THREE.MeshPhongMaterial(look)));
  }
  return new Thing(shape, size_m, false, SHAPES[key].tilt);
}

/**
 * @param {string} address
 * @param {number} pixels
 */
async function picturePlane(address, pixels) {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  // Through a canvas, so that an SVG is sharp and a camera's photograph fits in a headset's memory.
  const scale = pixels / Math.max(image.width, image.height);
  const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, width, height);
  const map = Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
  const material = new THREE.MeshBasicMaterial({ map, transparent: true });
  return new THREE.Mesh(new THREE.PlaneGeometry(width, height), material);
}
