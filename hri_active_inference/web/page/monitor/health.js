// Whether all is well, and if not, whose fault it is.

import { byId, element, setText } from "../shared/dom.js";
import { fill, span } from "../shared/trials.js";

/** @typedef {import("./types.js").State} State */

/** @param {State} state */
export const isOver = ({ status }) => status === "ended" || status === "silent";

/**
 * One of a node's diagnostics as a few words; nothing if it is no sign of health.
 * @param {[string, string]} entry
 */
function figure([key, value]) {
  /** @type {(by: number, unit: string) => string} */
  const scaled = (by, unit) => (value === "unknown" ? value : `${Math.round(+value * by)} ${unit}`);
  const [, what = "", unit] = key.match(/^(.*?)(rate_hz|_share|_s)?$/s) ?? [];
  if (unit === "rate_hz") {
    return /gaze$|hand|detections|joint_states/.test(what.trim()) ? what + scaled(1, "Hz") : "";
  }
  if (unit === "_share") return `${what} ${scaled(100, "%")}`;
  if (unit === "_s") return /(age|latency)$/.test(what) ? `${what} ${scaled(1000, "ms")}` : "";
  const isLoss = key === "samples_ignored" || /^count (?!silent)/.test(key);
  return isLoss && value !== "0"
    ? `${key.replace("count ", "").replaceAll("_", " ")} ×${value}`
    : "";
}

/** @param {State} state */
function summary({ status, faults }) {
  if (status === "ended") return ["quiet", "Ended. These are the results."];
  if (status === "silent")
    return ["warn", "The monitor does not answer. These are its last results."];
  if (status === "starting") return ["quiet", "Listening for the nodes"];
  if (!faults.length) return ["ok", "Live, and all is well"];
  return [faults[0].level, `Live, with ${faults.length} fault${faults.length > 1 ? "s" : ""}`];
}

/** @param {State} state */
export function showHealth(state) {
  const [level, text] = summary(state);
  byId("connection").className = level;
  setText(byId("connection"), text);

  const faults = (isOver(state) ? [] : state.faults).map(({ level, whose, text }) =>
    element("li", {}, element("b", { className: level }, `${whose}: `), text),
  );
  fill(byId("faults"), faults);

  const nodes = isOver(state) ? [] : [...state.nodes];
  nodes.sort((a, b) => Number(a.level === "ok") - Number(b.level === "ok"));
  const rows = nodes.map(({ name, level, message, figures }) => {
    const facts = Object.entries(figures).map(figure).filter(Boolean);
    return element(
      "li",
      {},
      span("line", element("b", {}, name), span(`end ${level}`, level === "ok" ? "well" : message)),
      element("p", { className: "small number" }, facts.join(" · ")),
    );
  });
  fill(byId("health"), rows, isOver(state) ? "No node is followed now." : "No node is heard.");
}
