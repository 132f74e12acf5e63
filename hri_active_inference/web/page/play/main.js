// The player's page: it sends what the pointer and the keys do, and shows what the node sends.

import { Connection } from "../shared/connection.js";
import { byId, element, setText } from "../shared/dom.js";
import { fill, span } from "../shared/trials.js";
import { listenToButtons, showButtons } from "./buttons.js";
import { takeSeat } from "./seat.js";

/** @typedef {import("./types.js").State} State */

const LINK = {
  lost: "The connection is lost. Trying again.",
  replaced: "The game goes on in another tab.",
};
/** @type {Record<string, string>} */
const TAKERS = { self: "it took it", partner: "you took it", both: "you both touched it" };
const LIST = new Intl.ListFormat("en");

const start = /** @type {HTMLButtonElement} */ (byId("start"));
let hasEnded = false;
/** @type {Awaited<ReturnType<typeof takeSeat>> | undefined} */
let showMoment;

/** @param {State} state */
function phaseText({ phase, layings, laying_count, has_ended, has_report }) {
  if (has_ended) return has_report ? "Done. This is your report." : "The game was stopped.";
  const number = `${layings.length + 1} of ${laying_count}`;
  return {
    starting: "The robot is starting.",
    ready: "Press Start when you are ready.",
    laying: `Table ${number} is being laid.`,
    playing: `Table ${number}: take what is yours.`,
    over: "Done. Your report is being written.",
  }[phase];
}

/** @type {(laying: State["layings"][number], index: number) => HTMLElement} */
function result({ seconds, objects }, index) {
  const count = (/** @type {string} */ who) => objects.filter((o) => o.taken_by === who).length;
  const yours = objects.filter((o) => o.taken_by === "self" && o.owner === "partner").length;
  return element(
    "li",
    {},
    element("b", {}, `Table ${index + 1}, ${seconds.toFixed(0)} s. `),
    `You took ${count("partner")}, and the robot ${count("self")}`,
    yours ? ` (${yours} of them yours)` : "",
    count("") ? `; ${count("")} stayed.` : ".",
  );
}

/** @param {State["trials"][number]} trial */
const decision = ({ object, taker, decision, notes }) =>
  element(
    "li",
    {},
    element("b", {}, object),
    span(taker, TAKERS[taker] ? ` · ${TAKERS[taker]}` : ""),
    element("p", {}, decision, " ", span("quiet", notes.join(" "))),
  );

/** The node ends once the page has all that it needs. */
function end(/** @type {State} */ { has_report }) {
  hasEnded = true;
  const leave = () => {
    send({ type: "farewell" });
    connection.close();
  };
  if (!has_report) return leave();
  const report = element("iframe", { src: "files/report.html", title: "Your report" });
  report.onload = leave;
  byId("table").replaceWith(report);
}

/** @param {State} state */
function show(state) {
  const { phase, objects, layings, has_ended } = state;
  setText(byId("phase"), phaseText(state));
  const yours = objects.filter(({ owner }) => owner === "partner").map(({ id }) => id);
  setText(byId("yours"), LIST.format(yours));
  const becomesReady = phase === "ready" && start.disabled;
  start.disabled = phase !== "ready" || has_ended;
  start.hidden = phase !== "ready" && phase !== "starting";
  if (becomesReady) start.focus();
  const isUnderWay = phase === "playing" || (phase === "laying" && layings.length > 0);
  byId("finish").hidden = !isUnderWay || has_ended;
  byId("rules").hidden = phase === "over";
  byId("results").hidden = !layings.length;
  fill(byId("layings"), layings.map(result));
  fill(byId("decisions"), state.trials.map(decision), "Nothing yet.");
  setText(byId("glance"), phase === "over" || has_ended ? "" : state.glance);
  showButtons(state);
  if (has_ended) end(state);
}

const connection = new Connection(
  (message) => {
    if (message.type === "moment") showMoment?.(message);
    else show(message);
  },
  (link) => {
    if (link === "open") tellPresence();
    else if (!hasEnded) setText(byId("phase"), LINK[link]);
  },
);
/** @type {import("./types.js").Send} */
const send = (message) => connection.send(message);
const tellPresence = () => send({ type: "presence", is_present: !document.hidden });

document.addEventListener("visibilitychange", tellPresence);
start.onclick = () => send({ type: "start" });
byId("finish").onclick = () => send({ type: "finish" });
byId("decisions").tabIndex = 0; // not every browser lets the keyboard into a list that scrolls
listenToButtons(send);
showMoment = await takeSeat(send);
