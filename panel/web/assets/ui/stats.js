// The stats table.

import { byId, el, Rows, svg, textRow } from "../dom.js";
import { count } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { StatsRow } from "../types.js" */

const SAMPLES = 48;

/**
 * The columns that stay hidden until a row needs them, each with its test.
 * @type {Record<string, (row: StatsRow) => unknown>}
 */
const OPTIONAL = {
  pools: (row) => row.pooled,
  hosted: (row) => row.hosted_objects !== null,
  churn: (row) => row.from_pool !== null || row.fresh !== null,
  note: (row) => row.note,
};

/** @param {Page} page */
export function mountStats(page) {
  let tick = "";
  let advanced = false;

  /** @param {StatsRow} first */
  const create = (first) => {
    const row = textRow(
      ["name", "trend", "n", "n pools", "n pools", "n hosted", "n churn", "n churn", "note"],
      textsOf,
    );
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

  page.watch(
    () => {
      const { rows: list = [], moment } = page.stats ?? {};
      advanced = moment !== undefined && !moment.past && moment.tick !== tick;
      tick = moment?.tick ?? "";
      rows.show(list);
      if (!moment) byId("stats").className = "";
      for (const [name, isUsed] of Object.entries(OPTIONAL)) {
        if (list.some(isUsed)) byId("stats").classList.add(`with-${name}`);
      }
    },
    () => [page.stats],
  );
}

/** @param {StatsRow} row */
function textsOf(row) {
  const numbers = [row.total, row.active, row.pooled, row.hosted_objects, row.from_pool, row.fresh];
  return [row.display_name, null, ...numbers.map((n) => (n === null ? "—" : count(n))), row.note ?? ""];
}

/** Makes a small plot of the latest values, scaled from their minimum to their maximum. */
function sparkline() {
  const drawing = svg("svg", { viewBox: `0 -1 ${SAMPLES} 14` });
  const line = drawing.appendChild(svg("polyline", {}));
  const element = el("span", { className: "spark" }, drawing);
  /** @type {number[]} */
  let values = [];
  return {
    element,
    /** @param {number} value */
    add(value) {
      values = [...values.slice(1 - SAMPLES), value];
      const lo = Math.min(...values);
      const hi = Math.max(...values);
      const height = (/** @type {number} */ v) => (hi > lo ? 12 - (12 * (v - lo)) / (hi - lo) : 6);
      const step = SAMPLES / Math.max(values.length - 1, 1);
      line.setAttribute("points", values.map((v, i) => `${i * step},${height(v)}`).join(" "));
      element.classList.toggle("level", hi === lo);
      element.title = `Active lately: ${count(lo)} to ${count(hi)}`;
    },
  };
}
