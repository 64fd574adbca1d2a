// How the world was attached.

import { byId, el } from "../dom.js";

/** @import { Page } from "../page.js" */

/** @param {Page} page */
export function mountWorld(page) {
  page.on("leave", () => byId("facts").replaceChildren());
  page.on("world", (world) => {
    const facts = [
      ...world.guesses,
      { subject: "workers", value: String(world.workers), reason: "" },
      { subject: "kernel", value: world.kernel, reason: "" },
    ];
    byId("facts").replaceChildren(
      ...facts.flatMap(({ subject, value, reason }) => [
        el("dt", {}, subject),
        el("dd", {}, el("code", {}, value), el("div", { className: "faint" }, reason)),
      ]),
    );
  });
}
