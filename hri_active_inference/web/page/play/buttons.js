// A button for each object: the way to play by keyboard, by screen reader, or without WebGL.

import { byId, element, setText } from "../shared/dom.js";

/** @type {Record<string, string>} */
const THINKS = {
  self: "It thinks: its own",
  partner: "It thinks: yours",
  turns: "It thinks: by turns",
  unsettled: "It cannot tell",
};
/** @type {Record<string, string>} */
const TAKEN = { self: "the robot took it", partner: "you took it" };

const bar = byId("objects");
const buttons = () => [...bar.querySelectorAll("button")];
const isOpen = (/** @type {HTMLElement} */ button) => button.ariaDisabled !== "true";
let arrangedFor = -1;
let usesKeys = false;

/** @param {import("./types.js").Send} send */
export function listenToButtons(send) {
  /** @type {(type: string) => (event: Event) => void} */
  const tell = (type) => (event) => {
    const button = /** @type {HTMLElement} */ (event.target).closest("button");
    if (button && isOpen(button)) send({ type, id: button.value });
  };
  bar.addEventListener("focusin", tell("point"));
  bar.addEventListener("pointerover", tell("point"));
  bar.addEventListener("click", tell("take"));
  addEventListener("pointerdown", () => {
    usesKeys = false;
  });
  addEventListener("keydown", (event) => {
    usesKeys = true;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") return send({ type: "draw_back" });
    const ring = event.key === "ArrowLeft" ? buttons().reverse() : buttons();
    const here = ring.indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
    if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
      [...ring.slice(here + 1), ...ring].find(isOpen)?.focus();
    } else if (here >= 0 && event.key === "ArrowUp") send({ type: "point" });
    else if (here >= 0 && event.key === "ArrowDown") tell("point")(event);
    else return;
    event.preventDefault();
  });
}

/**
 * They keep their places for a whole laying, so that a press never lands on another object.
 * @param {import("./types.js").State} state
 */
export function showButtons({ objects, from_the_left, phase, layings }) {
  const make = (/** @type {string} */ value) =>
    element("button", { value }, element("b", {}, value), element("span"), element("span"));
  const isNewLaying = phase === "playing" && arrangedFor !== layings.length;
  const hadFocus = bar.contains(document.activeElement) || document.activeElement === document.body;
  if (isNewLaying || !bar.children.length) {
    const order = new Set([...from_the_left, ...objects.map(({ id }) => id)]);
    bar.replaceChildren(...[...order].map(make));
  }
  for (const { id, owner, taken_by, is_wanted, whose } of objects) {
    const button = /** @type {HTMLElement} */ (buttons().find(({ value }) => value === id));
    const [, fate, belief] = /** @type {HTMLElement[]} */ ([...button.children]);
    const mine = owner === "partner" ? "yours" : "the robot's";
    setText(fate, TAKEN[taken_by] ?? (is_wanted ? "you reach for it" : mine));
    fate.className = taken_by ? "quiet" : owner;
    setText(belief, THINKS[whose]);
    belief.className = whose;
    button.ariaDisabled = `${phase !== "playing" || Boolean(taken_by)}`;
  }
  if (!isNewLaying) return;
  arrangedFor = layings.length;
  if (hadFocus && usesKeys) buttons()[0].focus({ preventScroll: true });
}
