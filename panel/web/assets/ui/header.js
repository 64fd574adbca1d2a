// The world picker and the tick.

import { byId, setOptions, setText } from "../dom.js";
import { count } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { World } from "../types.js" */

/** The settings that mean the same in every world. */
const PERSONAL = ["theme", "left", "right", "tab", "share", "grid"];

/** @param {Page} page */
export function mountHeader(page) {
  const { settings, api } = page;
  const picker = byId("world", HTMLSelectElement);
  /** The world that the user has just picked. It is set only while the page works out which settings to keep. */
  let picked = "";

  picker.onchange = async () => {
    const world = picker.value;
    picked = world;
    const isAlike = await isRecordingOfSameKind(page, world);
    if (picked !== world) return;
    picked = "";
    if (!isAlike) return settings.reset(PERSONAL, { world });
    // If the new world was plotted beside the old one, the two swap roles.
    const overlaid = settings.list("series_with").map((name) => (name === world ? api.world : name));
    settings.set("series_with", overlaid);
    settings.set("world", world);
  };
  byId("reset").onclick = () => settings.reset([...PERSONAL, "world", "look", "mode", "tick", "run", "step"]);

  page.on("leave", () => {
    byId("clock").hidden = true;
  });
  page.on("update", (update) => {
    const name = settings.get("world") || api.world || (update.worlds[0] ?? "");
    /** @type {[string, string][]} */
    const options = update.worlds.map((world) => [world, world]);
    if (!update.worlds.includes(name)) options.push([name, name ? `${name} (not running)` : "no world"]);
    setOptions(picker, options, picked || name);
    document.title = name ? `${name} · massdebug` : "massdebug";
    byId("clock").hidden = !page.world;
    if (update.tick === undefined) return;
    setText(byId("tick"), count(update.tick));
    const system = update.step ? update.steps?.[update.step - 1] || "a system" : "";
    setText(byId("after-system"), system ? `, after ${system}` : "");
  });
}

/**
 * Reports whether both worlds are recorded, and have the same position, UID and categories. The tick,
 * the camera and the plots then mean the same in both. It asks the other world's recording, which
 * answers even while that world's host hangs.
 * @param {Page} page
 * @param {string} other
 */
async function isRecordingOfSameKind({ api, world, recording, run }, other) {
  if (!world || !recording) return false;
  /** @param {World} description */
  const kindOf = ({ position, uid, categories }) => JSON.stringify([position, uid, categories]);
  return api.call("world", { world: other, run }).then(
    (answer) => kindOf(answer.world) === kindOf(world),
    () => false, // usually the other world has no recorder or lacks this run
  );
}
