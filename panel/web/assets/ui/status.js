// Whether the world is running, paused, in the past or out of reach, and what covers the view if it cannot be shown.

import { byId, setText } from "../dom.js";
import { sentence } from "../format.js";

/** @import { Page } from "../page.js" */

/** @param {Page} page */
export function mountStatus(page) {
  page.watch(() => {
    const { state, world } = page;
    const [kind, label, banner = ""] = statusOf(page);
    byId("state").dataset.state = kind;
    setText(byId("state"), label);
    setText(byId("banner"), banner);
    document.body.classList.toggle("past", page.moment?.past ?? false);
    document.body.classList.toggle("file", page.isFile);

    byId("no-position").hidden = world?.position !== "";
    byId("no-world").hidden = state !== "no_world";
    setText(byId("no-world-title"), page.worlds.length ? "That world is not running" : "No world is running");
    byId("no-world-others").hidden = !page.worlds.length;
    byId("no-tick").hidden = state !== "no_tick" || page.playing;
    setText(byId("no-tick-cause"), sentence(page.cause));
  });
}

/**
 * @param {Page} page
 * @returns {[kind: string, label: string, banner?: string]}
 */
function statusOf({ state, silent, cause, moment, ended, paused, playing }) {
  if (silent) {
    const last = moment ? " This is the last frame that it sent." : "";
    return ["down", "Not answering", `The process is not answering. It may be stopped, as at a breakpoint.${last}`];
  }
  switch (state) {
    case "connecting":
      return ["waiting", "Connecting"];
    case "down":
      return [
        "down",
        "Reconnecting",
        cause ? `The server refused: ${cause}.` : "The connection is lost. Trying again…",
      ];
    case "no_world":
      return ["down", "No world"];
    case "no_tick":
      // The view has the cause, unless plots are in its place.
      return playing ? ["past", "Past"] : ["down", "No tick", byId("view").hidden ? sentence(cause) : ""];
    case "waiting": {
      const shown = moment ? "This is the last frame." : "Call it once in each pass of your loop.";
      return ["waiting", "Waiting", `The simulation is not calling Tick. ${shown}`];
    }
    case "past":
      return ["past", "Past"];
  }
  if (ended) return ["past", "Ended"];
  return paused ? ["paused", "Paused"] : ["live", "Live"];
}
