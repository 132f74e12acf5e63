// What the task sends a seat. experiment/seats/messages.py and page.py make these.

/**
 * @typedef {object} Setup
 * @property {Record<string, import("../scene/objects.js").Look>} looks
 * @property {Record<string, string>} texts
 * @property {number} row_m
 * @property {boolean} sends_pointer
 * @property {number} screen_width_m
 * @property {number} screen_distance_m
 * @property {number} most_answer_length
 */

/**
 * @typedef {object} View
 * @property {number} key
 * @property {"message" | "instructions" | "check" | "cross" | "trial" | "question"} screen
 * @property {string} text
 * @property {string} category
 * @property {boolean} has_partner
 * @property {number} until_s
 * @property {number[]} direction
 * @property {string} look
 * @property {string} handle
 * @property {number} left_m
 * @property {number} onset_s
 * @property {number} duration_s
 * @property {string[]} options
 * @property {string[]} ends
 * @property {boolean} optional
 */

/** @typedef {{ gaze: number[], head: number[], hand: number[] }} PartnerPose */

export {};
