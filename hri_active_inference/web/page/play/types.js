// What the play node sends besides moments.

/**
 * @typedef {{ object_id: string, owner: string, taken_by: string }} Cleared
 * @typedef {{ id: string, owner: string, taken_by: string, is_wanted: boolean, whose: string }} Laid
 *
 * @typedef {object} State
 * @property {"starting" | "ready" | "laying" | "playing" | "over"} phase
 * @property {boolean} has_ended this is the node's last message
 * @property {boolean} has_report
 * @property {number} laying_count
 * @property {{ seconds: number, objects: Cleared[] }[]} layings those that have ended
 * @property {string[]} from_the_left
 * @property {Laid[]} objects
 * @property {string} glance
 * @property {import("../shared/trials.js").Trial[]} trials
 *
 * @typedef {(message: { type: string, [key: string]: unknown }) => void} Send
 */

export {};
