// The decisions, and whose each object is.

import { byId, element, setText } from "../shared/dom.js";
import { fill, owner, span, takenBy } from "../shared/trials.js";
import { isOver } from "./health.js";

/** @typedef {import("./types.js").State} State */

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** @param {State} state */
export function showDecisions(state) {
  const { trials, trial_count, sides } = state;
  const rows = trials.map((trial) => {
    const taker = trial.taker === "open" && isOver(state) ? "unknown" : trial.taker;
    const notes = trial.is_open && isOver(state) ? ["It was still open at the end."] : trial.notes;
    const figures = `synchrony ${trial.synchrony} · γ ${trial.gamma} · π(touch) ${trial.p_touch}`;
    return element(
      "li",
      {},
      span(
        "line",
        span("quiet", trial.number),
        element("b", {}, trial.object),
        span(`end ${taker}`, takenBy(taker, sides)),
      ),
      element("p", {}, trial.decision, " ", span("quiet", notes.join(" "))),
      element(
        "p",
        { className: "small number" },
        `${figures} · ${CLOCK.format(trial.time_s * 1000)} · event ${trial.event}`,
      ),
    );
  });
  fill(byId("decisions"), rows, "No decision has been heard yet.");
  const count = `the newest ${trials.length} of ${trial_count}`;
  setText(byId("decisions-count"), trial_count > trials.length ? count : "");
}

/** @param {State} state */
export function showBeliefs({ objects, object_count, sides }) {
  const dot = (/** @type {string} */ taker) =>
    element("span", { className: `dot ${taker}`, role: "img", ariaLabel: takenBy(taker, sides) });
  const rows = objects.map(({ name, whose, takers, numbers }) =>
    element(
      "li",
      {},
      span(
        "line",
        element("b", {}, name),
        span(whose, owner(whose, sides)),
        span("end", ...takers.map(dot)),
      ),
      element("p", { className: "small number" }, numbers.join(" · ")),
    ),
  );
  fill(byId("beliefs"), rows, "Nothing has been learned yet.");
  const count = `the latest ${objects.length} of ${object_count}`;
  setText(byId("beliefs-count"), object_count > objects.length ? count : "");
  const takers = { self: sides.robot, partner: sides.person, both: "both", nobody: "nobody" };
  const key = Object.entries(takers).map(([taker, name]) => span(`dot ${taker}`, name));
  fill(byId("takers-key"), objects.length ? [span("", "Lately taken by"), ...key] : []);
}
