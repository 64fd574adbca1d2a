// What each system costs and touches.

import { messageOf } from "../api.js";
import { byId, el, Rows, setText, textRow } from "../dom.js";
import { Feed } from "../feed.js";
import { count, duration } from "../format.js";
import { Order } from "../sorting.js";

/** @import { Page } from "../page.js" */

/**
 * @typedef {object} System
 * @property {string} name
 * @property {number} p50_ns
 * @property {number} p99_ns
 * @property {number} share
 * @property {number} [created]
 * @property {number} [removed]
 * @property {number} [changed]
 */
/** @typedef {{from?: string, to?: string, counted: boolean, list: System[] | null, left_out?: string}} Systems */

/** @param {Page} page */
export function mountSystems(page) {
  const order = new Order(page.settings, "systems_by");
  order.head(byId("system-columns"), [
    ["name", "System"],
    ["share", "Share", true],
    ["p50_ns", "p50", true],
    ["p99_ns", "p99", true],
    ["created", "Created", true],
    ["removed", "Removed", true],
    ["changed", "Changed", true],
  ]);
  const rows = new Rows(byId("system-rows"), (/** @type {System} */ system) => system.name, systemRow);
  /** @type {System[]} */
  let systems = [];
  const list = () => rows.show(order.sorted(systems, Reflect.get));
  const wholeRun = () => page.settings.flag("whole_run") && page.recording !== undefined;

  /** @type {(headline: string, answer?: Systems) => void} */
  const show = (headline, answer) => {
    systems = answer?.list ?? [];
    setText(byId("systems-headline"), headline);
    setText(byId("systems-note"), answer?.left_out ?? "");
    byId("systems").hidden = !systems.length;
    byId("systems").classList.toggle("times-only", !answer?.counted);
    byId("systems-help").hidden = !answer || systems.length > 0;
    list();
  };
  new Feed(page, {
    tab: "systems",
    spansTicks: wholeRun,
    params() {
      byId("whole-run").hidden = !page.recording;
      return wholeRun() ? `run=${page.run}` : "";
    },
    async route(call, params) {
      if (params) return call("systems", params);
      // A running world reports only its own times. Counts of changes come from the recording, which is
      // read when the request names a tick.
      const isStoppedAndRecorded = page.moment && page.recording?.each_system;
      const tick = page.api.past?.tick ?? (isStoppedAndRecorded ? page.tick : "");
      return call("systems", tick ? { tick } : {});
    },
    /** @param {{systems: Systems}} answer */
    show: (answer) => show(spanOf(answer.systems), answer.systems),
    fail: (error) => show(messageOf(error)),
    clear: () => show(""),
  });
  page.settings.watch(["systems_by"], list);
}

/** @param {Systems} systems */
function spanOf({ from, to }) {
  if (from === undefined || to === undefined) return "The last 1,024 ticks";
  return from === to ? `Tick ${count(to)}` : `Ticks ${count(from)} to ${count(to)}`;
}

function systemRow() {
  const row = textRow(["name", "n share", "n", "n", "n", "n", "n"], (/** @type {System} */ system) => [
    system.name,
    null,
    ...[system.p50_ns, system.p99_ns].map((ns) => duration(ns / 1e6)),
    ...[system.created, system.removed, system.changed].map((n) => count(n ?? 0)),
  ]);
  const bar = el("i");
  const percent = el("span");
  row.cells[1].append(bar, percent);
  return {
    element: row.element,
    /** @param {System} system */
    update(system) {
      row.update(system);
      bar.style.width = `${system.share * 100}%`;
      setText(percent, `${(system.share * 100).toFixed(1)}%`);
    },
  };
}
