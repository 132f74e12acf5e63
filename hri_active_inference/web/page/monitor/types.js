// What the server's `state` holds.

/**
 * @typedef {{ state: string, rows: (number | null)[][] }} Trace
 * @typedef {Trace & { value: string, note: string, is_fallback?: boolean }} Signal
 * @typedef {{ name: string, level: string, message: string, figures: Record<string, string> }} Node
 *
 * @typedef {object} Live
 * @property {"starting" | "running" | "ended" | "silent"} status `silent` is the page's own word
 * @property {Record<string, string>} settings
 * @property {Record<"self" | "partner", Trace>} gaze
 * @property {Signal} synchrony
 * @property {Signal} gamma
 * @property {{ level: string, whose: string, text: string }[]} faults
 * @property {Node[]} nodes
 *
 * @typedef {Live & import("../shared/trials.js").Ledger} State
 */

export {};
