// The roster's sessions, pair by pair, with a button to run each.

import { byId, element, setText } from "../shared/dom.js";

/** @typedef {import("./types.js").Session} Session */

/**
 * @param {Session} session
 * @param {boolean} isRunning
 */
function progressOf({ is_done, attempts }, isRunning) {
  if (isRunning) return "under way";
  if (is_done) return attempts > 1 ? `done, at try ${attempts}` : "done";
  return attempts ? "not finished" : "to do";
}

/**
 * @param {Session[]} sessions
 * @param {import("./types.js").Status} status
 * @param {(session: Session) => void} run
 */
export function showRoster(sessions, status, run) {
  const current = (status.session || status.upcoming).replace(/_take\d+$/, "");
  /** @type {Map<string, Session[]>} */
  const pairs = new Map();
  for (const session of sessions) {
    pairs.set(session.pair, [...(pairs.get(session.pair) ?? []), session]);
  }
  const done = (/** @type {Session[]} */ some) =>
    `${some.filter((session) => session.is_done).length} of ${some.length} done`;

  /** @param {Session} session */
  function row(session) {
    const isCurrent = session.name === current;
    const verb = session.is_done ? "Redo" : "Run";
    const properties = { disabled: !!status.session, ariaLabel: `${verb} ${session.name}` };
    const button = element("button", { ...properties, onclick: () => run(session) }, verb);
    const state = progressOf(session, isCurrent && !!status.session);
    const cells = [session.condition, session.people.join(" and "), state, button];
    const line = element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
    return Object.assign(line, { ariaCurrent: `${isCurrent}` });
  }

  setText(byId("done"), done(sessions));
  byId("roster").replaceChildren(
    ...[...pairs].map(([pair, own]) =>
      element(
        "details",
        { open: pairs.size === 1 || own.some((session) => session.name === current) },
        element("summary", {}, `${pair} `, element("span", { className: "quiet" }, done(own))),
        element("table", {}, ...own.map(row)),
      ),
    ),
  );
}
