// The search box, which takes an expression or a UID to inspect, and the table of matches.

import { APIError, explain, messageOf } from "../api.js";
import { byId, el, Rows, saveFile, setText } from "../dom.js";
import { Feed } from "../feed.js";
import { count, plural, splitList } from "../format.js";
import { idOf } from "../page.js";
import { Order } from "../sorting.js";
import { valuesText } from "./links.js";
import { addSeries } from "./plots.js";

/** @import { Page } from "../page.js" */
/** @import { Entity, Value } from "../types.js" */
/** @typedef {{entity: Entity, pooled: boolean, values: Value[]}} Match */
/** @typedef {{matched: number, columns: string[], rows: Match[], left_out?: string, of_world?: boolean, values?: Value[]}} Table */

const PAGE_ROWS = 100;
/** The most rows that the server lists at once. */
const CSV_ROWS = 10_000;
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

  const question = () => {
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
    const matches = table.of_world ? (table.matched ? "True" : "False") : plural(table.matched, "match", "matches");
    setText(byId("find-count"), table === NOTHING ? "" : matches);
    setText(byId("find-values"), valuesText(table.values));
    setText(byId("find-error"), problem || (table.left_out ?? ""));
    box.ariaInvalid = String(problem !== "");
    headings.show(table.rows.length ? ["", ...table.columns] : []);
    rows.show(table.rows);
    byId("find-pages").hidden = table.matched <= PAGE_ROWS;
    setText(byId("find-range"), `${count(offset + 1)}–${count(offset + table.rows.length)}`);
    byId("find-back", HTMLButtonElement).disabled = offset === 0;
    byId("find-on", HTMLButtonElement).disabled = offset + PAGE_ROWS >= table.matched;
    page.emit(
      "matches",
      table.rows.map((match) => match.entity),
    );
  };

  /** @param {number} to */
  const turn = (to) => {
    offset = Math.max(to, 0);
    feed.sync();
  };
  const feed = new Feed(page, {
    tab: "find",
    route: "table",
    params: () => (settings.get("find") ? `${question()}&offset=${offset}&limit=${PAGE_ROWS}` : undefined),
    /** @param {{table: Table}} answer */
    show({ table }) {
      if (offset && offset >= table.matched) turn(Math.floor((table.matched - 1) / PAGE_ROWS) * PAGE_ROWS);
      else show(table);
    },
    fail(error) {
      if (order.column && messageOf(error).startsWith("cannot sort")) {
        page.toast(messageOf(error));
        settings.set("sort", ""); // or there would be no heading left to undo it with
      } else {
        show(
          NOTHING,
          messageOf(error).startsWith('column "') ? messageOf(error) : explain(error, settings.get("find")),
        );
      }
    },
    clear: () => show(NOTHING),
  });

  byId("find-back").onclick = () => turn(offset - PAGE_ROWS);
  byId("find-on").onclick = () => turn(offset + PAGE_ROWS);
  byId("find-series").onclick = () => addSeries(page, `count(${settings.get("find")})`);
  byId("find-csv").onclick = () =>
    page.attempt(async () => {
      const response = await page.api.fetch("table.csv", question());
      saveFile(await response.blob(), "matches.csv");
      const matched = Number(response.headers.get("Massdebug-Matched"));
      if (matched > CSV_ROWS) page.toast(`The file has the first ${count(CSV_ROWS)} of ${count(matched)} matches.`);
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
    if (listed !== `${where} ${settings.get("sort")}`) [listed, offset] = [`${where} ${settings.get("sort")}`, 0];
    // Marks that are no longer refreshed would point at the wrong places.
    if (!page.showing("find")) page.emit("matches", []);
  });
}

/**
 * Selects the entity that has a UID, or else the one that has it at another recorded tick.
 * @param {Page} page
 * @param {string} uid
 */
async function selectUID(page, uid) {
  try {
    page.select((await page.api.call(`uid/${uid}`)).entity, true);
  } catch (error) {
    if (!page.recording || !(error instanceof APIError) || error.status !== 404) throw error;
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
    if (/^\d+\.\d+$/.test(text)) {
      page.showHistory(text);
      return;
    }
    settings.set("find", text);
    if (text) page.show("find");
  };
  box.addEventListener("input", () => box.value === "" && settings.set("find", ""));
  let shown = "";
  settings.watch(["find"], () => {
    if (settings.get("find") !== shown) box.value = shown = settings.get("find");
  });
  return box;
}

/**
 * @param {Page} page
 * @param {Match} first
 */
function matchRow(page, { entity, values }) {
  const cells = values.map(() => el("td"));
  const link = el("button", { className: "link" }, `#${entity.uid}`);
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
