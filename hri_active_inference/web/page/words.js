// Plain words for the names in messages. A name that is not here is shown as it is.

const REASONS = new Map(Object.entries({
  free_energy: "least free energy",
  prior: "the event's prior",
  tie: "a tie, so it yields",
  guard: "guard: partner took it lately",
  unsure: "too little known",
  lapse_or_turn: "a lapse, or its turn",
  partner_first: "partner was first",
  expired: "the event came too late",
  clock_apart: "clocks are apart",
  no_touch_source: "nothing reports touches",
  touches_unsensed: "the person's touches cannot be sensed",
}));

export const say = (name) => REASONS.get(name) ?? name.replaceAll("_", " ");

// Each belief's heading, and whose colour it takes.
const BELIEFS = new Map(Object.entries({
  p_leave: ["Partner takes it if left, overall", "partner"],
  q_leave: ["… if left, lately", "partner"],
  p_touch: ["… if reached for, overall", "partner"],
  q_touch: ["… if reached for, lately", "partner"],
  p_partner: ["Partner takes it", "partner"],
  ours: ["Self's", "self"],
  theirs: ["Partner's", "partner"],
  turns: ["By turns", "gamma"],
  unsettled: ["Unsettled", "quiet"],
}));

export const belief = (name) => BELIEFS.get(name) ?? [name, "quiet"];

// One of a node's diagnostics as a few words; nothing if it is no sign of health.
export function figure(key, value) {
  const scaled = (by, unit) => (value === "unknown" ? value : `${Math.round(value * by)} ${unit}`);
  const [, what, unit] = key.match(/^(.*?)(rate_hz|_share|_s)?$/s);
  if (unit === "rate_hz") {
    const isStream = /gaze|hand|detections|joint_states/.test(what);
    return isStream ? what + scaled(1, "Hz") : "";
  }
  if (unit === "_share") return `${what} ${scaled(100, "%")}`;
  if (unit === "_s") return `${what} ${scaled(1000, "ms")}`;
  const isLoss = key === "samples_ignored" || /^count (?!silent)/.test(key);
  return isLoss && value !== "0" ? `${say(key.replace("count ", ""))} ×${value}` : "";
}
