// Line charts of the last half minute. Unknown values and silences are gaps, never lines.

import { byId, setText } from "../shared/dom.js";

/**
 * @typedef {[time: number, value: number | null][]} Points
 * @typedef {[value: number, label: string, kind?: string]} Level
 * @typedef {(value: number) => number} Scale
 */

const SPAN_S = 30;
const LEFT_PX = 46;

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
function shape(name, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, `${value}`);
  made.textContent = text;
  return made;
}

/**
 * @param {Points} points
 * @param {Scale} x
 * @param {Scale} y
 */
function outline(points, x, y) {
  const steps = points.map(([time, value], index) => {
    const joined = index > 0 && points[index - 1][1] !== null;
    return value === null
      ? ""
      : `${joined ? "L" : "M"}${x(time).toFixed(1)} ${y(value).toFixed(1)}`;
  });
  return steps.join("");
}

/**
 * @param {HTMLElement} svg
 * @param {Record<string, Points>} lines by CSS class
 * @param {Level[]} levels
 */
function draw(svg, lines, levels, hasTimeAxis = false) {
  const { width, height } = svg.getBoundingClientRect();
  const values = levels.map(([value]) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const [top, bottom] = [6, height - (hasTimeAxis ? 18 : 8)];
  /** @type {Scale} */
  const x = (time) => width + (time / SPAN_S) * (width - LEFT_PX);
  /** @type {Scale} */
  const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - top);
  const parts = [];
  for (const [value, label, kind = ""] of levels) {
    parts.push(shape("line", { x1: LEFT_PX, x2: width, y1: y(value), y2: y(value), class: kind }));
    parts.push(shape("text", { x: 0, y: y(value) }, label));
  }
  for (let time = 10 - SPAN_S; hasTimeAxis && time <= 0; time += 10) {
    const place = { x: x(time), y: height - 6, "text-anchor": time ? "middle" : "end" };
    parts.push(shape("text", place, time ? `${-time} s before` : "latest"));
  }
  for (const [kind, points] of Object.entries(lines)) {
    parts.push(shape("path", { class: kind, d: outline(points, x, y) }));
  }
  svg.replaceChildren(...parts);
}

/**
 * @param {import("./types.js").Trace} trace
 * @param {number} index
 * @returns {Points}
 */
const column = (trace, index, sign = 1) =>
  trace.rows.map((row) => {
    const value = row[index] ?? null;
    return [row[0] ?? 0, value === null ? null : sign * value];
  });

/** @param {import("./types.js").State} state */
export function showCharts({ gaze, synchrony, gamma, settings, sides }) {
  const mirrored = settings.arrangement === "facing";
  const names = { self: sides.robot, partner: sides.person + (mirrored ? ", mirrored" : "") };
  for (const who of /** @type {const} */ (["self", "partner"])) {
    const { state } = gaze[who];
    setText(byId(`${who}-key`), state === "live" ? names[who] : `${names[who]} (${state})`);
  }
  for (const [index, id] of ["gaze-left", "gaze-up"].entries()) {
    const sign = mirrored && id === "gaze-left" ? -1 : 1;
    const lines = {
      self: column(gaze.self, index + 1),
      partner: column(gaze.partner, index + 1, sign),
    };
    const angles = [...lines.self, ...lines.partner].map(([, angle]) => angle ?? 0);
    const low = 10 * Math.floor(Math.min(-10, ...angles) / 10);
    const high = 10 * Math.ceil(Math.max(10, ...angles) / 10);
    draw(byId(id), lines, [
      [low, `${low}°`],
      [0, ""],
      [high, `${high}°`],
    ]);
  }
  const lines = { gamma: column(gamma, 1), synchrony: column(synchrony, 1) };
  const top = Math.ceil(Math.max(1, ...lines.gamma.map(([, value]) => value ?? 0)));
  /** @type {Level[]} */
  const levels = [
    [0, "0"],
    [top, `${top}`],
  ];
  if (settings.index === "calibrated") levels.push([0.5, "chance", "chance"]);
  draw(byId("synchrony"), lines, levels, true);
}
