// The experimenter's console.

import { Connection } from "../shared/connection.js";
import { byId, element, setText } from "../shared/dom.js";
import { showRoster } from "./roster.js";
import { showSeat } from "./seats.js";

/** @typedef {import("./types.js").State} State */

const IN_TRIALS = ["lead_in", "waiting", "showing", "feedback", "break", "paused", "lead_out"];
/** @type {Record<string, string>} */
const SKIPS = {
  instructions: "Skip the instructions",
  checking: "Skip the check",
  check_failed: "Go on anyway",
  questions: "Skip the questions",
};

/** @type {import("./types.js").Roster | undefined} */
let roster;
/** @type {State | undefined} */
let state;
let drawnRoster = "";

const connection = new Connection(
  (message) => {
    if (message.type === "roster") [roster, drawnRoster] = [message, ""];
    else if (message.type === "state") show(message);
    else if (message.type === "outcome") showOutcome(message);
  },
  (link) => {
    const isOpen = link === "open";
    byId("main").inert = !isOpen;
    byId("link").className = isOpen ? "good" : "bad";
    setText(byId("link"), isOpen ? "connected" : "The study does not answer: this page is stale.");
  },
);

/** @param {string} name */
const command = (name, text = "") => connection.send({ type: "command", name, text });
/** @param {string} id */
const button = (id) => /** @type {HTMLButtonElement} */ (byId(id));
const note = /** @type {HTMLInputElement} */ (byId("note"));

/**
 * @param {string} question
 * @param {string} verb
 * @param {() => void} act
 */
function confirmThen(question, verb, act) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));
  setText(byId("question"), question);
  setText(byId("yes"), verb);
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue && act();
  dialog.showModal();
}

/** @param {string} session */
function redo(session, only = "") {
  const question = `Run ${session} again? Its bag is kept, but no longer counts.`;
  confirmThen(question, "Redo it", () => command("redo", only));
}

for (const name of ["start", "pause", "skip", "report"]) button(name).onclick = () => command(name);
button("redo").onclick = () => redo(state?.status.session || "the last session");
button("abort").onclick = () => {
  const question = `Abort ${state?.status.session}? Its bag is kept, but does not count.`;
  confirmThen(question, "Abort it", () => command("abort"));
};
byId("note-form").onsubmit = (event) => {
  event.preventDefault();
  command("note", note.value);
};

/** @param {{ name: string, success: boolean, text: string }} outcome */
function showOutcome({ name, success, text }) {
  byId("outcome").className = "bad";
  setText(byId("outcome"), success ? "" : `Cannot ${name}: ${text}`);
  if (!success) byId("outcome").scrollIntoView({ block: "nearest" });
  else if (name === "note") note.value = "";
}

/** @param {State} shown */
function phaseOf({ status, is_pausing }) {
  const { phase, trial, trials, result, upcoming, waiting_for } = status;
  const seats = waiting_for.map((seat) => `seat ${seat}`).join(" and ");
  const count = `Trial ${trial} of ${trials}`;
  const last =
    result &&
    (result === "finished" ? "The last session finished." : `The last session ended: ${result}.`);
  /** @type {Record<string, string>} */
  const words = {
    idle: `${last} ${upcoming ? "Ready to start." : "No session is left to run."}`.trim(),
    instructions: `Waiting for ${seats} to read the instructions.`,
    checking: `Checking the calibration of ${seats}.`,
    check_failed: `The check failed for ${seats}. Calibrate the tracker, then check again.`,
    starting: "Starting.",
    lead_in: "Recording gaze before the first trial.",
    break: `${count}. A break.`,
    paused: seats ? `${count}. Waiting for the page of ${seats}.` : `${count}. Paused.`,
    questions: `Waiting for ${seats} to answer the questions.`,
    over: "Saving.",
  };
  return words[phase] ?? (is_pausing ? `${count}. Pausing.` : `${count}.`);
}

/**
 * @param {string} id
 * @param {string[]} lines
 */
function showList(id, lines) {
  if (byId(id).textContent === lines.join("")) return;
  byId(id).replaceChildren(...lines.map((line) => element("li", {}, line)));
}

/** @param {State} shown */
function showButtons({ status, is_pausing, can_redo, report }) {
  const { phase, upcoming } = status;
  const isIdle = phase === "idle";
  const hasFailed = phase === "check_failed";
  setText(button("start"), hasFailed ? "Check again" : is_pausing ? "Go on" : "Start");
  setText(button("skip"), SKIPS[phase] ?? "");
  button("start").disabled = !((isIdle && upcoming) || hasFailed || is_pausing);
  button("pause").disabled = !IN_TRIALS.includes(phase) || is_pausing;
  button("skip").hidden = !SKIPS[phase];
  button("abort").disabled = isIdle || phase === "over";
  button("redo").disabled = !can_redo || phase === "over";
  button("report").disabled = !isIdle || report.is_running;
}

/** @param {State} shown */
function show(shown) {
  if (!roster) return;
  state = shown;
  const { status, report } = shown;
  const title = roster.title || "Study";
  document.title = `${status.warnings.length ? "⚠ " : ""}${title}: console`;
  setText(byId("title"), title);
  byId("rehearsal").hidden = !roster.is_rehearsal;
  const next = status.upcoming ? `Next: ${status.upcoming}` : "Finished";
  setText(byId("name"), status.session || next);
  setText(byId("phase"), phaseOf(shown));
  const progress = { hidden: !status.trials, max: status.trials || 1, value: status.trial };
  Object.assign(byId("progress"), progress);
  showButtons(shown);
  showList("warnings", status.warnings);
  showList("notes", shown.notes.toReversed());
  for (const seat of shown.seats) showSeat(seat, roster);
  if (drawnRoster !== next + status.session) {
    drawnRoster = next + status.session;
    showRoster(roster.sessions, status, ({ name, is_done }) =>
      is_done ? redo(name, name) : command("start", name),
    );
  }
  setText(byId("folder"), `The bags and notes are in ${roster.folder}`);
  byId("report-link").hidden = !report.made_s || report.is_running;
  byId("report-state").className = report.problem && "bad";
  const made = report.made_s ? `Made ${new Date(1000 * report.made_s).toLocaleString()}.` : "";
  setText(byId("report-state"), report.is_running ? "Making the report…" : report.problem || made);
}
