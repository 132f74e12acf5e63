// Asks for the whole state five times a second, and shows it. Text only ever goes in as text.

import { draw } from "./chart.js";
import { belief, figure, say } from "./words.js";

const PERIOD_MS = 200;
const PATIENCE_MS = 3000;
const RECENT_TRIALS = 12;

const byId = (id) => document.getElementById(id);
const fixed = (value) => (value === null ? "unknown" : value.toFixed(2));
const column = (trace, index, sign = 1) =>
  trace.rows.map((row) => [row[0], row[index] === null ? null : sign * row[index]]);
const newest = (trace) => (trace.state === "live" ? (trace.rows.at(-1)?.[1] ?? null) : null);

function element(name, kind, ...children) {
  const made = document.createElement(name);
  made.className = kind;
  made.append(...children);
  return made;
}
const span = (kind, ...children) => element("span", kind, ...children);
const named = (text) => Object.assign(span("name", text), { title: text });

function fill(id, headings, rows, whenEmpty) {
  const line = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const lines = rows.length
    ? [...(headings.length ? [line("th", headings)] : []), ...rows.map((row) => line("td", row))]
    : [line("td", [span("quiet", whenEmpty)])];
  const table = byId(id);
  // Rows that have not changed stay, so that their text can be selected.
  lines.forEach((made, index) => {
    const old = table.children[index];
    if (!old) table.append(made);
    else if (!old.isEqualNode(made)) old.replaceWith(made);
  });
  while (table.children.length > lines.length) table.lastChild.remove();
}

function tile(id, value, note) {
  byId(id).querySelector("b").textContent = value;
  byId(id).querySelector("span").textContent = note;
}

function showTiles({ synchrony, gamma, trials, nodes, settings }) {
  const chance = settings.index === "calibrated" ? "chance is 0.50" : "";
  const status = synchrony.status === "ok" ? chance : say(synchrony.status);
  const silence = (trace) => (trace.state === "stale" ? "its node fell silent" : "not heard yet");
  const isLive = (trace) => trace.state === "live";
  tile("synchrony-now", fixed(newest(synchrony)), isLive(synchrony) ? status : silence(synchrony));
  tile("gamma-now", fixed(newest(gamma)), isLive(gamma) ? "follows synchrony" : silence(gamma));

  const known = trials.filter((trial) => trial.taker && !trial.not_learned).slice(0, RECENT_TRIALS);
  const agreed = known.filter(({ taker }) => taker === "self" || taker === "partner");
  if (known.length) tile("agreement", `${agreed.length} of ${known.length}`, "latest trials");
  else tile("agreement", "unknown", "no trial yet");

  const arm = nodes.find((node) => "arm" in node.figures)?.figures;
  if (!arm) tile("arm", "unknown", "no controller is heard");
  else if (arm.enabled !== "True") tile("arm", "disabled", "");
  else tile("arm", arm.arm, arm.ready === "True" ? "enabled" : "enabled, not ready");
}

function showCharts({ gaze, synchrony, gamma, settings }) {
  const mirrored = settings.arrangement === "facing";
  for (const [who, trace] of Object.entries(gaze)) {
    const lost = trace.rows.slice(-25).every((row) => row[1] === null) ? "lost" : "";
    const fault = trace.state === "live" ? lost : trace.state;
    const name = who === "partner" && mirrored ? "partner, mirrored" : who;
    byId(`${who}-key`).textContent = fault ? `${name} (${fault})` : name;
  }
  for (const [id, index, sign] of [["gaze-left", 1, mirrored ? -1 : 1], ["gaze-up", 2, 1]]) {
    const lines = { self: column(gaze.self, index), partner: column(gaze.partner, index, sign) };
    const angles = [...lines.self, ...lines.partner].map(([, angle]) => angle ?? 0);
    const low = 10 * Math.floor(Math.min(-10, ...angles) / 10);
    const high = 10 * Math.ceil(Math.max(10, ...angles) / 10);
    draw(byId(id), lines, [[low, `${low}°`], [0, ""], [high, `${high}°`]]);
  }
  const lines = { gamma: column(gamma, 1), synchrony: column(synchrony, 1) };
  const top = Math.ceil(Math.max(1, ...lines.gamma.map(([, value]) => value ?? 0)));
  const levels = [[0, "0"], [top, `${top}`]];
  if (settings.index === "calibrated") levels.push([0.5, "chance", "chance"]);
  draw(byId("synchrony"), lines, levels, { timeAxis: true });
}

function showBeliefs({ objects }) {
  const group = (name) => Number(name.endsWith("_touch"));
  const names = Object.keys(objects[0]?.beliefs ?? {}).sort((a, b) => group(a) - group(b));
  const bar = (name, value = null) => {
    const drawn = span(`bar ${belief(name)[1]}`);
    drawn.style.setProperty("--share", `${100 * value}%`);
    return span("", drawn, fixed(value));
  };
  const dot = (taker) => Object.assign(span(`dot ${taker}`), { title: taker });
  const rows = objects.map((object) => [
    named(object.name),
    ...names.map((name) => bar(name, object.beliefs[name])),
    span("", ...object.takers.map(dot)),
  ]);
  const headings = ["Object", ...names.map((name) => belief(name)[0]), "Showings"];
  fill("beliefs", headings, rows, "Nothing has been learned yet.");
}

function result({ taker, not_learned, withdrawn, reach, detail, late }) {
  const notes = [
    withdrawn && `withdrawn: ${say(withdrawn)}`,
    reach === "started" && !taker && "reaching",
    (reach === "failed" || (reach === "aborted" && !withdrawn)) && `reach ${reach}: ${detail}`,
    not_learned && `not learned: ${say(not_learned)}`,
    late && "decided late",
  ].filter(Boolean);
  const who = taker ? span(taker, taker) : span("quiet", "open");
  return span("", who, span(reach === "failed" ? "error" : "quiet", ["", ...notes].join(" · ")));
}

function showDecisions({ trials }) {
  const ago = (s) => (s < 120 ? `${Math.round(s)} s` : `${Math.round(s / 60)} min`);
  const rows = trials.map((trial) => [
    span("quiet", ago(-trial.time_s)),
    named(trial.object),
    span(trial.action, trial.action),
    say(trial.reason),
    fixed(trial.p_touch),
    fixed(trial.gamma),
    result(trial),
  ]);
  const headings = ["Ago", "Object", "Action", "Reason", "π(touch)", "γ", "Taken by"];
  fill("decisions", headings, rows, "No decision has been heard yet.");
}

function showHealth({ nodes }) {
  const worstFirst = [...nodes].sort((a, b) => (a.level === "ok") - (b.level === "ok"));
  const rows = worstFirst.map(({ name, level, message, figures }) => {
    const facts = Object.entries(figures).map(([key, value]) => figure(key, value));
    const problem = level === "ok" ? "" : element("div", level, message);
    const details = span("", problem, ...facts.filter(Boolean).map((fact) => span("quiet", fact)));
    return [named(name), span(level, level), details];
  });
  fill("health", [], rows, "No node is heard on /diagnostics.");
}

function show(state) {
  const { partner, model } = state.settings;
  const who = partner ? `with ${partner}` : "with a stranger";
  byId("about").textContent = partner === undefined ? "" : `${who} · model ${model}`;
  for (const part of [showTiles, showCharts, showBeliefs, showDecisions, showHealth]) part(state);
}

async function refresh() {
  const state = await fetch("state", { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then((response) => response.json())
    .catch(() => null);
  setTimeout(refresh, PERIOD_MS);
  document.body.classList.toggle("offline", !state);
  byId("connection").textContent = state ? "live" : "no answer from the monitor: this is stale";
  if (state) show(state);
}

refresh();
