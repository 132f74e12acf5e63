// The card of card.js for a headset: words in the air, and buttons to point at.

import { textPlane } from "../scene/text.js";
import * as THREE from "../scene/three.js";
import { isScale } from "./card.js";

const WIDTH_M = 0.62;
const GAP_M = 0.008;
const STYLE = { widthM: WIDTH_M, lineM: 0.032, padM: 0.012 };
const CHOSEN = { paper: "#2158c0", ink: "#fff" };

/** @typedef {{ text: string, isChosen?: boolean, press?: () => void }} Cell */
/** @typedef {ReturnType<typeof textPlane>} Plane */

export class Panel extends THREE.Group {
  /** @type {Map<Plane, Cell>} */
  #cells = new Map();

  /**
   * @param {import("./types.js").View} view
   * @param {Record<string, string>} texts
   * @param {(text: string) => void} reply
   * @param {string} [chosen]
   */
  show(view, texts, reply, chosen) {
    /** @type {Cell[][]} */
    const rows = view.text ? [[{ text: view.text }]] : [];
    if (view.screen === "instructions") {
      rows.push([{ text: texts.headset_controls }]);
      rows.push([{ text: view.options[0], isChosen: true, press: () => reply("") }]);
    } else if (view.screen === "question") {
      const options = view.options.map((text) => ({
        text,
        isChosen: text === chosen,
        press: () => this.show(view, texts, reply, text),
      }));
      if (!options.length) rows.push([{ text: texts.type_on_screen }]);
      else rows.push(...(isScale(view) ? [options] : options.map((option) => [option])));
      rows.push(view.ends.map((text) => ({ text })));
      const next = { text: texts.next, isChosen: !!chosen, press: () => chosen && reply(chosen) };
      const skip = { text: texts.skip, press: () => reply("") };
      rows.push([...(options.length ? [next] : []), ...(view.optional ? [skip] : [])]);
    }
    this.#layOut(rows.filter((row) => row.length));
    this.position.set(0, view.screen === "trial" ? -0.42 : -0.12, -0.75);
  }

  /** @param {THREE.Raycaster} caster */
  press(caster) {
    const [hit] = caster.intersectObjects([...this.#cells.keys()]);
    if (hit) this.#cells.get(/** @type {Plane} */ (hit.object))?.press?.();
  }

  /** @param {Cell[][]} rows */
  #layOut(rows) {
    for (const plane of this.#cells.keys()) {
      for (const part of [plane.geometry, plane.material.map, plane.material]) part?.dispose();
    }
    this.#cells.clear();
    this.clear();
    let heightM = 0;
    for (const row of rows) {
      const stepM = (WIDTH_M + GAP_M) / row.length;
      const heights = row.map((cell, column) => {
        const paper = cell.press ? "#d5e0f5" : "#fff";
        const style = { ...STYLE, widthM: stepM - GAP_M, paper, ...(cell.isChosen && CHOSEN) };
        const plane = textPlane(cell.text, { ...style, padM: Math.min(STYLE.padM, stepM / 8) });
        const { height } = plane.geometry.parameters;
        plane.position.set((column - (row.length - 1) / 2) * stepM, -heightM - height / 2, 0);
        this.#cells.set(plane, cell);
        this.add(plane);
        return height;
      });
      heightM += Math.max(...heights) + GAP_M;
    }
    for (const plane of this.children) plane.position.y += heightM / 2;
    this.updateWorldMatrix(true, true);
  }
}
