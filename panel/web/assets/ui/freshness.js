// Says when a tab is too costly to keep fresh, and keeps it right while the world is paused.

import { Poller, restOf } from "../api.js";
import { byId, setText } from "../dom.js";
import { count } from "../format.js";

/** @import { Page } from "../page.js" */

const STALE_MS = 2500;

/** @param {Page} page */
export function mountFreshness(page) {
  let pausedAt = "";
  byId("refresh").onclick = () => Poller.wake();
  page.on("update", (update) => {
    if (!update.tick) return;
    if (update.paused && update.tick !== pausedAt) Poller.wake();
    pausedAt = update.paused ? update.tick : "";

    const tab = page.settings.get("tab");
    const rest = restOf(tab === "plot" ? "summary" : tab);
    const left = rest ? rest.until - performance.now() : 0;
    byId("stale").hidden = !rest || rest.ms < STALE_MS || left < 0 || rest.tick === update.tick;
    if (rest)
      setText(
        byId("stale-text"),
        `As of tick ${count(rest.tick)}. This is costly, so the next look is in ${Math.ceil(left / 1000)} s.`,
      );
  });
}
