// Asks for the whole state four times a second, and shows it. Text only ever goes in as text.

import { byId, setText } from "../shared/dom.js";
import { showCharts } from "./chart.js";
import { isOver, showHealth } from "./health.js";
import { poll } from "./poll.js";
import { showBeliefs, showDecisions } from "./results.js";
import { followTable } from "./view.js";

/** @typedef {import("./types.js").State} State */

const PERIOD_MS = 250;

/** @type {(id: string, value: string, note: string, level?: string) => void} */
function tile(id, value, note, level = "quiet") {
  const [, number, words] = /** @type {HTMLElement[]} */ ([...byId(id).children]);
  setText(number, value);
  setText(words, note);
  words.className = level;
}

/** @param {State} state */
function showArms({ nodes }) {
  const arm = nodes.find((node) => "arm" in node.figures)?.figures;
  if (!arm) return tile("arm", "unknown", "no controller is heard");
  if (arm.enabled !== "True") return tile("arm", "disabled", "");
  if (arm.ready !== "True") return tile("arm", "not ready", arm.waits_for ?? "", "warn");
  const phases = arm.arm.split(", ").map((named) => named.replace(/^.*: /, ""));
  const areAlike = phases.length === 2 && phases[0] === phases[1];
  tile("arm", "enabled", (areAlike ? `both ${phases[0]}` : phases.join(", ")).replaceAll("_", " "));
}

/** @param {State} state */
function showTiles(state) {
  const { synchrony, gamma, agreement } = state;
  const [agreed, of] = agreement;
  if (of) tile("agreement", `${agreed} of ${of}`, "latest trials that taught");
  else tile("agreement", "unknown", "no trial has taught yet");
  if (isOver(state)) {
    for (const id of ["synchrony-now", "gamma-now", "arm"]) tile(id, "–", "not followed now");
    return;
  }
  tile("synchrony-now", synchrony.value, synchrony.note);
  tile("gamma-now", gamma.value, gamma.note, gamma.is_fallback ? "warn" : "quiet");
  showArms(state);
}

/** @param {State} state */
function showAbout({ settings: { partner, model } }) {
  const who = partner ? `with ${partner}` : "with a stranger";
  setText(byId("about"), partner === undefined ? "" : `${who} · model ${model}`);
}

/** @type {State | null} */
let last = null;

/** @param {State | null} state */
function show(state) {
  last = state ?? (last && { ...last, status: last.status === "ended" ? "ended" : "silent" });
  if (!last) return setText(byId("connection"), "The monitor does not answer.");
  for (const part of [showAbout, showHealth, showTiles, showDecisions, showBeliefs, showCharts]) {
    part(last);
  }
}

// Not every browser lets the keyboard into a list that scrolls.
for (const list of document.querySelectorAll(".scroll")) list.setAttribute("tabindex", "0");
poll("state", PERIOD_MS, show);
followTable();
