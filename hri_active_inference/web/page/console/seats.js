// A card for each seat: its page, its gaze and its last calibration check.

import { byId, element, setText } from "../shared/dom.js";

/** @typedef {import("./types.js").Seat} Seat */
/** @typedef {import("./types.js").Roster} Roster */

const EDGE_DEG = { left: 38, up: 28 };
/** @type {Record<string, string>} */
const DEVICES = {
  screen: "on a screen",
  headset: "in a headset",
  scene: "your own scene",
  simulated: "a simulated person",
};

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

/**
 * In a tab beside the console, the seat would be hidden whenever the console is in view.
 * @param {string} href
 */
function windowLink(href, text = href) {
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    open(href, "_blank", "popup,noopener,width=900,height=700");
  };
  return element("a", { href, onclick }, text);
}

/** @param {Seat} seat */
function makeCard({ seat, links }) {
  const parts = {
    who: element("span", { className: "quiet" }),
    page: element("dd"),
    gaze: element("dd"),
    check: element("dd"),
    trail: shape("polyline", { class: "trail" }),
    newest: shape("polyline", { class: "newest" }),
  };
  const label = `Seat ${seat}'s gaze in the last two seconds`;
  const plot = shape("svg", { viewBox: "-40 -30 80 60", role: "img", "aria-label": label });
  plot.append(
    ...["10", "20"].map((r) => shape("circle", { class: "rings", r })),
    shape("path", { class: "rings", d: "M-40 0H40M0 -30V30" }),
    shape("text", { x: "21", y: "-2" }, "20°"),
    parts.trail,
    parts.newest,
  );
  const anchors = links.map((href) =>
    windowLink(href, href.startsWith("https") ? href : `Open seat ${seat} on this machine`),
  );
  const rows = { Page: parts.page, Gaze: parts.gaze, Check: parts.check };
  const facts = Object.entries({ ...rows, Link: element("dd", {}, ...anchors) });
  const list = element("dl", {}, ...facts.flatMap(([name, dd]) => [element("dt", {}, name), dd]));
  const heading = element("h2", {}, `Seat ${seat} `, parts.who);
  byId("seats").append(
    element("section", { className: "seat", id: `seat${seat}` }, heading, list, plot),
  );
  return parts;
}

/** @type {Map<number, ReturnType<typeof makeCard>>} */
const cards = new Map();

/**
 * @param {HTMLElement} target
 * @param {string[]} fact its words, and their class
 */
function tell(target, [text, className = ""]) {
  setText(target, text);
  target.className = className;
}

/** @param {Seat} seat */
function pageFact({ problem, device, round_trip_s }) {
  if (problem) return [problem, "bad"];
  if (!device) return ["not open, or not in view"];
  const link = round_trip_s ? `, ${Math.round(1000 * round_trip_s)} ms round trip` : "";
  return [DEVICES[device] + link, "good"];
}

/**
 * @param {Seat} seat
 * @param {Roster} roster
 */
function gazeFact({ gaze_warning, valid_share }, roster) {
  if (!roster.has_trackers) return ["no tracker: the pointer stands in"];
  if (gaze_warning) return [gaze_warning.replace(/^seat \d+('s| has) /, ""), "bad"];
  return valid_share === null ? ["unknown"] : [`${Math.round(100 * valid_share)} % valid`, "good"];
}

/**
 * @param {Seat} seat
 * @param {Roster} roster
 */
function checkFact({ is_checked, check_deg }, { check_limit_deg }) {
  if (!is_checked) return ["not made"];
  if (check_deg === null) return ["unknown: not every dot had gaze", "bad"];
  const text = `${check_deg.toFixed(1)}° off`;
  return check_deg > check_limit_deg
    ? [`${text}, over the limit of ${check_limit_deg}°`, "bad"]
    : [text, "good"];
}

/**
 * @param {Seat} seat
 * @param {Roster} roster
 */
export function showSeat(seat, roster) {
  const card = cards.get(seat.seat) ?? makeCard(seat);
  cards.set(seat.seat, card);
  setText(card.who, [seat.person, seat.category].filter(Boolean).join(", takes "));
  tell(card.page, pageFact(seat));
  tell(card.gaze, gazeFact(seat, roster));
  tell(card.check, checkFact(seat, roster));
  const within = (/** @type {number} */ deg, /** @type {number} */ edge) =>
    Math.max(-edge, Math.min(edge, -deg));
  const points = seat.trail.map(
    ([left, up]) => `${within(left, EDGE_DEG.left)},${within(up, EDGE_DEG.up)}`,
  );
  card.trail.setAttribute("points", points.join(" "));
  card.newest.setAttribute("points", [...points.slice(-1), ...points.slice(-1)].join(" "));
}
