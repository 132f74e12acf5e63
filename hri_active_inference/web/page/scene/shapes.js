// The packaged objects, from simple solids. Each has x to the right and y up, with its handle on
// the left, in any unit of length.

import * as THREE from "./three.js";

const STEEL = 0xb4bcc6;
const IRON = 0x3b4049;
const WOOD = 0xa5692f;
const RED = 0xc9362d;
const BRASS = 0xcfa23a;
const BLUE = 0x2f68b8;

/** @typedef {number[][]} Points */
/** @typedef {[THREE.BufferGeometry, number][]} Parts each with its colour */

/** @param {Points} points */
const flat = (points) => points.map(([x, y]) => new THREE.Vector2(x, y));

/** @param {Points} profile radius and height */
const turned = (profile) => new THREE.LatheGeometry(flat(profile), 28);

/**
 * @param {Points} outline
 * @param {number} depth
 * @param {Points[]} holes
 */
function plate(outline, depth, holes = []) {
  const shape = new THREE.Shape(flat(outline));
  shape.holes.push(...holes.map((hole) => new THREE.Path(flat(hole))));
  const geometry = new THREE.ExtrudeGeometry(shape, { depth, bevelEnabled: false });
  return geometry.translate(0, 0, -depth / 2);
}

/**
 * @param {number} radius
 * @param {Points} path
 */
function pipe(radius, path) {
  const curve = new THREE.CatmullRomCurve3(path.map(([x, y]) => new THREE.Vector3(x, y, 0)));
  return new THREE.TubeGeometry(curve, 24, radius, 10);
}

/**
 * From one point to another, with a radius at each.
 * @param {number[]} from x, y and radius
 * @param {number[]} to
 */
function rod([x, y, radius], [toX, toY, toRadius = radius]) {
  const length = Math.hypot(toX - x, toY - y);
  return new THREE.CylinderGeometry(toRadius, radius, length, 16)
    .translate(0, length / 2, 0)
    .rotateZ(Math.atan2(toY - y, toX - x) - Math.PI / 2)
    .translate(x, y, 0);
}

/** @param {number[]} circle x, y, radius, and the angles from and to in degrees */
function arc([x, y, radius, from = 0, to = 360]) {
  return Array.from({ length: 21 }, (_, step) => {
    const angle = THREE.MathUtils.degToRad(from + ((to - from) * step) / 20);
    return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
  });
}

/** @param {number[]} ring x, y, radius and thickness */
const ring = ([x, y, radius, thickness]) =>
  new THREE.TorusGeometry(radius, thickness, 10, 24).translate(x, y, 0);

/** @param {number[]} box the middle's x and y, then the size in x, y and z */
const block = ([x, y, ...size]) => new THREE.BoxGeometry(...size).translate(x, y, 0);

const sawTeeth = Array.from({ length: 49 }, (_, n) => [14 - n * 0.4, n % 2 ? -3.1 : -2.4]);

/**
 * `tilt` leans an object towards the viewer, in radians, to show what is inside.
 * @type {Record<string, { tilt?: number, parts: () => Parts }>}
 */
// biome-ignore format: a solid on each line
export const SHAPES = {
  "frying pan": { tilt: 0.55, parts: () => [
    [turned([[0, 0], [5.6, 0], [7.2, 2.2]]), IRON],
    [ring([0, 0, 7.2, 0.22]).rotateX(Math.PI / 2).translate(0, 2.2, 0), STEEL],
    [rod([-7, 1.8, 0.4], [-10, 2.6]), STEEL],
    [rod([-9.5, 2.5, 0.75], [-18, 4, 0.9]), WOOD],
  ] },
  kettle: { parts: () => [
    [turned([[0, 0], [6, 0], [6.5, 1], [6.2, 4.5], [4.8, 8], [3, 9.2]]), RED],
    [turned([[3.2, 9.1], [2, 10], [0.4, 10.2], [0.9, 11.2], [0, 11.7]]), STEEL],
    [rod([5, 3.5, 1.6], [10, 9, 0.7]), RED],
    [pipe(0.6, [[-3.5, 8.5], [-7, 10], [-10, 8], [-9.4, 3.6], [-6, 2]]), IRON],
  ] },
  ladle: { tilt: 0.2, parts: () => [
    [turned(arc([0, 0, 4, -90, 0])), STEEL],
    [ring([0, 0, 4, 0.15]).rotateX(Math.PI / 2), STEEL],
    [pipe(0.35, [[-3.9, -0.3], [-5.2, 3.5], [-9, 8.5], [-13, 12]]), STEEL],
    [rod([-10.5, 9.9, 0.7], [-16, 14.2]), IRON],
  ] },
  hammer: { parts: () => [
    [rod([-16, 0, 1.15], [3, 0, 0.8]), WOOD],
    [block([2.4, 0, 2.6, 4, 2.2]), STEEL],
    [rod([2.4, -2, 0.9], [2.4, -3.6]), STEEL],
    [rod([2.4, -3.6, 1.45], [2.4, -5.2]), STEEL],
    [plate([[3.7, 2], [3.2, 4], [1.6, 5.9], [-0.9, 7], [0.7, 4.6], [1.1, 2]], 1.8), STEEL],
  ] },
  wrench: { parts: () => [
    [block([0, 0, 16, 2, 0.8]), STEEL],
    [plate([...arc([10, 0, 3.4, 28, 332]), [9.8, -1.6], [9, 0], [9.8, 1.6]], 1.2), STEEL],
    [plate(arc([-10, 0, 2.6]), 1.2, [[0, 1, 2, 3, 4, 5].map((n) => arc([-10, 0, 1.6, n * 60])[0])]), STEEL],
    [block([-0.5, 0, 9, 0.8, 0.9]), IRON],
  ] },
  saw: { parts: () => [
    [plate([[-5.2, 3.4], [14, 0.2], ...sawTeeth], 0.2), STEEL],
    [plate([[-3.6, 3.6], [-9, 4], [-11.4, 2.6], [-11.8, -3], [-9.6, -3.8], [-4.6, -2.2]], 1.4,
      [[[-7, 2], [-9.4, 1.8], [-9.8, -1.9], [-7.4, -1.4]]]), WOOD],
  ] },
  scraper: { parts: () => [
    [plate([[-1, 0.9], [3, 1.5], [10, 4.2], [10, -4.2], [3, -1.5], [-1, -0.9]], 0.2), STEEL],
    [rod([-11, 0, 1.4], [-1.5, 0, 1.1]), WOOD],
    [rod([-1.5, 0, 1.15], [-0.2, 0]), BRASS],
  ] },
  shears: { parts: () => [
    [plate([[-3, -1.7], [-0.6, 0.9], [4, 2.6], [11, 3.4], [1, -0.5], [-2.4, -2.3]], 0.3), STEEL],
    [plate([[-3, 1.7], [-0.6, -0.9], [4, -2.6], [11, -3.4], [1, 0.5], [-2.4, 2.3]], 0.5), STEEL],
    [ring([0, 0, 2.1, 0.6]).scale(1.4, 0.9, 1).translate(-5.6, 2.9, 0), RED],
    [ring([0, 0, 2.1, 0.6]).scale(1.4, 0.9, 1).translate(-5.6, -2.9, 0), RED],
    [new THREE.SphereGeometry(0.55), IRON],
  ] },
  blowtorch: { parts: () => [
    [turned([[0, 0], [3, 0], [3, 9], [2.2, 10.6], [1, 11.2], [1, 12.5]]), BLUE],
    [block([0, 13.4, 4.4, 2.6, 2.4]), IRON],
    [rod([2, 13.6, 0.6], [6, 14.6]), BRASS],
    [rod([5.5, 14.5, 1], [8.2, 15.15]), STEEL],
    [rod([8.2, 15.15, 0.8], [12.5, 16.2, 0.02]), 0xff8a24],
    [pipe(0.7, [[-2, 13.6], [-4.6, 12.8], [-5.6, 9.5], [-5.6, 5.5]]), IRON],
  ] },
  funnel: { tilt: 0.15, parts: () => [
    [turned([[0.6, 0], [1, 6], [6, 12], [6, 13.4]]), 0xe8b021],
    [ring([0, 0, 6, 0.25]).rotateX(Math.PI / 2).translate(0, 13.4, 0), 0xb98410],
    [ring([-7.2, 11.6, 1.7, 0.35]), 0xb98410],
  ] },
  brush: { parts: () => [
    [plate([...arc([-11, 0, 1.3, 90, 270]), [-3, -0.8], [0.5, -2.9], [0.5, 2.9], [-3, 0.8]], 1.2,
      [arc([-11, 0, 0.45])]), WOOD],
    [block([2, 0, 3, 6, 1.5]), STEEL],
    ...Array.from({ length: 11 }, (_, n) => /** @type {Parts[0]} */ (
      [rod([3.4, (n - 5) * 0.5, 0.42], [9.4 + (n % 2) * 0.3, (n - 5) * 0.62, 0.24]), n % 2 ? 0xd8bd7c : 0xc2a25c]
    )),
  ] },
  "oil can": { parts: () => [
    [turned([[0, 0], [4.2, 0], [4.2, 5.5], [1.4, 8.4], [1.4, 9]]), 0x2f8a55],
    [rod([0, 8.8, 1.6], [0, 9.9]), BRASS],
    [pipe(0.32, [[0, 9.6], [1.6, 12.2], [6.5, 14.6], [12, 15]]), BRASS],
    [pipe(0.45, [[-2.4, 7.2], [-6, 7.8], [-7.6, 4.6], [-6.4, 1.8], [-4, 1.2]]), IRON],
    [turned([[0, -0.7], [0.5, -0.4], [0.45, 0.1], [0, 1]]).translate(12.2, 13.2, 0), 0xa87410],
  ] },
};
