// What the task sends the console. experiment/console.py makes these.

/**
 * @typedef {object} Status
 * @property {string} phase
 * @property {string} session
 * @property {number} trial
 * @property {number} trials
 * @property {string} result
 * @property {string} upcoming
 * @property {number[]} waiting_for
 * @property {string[]} warnings
 */

/**
 * @typedef {object} Seat
 * @property {number} seat
 * @property {string[]} links
 * @property {string} person
 * @property {string} category
 * @property {string} device
 * @property {number | null} round_trip_s
 * @property {string} problem
 * @property {string} gaze_warning
 * @property {number | null} valid_share
 * @property {number[][]} trail degrees to the left, and up
 * @property {boolean} is_checked
 * @property {number | null} check_deg
 */

/**
 * @typedef {object} State
 * @property {Status} status
 * @property {boolean} is_pausing
 * @property {boolean} can_redo
 * @property {Seat[]} seats
 * @property {string[]} notes
 * @property {{ is_running: boolean, problem: string, made_s: number | null }} report
 */

/**
 * @typedef {object} Session
 * @property {string} name
 * @property {string} pair
 * @property {string} condition
 * @property {string[]} people
 * @property {boolean} is_done
 * @property {number} attempts
 */

/**
 * @typedef {object} Roster
 * @property {string} title
 * @property {string} folder
 * @property {boolean} is_rehearsal
 * @property {boolean} has_trackers
 * @property {number} check_limit_deg
 * @property {Session[]} sessions
 */

export {};
