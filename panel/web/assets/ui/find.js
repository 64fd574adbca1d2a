// The table of a search's matches.

import { APIError, BAD_REQUEST, messageOf } from "../api.js";
import { byId, el, Rows, saveFile, setText } from "../dom.js";
import { count, plural, splitList } from "../format.js";
import { paramsOf } from "../moment.js";
import { idOf, labelOf } from "../names.js";
import { addSeries } from "../plots/plots.js";
import { Question } from "../question.js";
import { Order } from "../sorting.js";
import { toast } from "../toast.js";
import { valuesText } from "./links.js";

/** @import { Moment } from "../moment.js" */
/** @import { Page } from "../page.js" */
/** @import { Entity, Value } from "../types.js" */
/** @typedef {{entity: Entity, pooled: boolean, values: Value[]}} Match */

/**
 * @typedef {object} Table
 * @property {number} matched
 * @property {string[] | null} columns
 * @property {Match[] | null} rows
 * @property {string} [left_out]
 * @property {boolean} [of_world] whether the search is about the whole world, and so is just true or false
 * @property {Value[]} [values]
 */

const PAGE_ROWS = 100;

/** @param {Page} page */
export function mountFind(page) {
  const { settings } = page;
  const order = new Order(settings, "sort");
  const headings = new Rows(byId("match-columns"), String, (/** @type {string} */ name) =>
    order.heading(name, name || "UID"),
  );
  const rows = new Rows(
    byId("matches"),
    (/** @type {Match} */ match) => `${idOf(match.entity)} ${match.values.length}`,
    (match) => matchRow(page, match),
  );
  const offset = () => Number(settings.get("offset")) || 0;
  /** @param {number} to */
  const setOffset = (to) => settings.set("offset", to > 0 ? String(to) : "");
  const query = () => {
    const params = new URLSearchParams({ where: settings.get("find"), sort: order.column });
    if (order.descending) params.set("descending", "1");
    for (const column of splitList(settings.get("columns"))) params.append("column", column);
    return params;
  };

  /** @type {Question<{table: Table}>} */
  const question = new Question(page, {
    tab: "find",
    reads: "moment",
    load: "table",
    params: () => (settings.get("find") ? `${query()}&offset=${offset()}&limit=${PAGE_ROWS}` : undefined),
    expression: () => (messageOf(question.error).startsWith('column "') ? "" : settings.get("find")),
    subject: () => settings.get("find"),
  });

  // A hidden tab is not refreshed, so its marks in the view would soon be in the wrong places.
  /** @type {Entity[]} */
  let entities = [];
  /** @type {Entity[]} */
  const none = [];
  page.matches = () => (page.showing("find") && question.current ? entities : none);

  page.watch(
    () => {
      const table = question.answer?.table;
      const matches = table?.rows ?? [];
      const matched = table?.matched ?? 0;
      entities = matches.map((match) => match.entity);
      setText(byId("find-count"), table ? headlineOf(table) : "");
      setText(byId("find-values"), valuesText(table?.values));
      setText(byId("find-note"), table?.left_out ?? "");
      headings.show(matches.length ? ["", ...(table?.columns ?? [])] : []);
      rows.show(matches);
      const isAnswered = table !== undefined && !question.earlierSubject;
      byId("find-pages").hidden = !isAnswered || matched <= PAGE_ROWS;
      setText(byId("find-range"), `${count(offset() + 1)}–${count(offset() + matches.length)}`);
      byId("find-back", HTMLButtonElement).disabled = offset() === 0;
      byId("find-on", HTMLButtonElement).disabled = offset() + PAGE_ROWS >= matched;
      byId("find-csv", HTMLButtonElement).disabled = !isAnswered;
      if (isAnswered && offset() >= matched) setOffset(Math.floor((matched - 1) / PAGE_ROWS) * PAGE_ROWS);
      page.changed(); // for the marks in the view
    },
    () => [question.answer],
  );
  page.watch(() => {
    const { error } = question;
    byId("find-help").hidden = settings.get("find") !== "";
    byId("find-tools").hidden = settings.get("find") === "";
    byId("search").ariaInvalid = String(error instanceof APIError && error.status === BAD_REQUEST);
    if (order.column && error && messageOf(error).startsWith("cannot sort")) {
      toast(messageOf(error));
      settings.set("sort", ""); // the user could not undo the sort, since a failed table has no headings
    }
  });

  byId("match-columns").addEventListener("click", () => setOffset(0));
  byId("find-back").onclick = () => setOffset(offset() - PAGE_ROWS);
  byId("find-on").onclick = () => setOffset(offset() + PAGE_ROWS);
  byId("find-series").onclick = () => {
    const where = settings.get("find");
    addSeries(page, question.answer?.table.of_world ? where : `count(${where})`);
  };
  byId("find-csv").onclick = () => {
    const { moment } = question;
    if (moment) page.attempt(() => download(page, query(), moment));
  };
  byId("find-tripwire").onclick = () => {
    byId("tripwire-where", HTMLInputElement).value = settings.get("find");
    page.nav.show("tripwires");
    byId("tripwire-name").focus();
  };
}

/** @param {Table} table */
function headlineOf(table) {
  if (table.of_world) return table.matched ? "True" : "False";
  return plural(table.matched, "match", "matches");
}

/**
 * Saves the matches of the table's moment. If a world has run on and that moment is not recorded, it saves those of
 * the present, and says so.
 * @param {Page} page
 * @param {URLSearchParams} query
 * @param {Moment} moment
 */
async function download(page, query, moment) {
  /** @param {Record<string, string>} at */
  const fetchAt = (at) => page.api.fetch("table.csv", query, { at });
  const isRecorded = moment.running && page.recording;
  const recorded = isRecorded ? await fetchAt({ tick: moment.tick }).catch(() => undefined) : undefined;
  const response = recorded ?? (await fetchAt(paramsOf(moment)));
  const tick = response.headers.get("Massdebug-Tick") ?? "";
  saveFile(await response.blob(), `matches-tick-${tick}.csv`);

  const notes = [decodeURIComponent(response.headers.get("Massdebug-Left-Out") ?? "")];
  if (tick !== moment.tick) {
    const matches = plural(Number(response.headers.get("Massdebug-Matched")), "match", "matches");
    const lists = `the file has ${matches} of tick ${count(tick)}, not those of tick ${count(moment.tick)} on show`;
    notes.unshift(`The world has run on, so ${lists}. Pause it first to get the same.`);
  }
  if (notes.join("")) toast(notes.join(" "));
}

/**
 * @param {Page} page
 * @param {Match} first
 */
function matchRow(page, { entity, values }) {
  const cells = values.map(() => el("td"));
  const link = el("button", { className: "link" }, labelOf(entity));
  const element = el("tr", { onclick: () => page.nav.select(entity, true) }, el("td", {}, link), ...cells);
  return {
    element,
    /** @param {Match} match */
    update(match) {
      element.classList.toggle("pooled", match.pooled);
      for (const [i, { text }] of match.values.entries()) setText(cells[i], text || "—");
    },
  };
}
