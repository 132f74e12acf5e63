// The participant's page: connects, loads the scene, and then leaves all to `Player`.

import { whyNoScene } from "../scene/load.js";
import { Connection } from "../shared/connection.js";
import { byId, setText } from "../shared/dom.js";

const REPLACED = "This seat has been opened in another window. Reload to take it back.";

/** @type {import("./player.js").Player | undefined} */
let player;
/** @type {import("./types.js").View | undefined} */
let view;
/** @type {import("./types.js").Setup | undefined} */
let setup;
let problem = "";

const connection = new Connection(
  (message) => {
    if (message.type === "setup" && !setup) load(message);
    else if (message.type === "partner") player?.movePartner(message);
    else if (message.type === "view") {
      view = message;
      player?.show(message);
    }
  },
  (state) => {
    const lost = setup?.texts.reconnecting ?? "Connecting…";
    setText(byId("link"), problem || { open: "", lost, replaced: REPLACED }[state]);
    if (state !== "open") player?.disconnect(state === "lost" ? lost : REPLACED);
    else if (problem) connection.send({ type: "problem", text: problem });
  },
);

/** @param {import("./types.js").Setup} given */
async function load(given) {
  setup = given;
  document.documentElement.lang = given.texts.language;
  try {
    const cause = await whyNoScene();
    if (cause) throw new Error(cause);
    const { Player } = await import("./player.js");
    player = await Player.load(given, connection);
    if (view) player.show(view);
  } catch (error) {
    problem = (error instanceof Error ? error.message : String(error)).slice(0, 900);
    setText(byId("link"), problem);
    connection.send({ type: "problem", text: problem });
  }
}
