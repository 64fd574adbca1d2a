// The world picker and the tick.

import { byId, setOptions, setText } from "../dom.js";
import { count } from "../format.js";

/** @import { Page } from "../page.js" */

/** The settings that mean the same in every world. */
const PERSONAL = ["theme", "left", "right", "tab", "share", "grid"];

/** @param {Page} page */
export function mountHeader(page) {
  const { settings, api } = page;
  const picker = byId("world", HTMLSelectElement);

  picker.onchange = () => settings.reset(PERSONAL, { world: picker.value });
  byId("reset").onclick = () => settings.reset([...PERSONAL, "world", "look", "mode", "tick", "run", "step"]);

  page.on("leave", () => {
    byId("clock").hidden = true;
  });
  page.on("update", (update) => {
    const name = settings.get("world") || api.world || (update.worlds[0] ?? "");
    /** @type {[string, string][]} */
    const options = update.worlds.map((world) => [world, world]);
    if (!update.worlds.includes(name)) options.push([name, name ? `${name} (not running)` : "no world"]);
    setOptions(picker, options, name);
    document.title = name ? `${name} · massdebug` : "massdebug";
    byId("clock").hidden = !page.world;
    if (update.tick === undefined) return;
    setText(byId("tick"), count(update.tick));
    setText(byId("after-system"), update.step ? `, after ${update.steps?.[update.step - 1] || "a system"}` : "");
  });
}
