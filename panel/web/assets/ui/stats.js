// The stats table.

import { byId, el, Rows, textRow } from "../dom.js";
import { count } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { StatsRow } from "../types.js" */

const SVG = "http://www.w3.org/2000/svg";
const SAMPLES = 48;

/** @param {Page} page */
export function mountStats(page) {
  let tick = "";
  let advanced = false;

  /** @param {StatsRow} first */
  const create = (first) => {
    const row = textRow(["name", "trend", "n", "n", "n", "n", "n", "n", "note"], textsOf);
    const trend = sparkline();
    row.cells[1].append(trend.element);
    row.cells[0].title = first.key;
    return {
      element: row.element,
      /** @param {StatsRow} data */
      update(data) {
        row.update(data);
        for (const cell of row.cells) cell.classList.toggle("faint", ["—", "0"].includes(cell.textContent ?? ""));
        const isCategory = page.world?.categories.some(({ key }) => key === data.key);
        row.element.classList.toggle("minor", !isCategory);
        if (advanced) trend.add(data.active);
      },
    };
  };
  const rows = new Rows(byId("stats-rows"), (/** @type {StatsRow} */ row) => row.key, create);

  page.on("leave", () => rows.show([]));
  page.on("update", (update) => {
    if (!update.stats) return;
    advanced = update.state === "live" && update.tick !== tick;
    tick = update.tick ?? "";
    rows.show(update.stats.rows);
    byId("stats").classList.toggle(
      "no-notes",
      update.stats.rows.every((row) => !row.note),
    );
  });
}

/** @param {StatsRow} row */
function textsOf(row) {
  const numbers = [row.total, row.active, row.pooled, row.hosted_objects, row.from_pool, row.fresh];
  return [row.display_name, null, ...numbers.map((n) => (n === null ? "—" : count(n))), row.note ?? ""];
}

/** Makes a line of the latest values, scaled from their least to their greatest. */
function sparkline() {
  const svg = document.createElementNS(SVG, "svg");
  const line = document.createElementNS(SVG, "polyline");
  svg.setAttribute("viewBox", `0 -1 ${SAMPLES} 14`);
  svg.append(line);
  const element = el("span", { className: "spark" }, svg);
  /** @type {number[]} */
  let values = [];
  return {
    element,
    /** @param {number} value */
    add(value) {
      values = [...values.slice(1 - SAMPLES), value];
      const [lo, hi] = [Math.min(...values), Math.max(...values)];
      const height = (/** @type {number} */ v) => (hi > lo ? 12 - (12 * (v - lo)) / (hi - lo) : 6);
      const step = SAMPLES / Math.max(values.length - 1, 1);
      line.setAttribute("points", values.map((v, i) => `${i * step},${height(v)}`).join(" "));
      element.classList.toggle("level", hi === lo);
      element.title = `Active lately: ${count(lo)} to ${count(hi)}`;
    },
  };
}
