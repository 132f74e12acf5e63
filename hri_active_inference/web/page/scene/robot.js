// A robot from its URDF, as the server has prepared that.

import { solid, vector } from "./stage.js";
import * as THREE from "./three.js";

/**
 * @typedef {object} Drawing
 * @property {string} key
 * @property {string} urdf
 * @property {string[]} bare the links that have no shape that can be drawn
 * @property {string} note
 *
 * @typedef {{ position: number[], orientation: number[] }} Placed
 */

const PLAIN = 0xc9d1de;
const BALL = new THREE.SphereGeometry(1, 14, 9);
const ROD = new THREE.CylinderGeometry(1, 1, 1, 14);
const BONE_M = 0.025;
// In place of a mesh's own textures, which the URDF does not name and the server does not send.
const WHITE_PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs=";

/**
 * @param {string} address
 * @param {THREE.Material} material the URDF's, for a mesh with none of its own
 * @returns {Promise<THREE.Object3D>}
 */
async function loadMesh(address, material) {
  const manager = new THREE.LoadingManager().setURLModifier((wanted) =>
    wanted === address || /^(data|blob):/.test(wanted) ? wanted : WHITE_PIXEL,
  );
  if (address.endsWith(".stl")) {
    const geometry = await new THREE.STLLoader(manager).loadAsync(address);
    geometry.computeVertexNormals(); // many files leave them zero
    return new THREE.Mesh(geometry, material);
  }
  if (address.endsWith(".obj")) return new THREE.OBJLoader(manager).loadAsync(address);
  const Loader = address.endsWith(".glb") ? THREE.GLTFLoader : THREE.ColladaLoader;
  const loaded = await new Loader(manager).loadAsync(address);
  if (!loaded) throw new Error(`${address} holds no mesh`);
  return loaded.scene;
}

/** @param {THREE.Object3D} link gets a ball, and a rod to each of its joints */
function addBones(link) {
  for (const { position } of link.children.filter((child) => "isURDFJoint" in child)) {
    const rod = solid(new THREE.CylinderGeometry(BONE_M, BONE_M, position.length(), 10), PLAIN);
    rod.position.copy(position).divideScalar(2);
    rod.quaternion.setFromUnitVectors(vector([0, 1, 0]), position.clone().normalize());
    link.add(rod);
  }
  link.add(solid(new THREE.SphereGeometry(1.3 * BONE_M, 12, 8), PLAIN));
}

/** @param {THREE.Object3D} part gets fewer triangles and plainer light than the loader gave it */
function simplify(part) {
  if (!(part instanceof THREE.Mesh)) return;
  const { color, opacity, transparent } = part.material;
  part.material = new THREE.MeshLambertMaterial({ color, opacity, transparent });
  if (part.geometry instanceof THREE.SphereGeometry) part.geometry = BALL;
  else if (part.geometry instanceof THREE.CylinderGeometry) part.geometry = ROD;
}

export class Robot extends THREE.Group {
  #model;

  /**
   * @param {Drawing} drawing
   * @param {(problem: string) => void} onMesh called as each arrives, or cannot be read
   */
  constructor(drawing, onMesh) {
    super();
    const loader = new THREE.URDFLoader();
    loader.loadMeshCb = (address, _, material, done) => {
      loadMesh(address, material).then(
        (mesh) => {
          done(mesh);
          onMesh("");
        },
        () => onMesh("A mesh of the robot cannot be read, and is left out."),
      );
    };
    this.#model = loader.parse(drawing.urdf);
    this.#model.traverse(simplify);
    // It shows what is measured, even past a limit.
    for (const joint of Object.values(this.#model.joints)) joint.ignoreLimits = true;
    for (const name of drawing.bare) addBones(this.#model.links[name]);
    this.add(this.#model);
  }

  /**
   * @param {Record<string, number>} joints
   * @param {Placed & { link: string }} anchor where one of its links is
   */
  pose(joints, anchor) {
    const model = this.#model;
    model.setJointValues(joints);
    this.position.fromArray(anchor.position);
    this.quaternion.fromArray(anchor.orientation).normalize();
    const link = model.links[anchor.link] ?? model;
    link.updateWorldMatrix(true, false);
    const inLink = link.matrixWorld.clone().invert().multiply(model.matrixWorld);
    inLink.decompose(model.position, model.quaternion, new THREE.Vector3());
  }
}
