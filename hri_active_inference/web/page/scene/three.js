// All that the pages take from npm. The build bundles this file, and the server sends that bundle
// in its place, so no other module needs building.

export * from "three";
export { OrbitControls } from "three/addons/controls/OrbitControls.js";
export { ColladaLoader } from "three/addons/loaders/ColladaLoader.js";
export { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
export { OBJLoader } from "three/addons/loaders/OBJLoader.js";
export { STLLoader } from "three/addons/loaders/STLLoader.js";
export { default as URDFLoader } from "urdf-loader";
