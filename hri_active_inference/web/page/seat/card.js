// Instructions, messages and questions as HTML, and the dots of the calibration check.

import { byId, element, setText } from "../shared/dom.js";

/** @typedef {import("./types.js").View} View */
/** @typedef {import("./types.js").Setup} Setup */

/** @param {View} view */
export const isScale = ({ options }) => options.every((option) => /^-?\d+$/.test(option));

/**
 * @param {View} view
 * @param {Setup} setup
 */
function answerField(view, setup) {
  if (!view.options.length) {
    const maxLength = setup.most_answer_length;
    const field = element("textarea", { name: "answer", required: true, rows: 4, maxLength });
    field.setAttribute("aria-labelledby", "words");
    return [field];
  }
  const labels = view.options.map((value, place) => {
    const input = element("input", { type: "radio", name: "answer", required: true, value });
    const end = { 0: view.ends[0], [view.options.length - 1]: view.ends[1] }[place];
    if (end) input.ariaLabel = `${value}: ${end}`;
    return element("label", {}, input, value);
  });
  const className = isScale(view) ? "options scale" : "options";
  const group = element("div", { className, role: "radiogroup" }, ...labels);
  group.setAttribute("aria-labelledby", "words");
  const ends = view.ends.map((end) => element("span", {}, end));
  return [group, element("div", { className: "ends quiet", ariaHidden: "true" }, ...ends)];
}

/**
 * @param {View} view
 * @param {Setup} setup
 * @param {(text: string) => void} reply
 */
export function showCard(view, setup, reply) {
  const card = /** @type {HTMLFormElement} */ (byId("card"));
  const { screen, text } = view;
  setText(byId("category"), view.category);
  setText(byId("feedback"), screen === "trial" || screen === "check" ? text : "");
  byId("check").hidden = screen !== "check";
  card.hidden = !["message", "instructions", "question"].includes(screen);
  card.replaceChildren(element("p", { id: "words" }, text), element("p", { id: "countdown" }));
  if (screen === "instructions") {
    card.append(element("p", { className: "quiet" }, setup.texts.screen_controls));
    card.append(element("button", { className: "primary" }, view.options[0]));
  } else if (screen === "question") {
    card.append(...answerField(view, setup));
    card.append(element("button", { className: "primary" }, setup.texts.next));
    const skip = element("button", { type: "button", onclick: () => reply("") }, setup.texts.skip);
    if (view.optional) card.append(skip);
  }
  card.onsubmit = (event) => {
    event.preventDefault();
    reply(String(new FormData(card).get("answer") ?? ""));
  };
  // Not on a control, so that a key that was meant for the last object answers nothing.
  if (!card.hidden) card.focus();
}

/**
 * Returns the dot's real direction, which is nearer the middle if the window is too small for it.
 * @param {number[]} direction in the seat's own axes
 * @param {Setup} setup
 */
export function placeDot([ahead, left, up], setup) {
  const distancePx = (setup.screen_distance_m * screen.width) / setup.screen_width_m;
  const [x, y] = [left, up].map((part) => (-part / ahead) * distancePx);
  const share = Math.min(1, (0.45 * innerWidth) / Math.abs(x), (0.45 * innerHeight) / Math.abs(y));
  byId("dot").style.translate = `${share * x}px ${share * y}px`;
  return [ahead, share * left, share * up];
}
