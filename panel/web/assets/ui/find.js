// The search box, which takes an expression or a UID to inspect, and the table of matches.

import { APIError, explain, messageOf } from "../api.js";
import { byId, el, Rows, saveFile, setText } from "../dom.js";
import { Feed } from "../feed.js";
import { count, plural, splitList } from "../format.js";
import { idOf, labelOf } from "../page.js";
import { Order } from "../sorting.js";
import { valuesText } from "./links.js";
import { addSeries } from "./plots.js";

/** @import { Page } from "../page.js" */
/** @import { Entity, Value } from "../types.js" */
/** @typedef {{entity: Entity, pooled: boolean, values: Value[]}} Match */

/**
 * @typedef {object} Table
 * @property {number} matched
 * @property {string[]} columns
 * @property {Match[]} rows
 * @property {string} [left_out]
 * @property {boolean} [of_world] whether the search is about the whole world, and so is just true or false
 * @property {Value[]} [values]
 */

const PAGE_ROWS = 100;
/** @type {Table} */
const NOTHING = { matched: 0, columns: [], rows: [] };

/** @param {Page} page */
export function mountFind(page) {
  const { settings } = page;
  const box = mountSearchBox(page);
  const order = new Order(settings, "sort");
  const headings = new Rows(byId("match-columns"), String, (/** @type {string} */ name) =>
    order.heading(name, name || "UID"),
  );
  const rows = new Rows(
    byId("matches"),
    (/** @type {Match} */ match) => `${idOf(match.entity)} ${match.values.length}`,
    (match) => matchRow(page, match),
  );
  let offset = 0;
  let isOfWorld = false;

  const query = () => {
    const params = new URLSearchParams({ where: settings.get("find"), sort: order.column });
    if (order.descending) params.set("descending", "1");
    for (const column of splitList(settings.get("columns"))) params.append("column", column);
    return params;
  };

  /**
   * @param {Table} table
   * @param {string} [problem]
   */
  const show = (table, problem = "") => {
    isOfWorld = table.of_world ?? false;
    setText(byId("find-count"), headlineOf(table));
    setText(byId("find-values"), valuesText(table.values));
    setText(byId("find-error"), problem || (table.left_out ?? ""));
    box.ariaInvalid = String(problem !== "");
    headings.show(table.rows.length ? ["", ...table.columns] : []);
    rows.show(table.rows);
    byId("find-pages").hidden = table.matched <= PAGE_ROWS;
    setText(byId("find-range"), `${count(offset + 1)}–${count(offset + table.rows.length)}`);
    byId("find-back", HTMLButtonElement).disabled = offset === 0;
    byId("find-on", HTMLButtonElement).disabled = offset + PAGE_ROWS >= table.matched;
    const entities = table.rows.map((match) => match.entity);
    page.emit("matches", entities);
  };

  /** @param {number} to */
  const setOffset = (to) => {
    offset = Math.max(to, 0);
    feed.sync();
  };
  const feed = new Feed(page, {
    tab: "find",
    route: "table",
    params: () => (settings.get("find") ? `${query()}&offset=${offset}&limit=${PAGE_ROWS}` : undefined),
    /** @param {{table: Table}} answer */
    show({ table }) {
      if (offset && offset >= table.matched) {
        const lastPage = Math.floor((table.matched - 1) / PAGE_ROWS);
        setOffset(lastPage * PAGE_ROWS);
      } else {
        show(table);
      }
    },
    fail(error) {
      const message = messageOf(error);
      if (order.column && message.startsWith("cannot sort")) {
        page.toast(message);
        settings.set("sort", ""); // the user could not undo the sort, since a failed table has no headings
      } else if (message.startsWith('column "')) {
        show(NOTHING, message);
      } else {
        show(NOTHING, explain(error, settings.get("find")));
      }
    },
    clear: () => show(NOTHING),
  });

  byId("find-back").onclick = () => setOffset(offset - PAGE_ROWS);
  byId("find-on").onclick = () => setOffset(offset + PAGE_ROWS);
  byId("find-series").onclick = () => {
    const where = settings.get("find");
    addSeries(page, isOfWorld ? where : `count(${where})`);
  };
  byId("find-csv").onclick = () =>
    page.attempt(async () => {
      const response = await page.api.fetch("table.csv", query());
      saveFile(await response.blob(), "matches.csv");
      const leftOut = response.headers.get("Massdebug-Left-Out");
      if (leftOut) page.toast(decodeURIComponent(leftOut));
    });
  byId("find-tripwire").onclick = () => {
    byId("tripwire-where", HTMLInputElement).value = settings.get("find");
    page.show("tripwires");
    byId("tripwire-name").focus();
  };

  let listed = "";
  settings.watch(["find", "sort", "tab", "right"], () => {
    const where = settings.get("find");
    byId("find-help").hidden = where !== "";
    byId("find-tools").hidden = where === "";
    const search = `${where} ${settings.get("sort")}`;
    if (search !== listed) {
      listed = search;
      offset = 0;
    }
    // A hidden tab is not refreshed, so its marks in the view would soon be in the wrong places.
    if (!page.showing("find")) page.emit("matches", []);
  });
}

/** @param {Table} table */
function headlineOf(table) {
  if (table === NOTHING) return "";
  if (table.of_world) return table.matched ? "True" : "False";
  return plural(table.matched, "match", "matches");
}

/**
 * Selects the entity with a UID. If there is none at the displayed tick, it looks in the recording and opens
 * that entity's history.
 * @param {Page} page
 * @param {string} uid
 */
async function selectUID(page, uid) {
  try {
    const { entity } = await page.api.call(`uid/${uid}`);
    page.select(entity, true);
  } catch (error) {
    const notFound = error instanceof APIError && error.status === 404;
    if (!notFound || !page.recording) throw error;
    const { history } = await page.api.call("history", { of: uid, run: page.run });
    page.showHistory(idOf(history.entity));
  }
}

/** @param {Page} page */
function mountSearchBox(page) {
  const { settings } = page;
  const box = byId("search", HTMLInputElement);
  byId("search-form").onsubmit = (event) => {
    event.preventDefault();
    const text = box.value.trim();
    const uid = /^#?(-?(?:\d+|\d{1,3}(?:,\d{3})+))$/.exec(text)?.[1].replaceAll(",", "");
    if (uid) {
      page.attempt(() => selectUID(page, uid));
      return;
    }
    const isIndexAndGeneration = /^\d+\.\d+$/.test(text);
    if (isIndexAndGeneration) {
      page.showHistory(text);
      return;
    }
    settings.set("find", text);
    if (text) page.show("find");
  };
  box.addEventListener("input", () => {
    if (box.value === "") settings.set("find", "");
  });
  let shown = "";
  settings.watch(["find"], () => {
    if (settings.get("find") === shown) return;
    shown = settings.get("find");
    box.value = shown;
  });
  return box;
}

/**
 * @param {Page} page
 * @param {Match} first
 */
function matchRow(page, { entity, values }) {
  const cells = values.map(() => el("td"));
  const link = el("button", { className: "link" }, labelOf(entity));
  const element = el("tr", { onclick: () => page.select(entity, true) }, el("td", {}, link), ...cells);
  return {
    element,
    /** @param {Match} match */
    update(match) {
      element.classList.toggle("pooled", match.pooled);
      for (const [i, { text }] of match.values.entries()) setText(cells[i], text || "—");
    },
  };
}
