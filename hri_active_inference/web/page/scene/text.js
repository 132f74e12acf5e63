// Words inside the scene, where a headset can show no HTML.

import * as THREE from "./three.js";

const LINE_PX = 64;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} widthPx
 */
function wrapped(pen, text, widthPx) {
  const words = new Intl.Segmenter(undefined, { granularity: "word" });
  return text.split("\n").flatMap((paragraph) => {
    const lines = [""];
    for (const { segment, isWordLike } of words.segment(paragraph)) {
      const line = lines[lines.length - 1];
      if (isWordLike && line && pen.measureText(line + segment).width > widthPx)
        lines.push(segment);
      else lines[lines.length - 1] += segment;
    }
    return lines.map((line) => line.trim());
  });
}

/**
 * A card that faces z, as high as its words need. Its `geometry.parameters` give its size.
 * @param {string} text
 * @param {{ widthM: number, lineM: number, padM: number, paper?: string, ink?: string }} style
 */
export function textPlane(text, { widthM, lineM, padM, paper = "#fff", ink = "#1a2230" }) {
  const canvas = document.createElement("canvas");
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const pxPerM = LINE_PX / lineM;
  const font = `${0.72 * LINE_PX}px system-ui, sans-serif`;
  const roomPx = (widthM - 2 * padM) * pxPerM;
  pen.font = font;
  const lines = wrapped(pen, text, roomPx);
  const heightM = lines.length * lineM + 2 * padM;
  Object.assign(canvas, { width: widthM * pxPerM, height: heightM * pxPerM });
  pen.fillStyle = paper;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { font, fillStyle: ink, textAlign: "center", textBaseline: "middle" });
  lines.forEach((line, row) => {
    pen.fillText(line, canvas.width / 2, padM * pxPerM + (row + 0.5) * LINE_PX, roomPx);
  });
  const map = Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
  const material = new THREE.MeshBasicMaterial({ map });
  return new THREE.Mesh(new THREE.PlaneGeometry(widthM, heightM), material);
}
