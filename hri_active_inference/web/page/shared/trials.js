// What the robot decided and what became of it, as the monitor and the player's page say it.

import { element } from "./dom.js";

/**
 * @typedef {{ robot: string, person: string }} Sides
 *
 * @typedef {object} Trial
 * @property {string} number
 * @property {string} event
 * @property {number} time_s
 * @property {string} object
 * @property {string} action
 * @property {string} decision
 * @property {string} taker
 * @property {boolean} is_open
 * @property {string[]} notes
 * @property {string} p_touch
 * @property {string} synchrony
 * @property {string} gamma
 *
 * @typedef {{ name: string, whose: string, takers: string[], numbers: string[] }} Known
 *
 * @typedef {object} Ledger
 * @property {Sides} sides
 * @property {Trial[]} trials
 * @property {number} trial_count
 * @property {number[]} agreement
 * @property {Known[]} objects
 * @property {number} object_count
 */

/**
 * @param {string} className
 * @param {...(Node | string)} children
 */
export const span = (className, ...children) => element("span", { className }, ...children);

/**
 * @param {string} taker
 * @param {Sides} sides
 */
export const takenBy = (taker, { robot, person }) =>
  ({
    self: `taken by the ${robot}`,
    partner: `taken by the ${person}`,
    both: "both touched it",
    nobody: "nobody took it",
    open: "open",
  })[taker] ?? "unknown who took it";

/**
 * @param {string} whose
 * @param {Sides} sides
 */
export const owner = (whose, { robot, person }) =>
  ({ self: `the ${robot}'s`, partner: `the ${person}'s`, turns: "by turns" })[whose] ??
  "not settled";

/**
 * Rows that have not changed stay, so that their text can be selected and is not read out again.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} rows
 * @param {string} whenEmpty
 */
export function fill(list, rows, whenEmpty = "") {
  const wanted = rows.length || !whenEmpty ? rows : [element("li", {}, span("quiet", whenEmpty))];
  const old = new Map([...list.children].map((row) => [row.outerHTML, row]));
  const kept = wanted.map((row) => {
    const same = old.get(row.outerHTML);
    old.delete(row.outerHTML);
    return same ?? row;
  });
  const staying = new Set(kept);
  for (const row of [...list.children]) if (!staying.has(row)) row.remove();
  kept.forEach((row, index) => {
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
  });
}
