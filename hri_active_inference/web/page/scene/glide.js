// Moments come more slowly than frames, so what moves glides from each to the next.

/** @typedef {import("./table.js").Moment} Moment */

const LONGEST_MS = 150;

/**
 * @template {number[] | null} Point
 * @param {number[] | null | undefined} from
 * @param {Point} to
 * @param {number} share
 */
const between = (from, to, share) =>
  /** @type {Point} */ (from && to ? to.map((end, n) => from[n] + share * (end - from[n])) : to);

/**
 * @param {Moment} from
 * @param {Moment} to
 * @param {number} share
 * @returns {Moment}
 */
function blend(from, to, share) {
  const places = new Map(from.objects.map(({ id, position }) => [id, position]));
  const joints = Object.entries(to.joints).map(([name, end]) => {
    const start = from.joints[name] ?? end;
    return [name, start + share * (end - start)];
  });
  const rays = Object.entries(to.rays).map(([side, ray]) => {
    const before = from.rays[/** @type {keyof Moment["rays"]} */ (side)];
    return [side, ray.map((part, n) => between(before?.[n], part, share))];
  });
  return {
    ...to,
    joints: Object.fromEntries(joints),
    rays: Object.fromEntries(rays),
    hands: to.hands.map((hand, n) => between(from.hands[n], hand, share)),
    objects: to.objects.map((lying) => ({
      ...lying,
      position: between(places.get(lying.id), lying.position, share),
    })),
  };
}

export class Glide {
  /** @type {Moment | null} */
  #from = null;
  /** @type {Moment | null} */
  #to = null;
  #sinceMs = 0;
  #takesMs = 0;

  /**
   * @param {Moment} moment
   * @param {number} nowMs
   */
  aimAt(moment, nowMs) {
    if (JSON.stringify(moment) === JSON.stringify(this.#to)) return;
    this.#from = this.at(nowMs);
    this.#to = moment;
    // A little longer than the last one took to come, so that a late one makes no stop.
    this.#takesMs = Math.min(1.25 * (nowMs - this.#sinceMs), LONGEST_MS);
    this.#sinceMs = nowMs;
  }

  /** @param {number} nowMs */
  at(nowMs) {
    const share = (nowMs - this.#sinceMs) / this.#takesMs;
    return this.#from && this.#to && share < 1 ? blend(this.#from, this.#to, share) : this.#to;
  }
}
