// The world picker, the tick, and pause and step.

import { byId, setOptions, setText } from "../dom.js";
import { count } from "../format.js";

/** @import { Page } from "../page.js" */

/** The settings that mean the same in every world. */
const PERSONAL = ["theme", "left", "right", "tab", "share", "grid"];

/** @param {Page} page */
export function mountHeader(page) {
  const { settings, api } = page;
  const picker = byId("world", HTMLSelectElement);
  const pause = byId("pause");
  let paused = false;

  picker.onchange = () => {
    const name = picker.value;
    settings.reset(PERSONAL);
    settings.set("world", name);
  };
  pause.onclick = () => page.attempt(() => api.call(paused ? "resume" : "pause", {}, "POST"));
  byId("step").onclick = () => page.attempt(() => api.call("step", {}, "POST"));
  byId("reset").onclick = () => settings.reset([...PERSONAL, "world", "look", "mode", "tick", "run"]);

  page.on("update", (update) => {
    const name = settings.get("world") || api.world || (update.worlds[0] ?? "");
    /** @type {[string, string][]} */
    const options = update.worlds.map((world) => [world, world]);
    if (!update.worlds.includes(name)) options.push([name, name ? `${name} (not running)` : "no world"]);
    setOptions(picker, options, name);
    document.title = name ? `${name} · massdebug` : "massdebug";
    byId("transport").hidden = !page.world?.controls;
    byId("clock").hidden = !page.world;
    if (update.tick === undefined) return;

    paused = update.paused ?? false;
    setText(byId("tick"), count(update.tick));
    setText(byId("pause-text"), paused ? "Resume" : "Pause");
    pause.classList.toggle("paused", paused);
  });
}
