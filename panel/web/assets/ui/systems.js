// What each system costs, and which fields it writes.

import { byId, el, Rows, setText, textRow } from "../dom.js";
import { count, duration, plural } from "../format.js";
import { Question } from "../question.js";
import { isWithin, spanOf } from "../recording.js";
import { Order } from "../sorting.js";
import { link } from "./links.js";

/** @import { Page } from "../page.js" */
/** @typedef {{field: string, ticks: number}} Write */

/**
 * @typedef {object} System
 * @property {string} name
 * @property {number} p50_ns
 * @property {number} p99_ns
 * @property {number} share
 * @property {number} [created]
 * @property {number} [removed]
 * @property {number} [changed]
 * @property {Write[] | null} [writes]
 */
/** @typedef {{from?: string, to?: string, counted: boolean, list: System[] | null, left_out?: string}} Systems */

/**
 * Lists the systems that write a field, in the whole run.
 * @param {Page} page
 * @param {string} path
 */
export function showWriters(page, path) {
  const { settings } = page;
  settings.visit(() => {
    settings.set("writes", path);
    settings.set("whole_run", true);
    page.nav.show("systems");
  });
}

/** @param {Page} page */
export function mountSystems(page) {
  const { settings } = page;
  const order = new Order(settings, "systems_by");
  order.head(byId("system-columns"), [
    ["name", "System"],
    ["share", "Share", true],
    ["p50_ns", "p50", true],
    ["p99_ns", "p99", true],
    ["created", "Created", true],
    ["removed", "Removed", true],
    ["changed", "Changed", true],
  ]);
  const rows = new Rows(
    byId("systems"),
    (/** @type {System} */ system) => system.name,
    () => systemRows(page),
  );
  const question = askSystems(page);
  const lastSystem = () => (page.moment?.step ? page.moment.steps[page.moment.step - 1] : "");

  page.watch(
    () => {
      const answer = question.answer?.systems;
      const all = answer?.list ?? [];
      const field = answer?.counted ? settings.get("writes") : "";
      const isWritten = fieldTest(page, field);
      const shown = all
        .map((system) => ({ ...system, writes: (system.writes ?? []).filter(isWritten) }))
        .filter(({ writes }) => !field || writes.length);
      rows.show(order.sorted(shown, Reflect.get));
      byId("systems").hidden = !shown.length;
      byId("systems").classList.toggle("times-only", !answer?.counted);
      byId("systems-help").hidden = !answer || all.length > 0;
      setText(byId("systems-headline"), answer ? headlineOf(answer) : "");
      const what = isPath(page, field) ? field : `a field with “${field}” in its name`;
      const writers = field ? `${plural(shown.length, "system writes", "systems write")} ${what}.` : "";
      setText(byId("systems-note"), [writers, answer?.left_out].filter(Boolean).join("\n"));
    },
    () => [question.answer, settings.get("systems_by"), settings.get("writes"), lastSystem()],
  );
  page.watch(() => {
    byId("whole-run").hidden = !page.recording;
    byId("writes").hidden = !page.recording?.each_system;
  });
}

/**
 * @param {Page} page
 * @returns {Question<{systems: Systems}>}
 */
function askSystems(page) {
  const wholeRun = () => page.settings.flag("whole_run") && page.recording !== undefined;
  return new Question(page, {
    tab: "systems",
    reads: "ticks",
    params: () => (page.index.answer ? { whole: String(wholeRun()), run: page.run } : undefined),
    covers: ({ systems }, { past, tick }) => past && (wholeRun() || (systems.from === tick && systems.to === tick)),
    span: ({ systems: { from, to } }) => (wholeRun() && from && to ? spanOf({ from, to }) : ""),
    load({ call, moment }) {
      if (wholeRun()) return call("systems", { run: page.run });
      // A running world reports only its own times. What each system changed comes from the recording.
      const isRecorded = moment && (moment.past || (!moment.running && page.recording?.each_system));
      return call("systems", isRecorded ? { run: page.run, tick: moment.tick } : {});
    },
  });
}

/**
 * Reports whether text is a path, or the name of a component or a resource. Other text is a part of a name.
 * @param {Page} page
 * @param {string} text
 */
function isPath({ world }, text) {
  return /[.[]/.test(text) || Boolean(world?.fragments.some((name) => name.toLowerCase() === text.toLowerCase()));
}

/**
 * Returns a test of whether a write is to a field, to something in it, or to something that holds it.
 * @param {Page} page
 * @param {string} field a path, or a part of a name
 * @returns {(write: Write) => boolean}
 */
function fieldTest(page, field) {
  const wanted = field.toLowerCase();
  const isWhole = isPath(page, field);
  return (write) => {
    const written = write.field.toLowerCase();
    return isWhole ? isWithin(written, wanted) || isWithin(wanted, written) : written.includes(wanted);
  };
}

/** @param {Systems} systems */
function headlineOf({ from, to }) {
  if (from === undefined || to === undefined) return "The last 1,024 ticks";
  return from === to ? `Tick ${count(to)}` : `Ticks ${count(from)} to ${count(to)}`;
}

/**
 * Makes a row for a system's figures, and one for the fields that it writes.
 * @param {Page} page
 */
function systemRows(page) {
  const figures = textRow(["name", "n share", "n", "n", "n", "n", "n"], (/** @type {System} */ system) => [
    system.name,
    null,
    ...[system.p50_ns, system.p99_ns].map((ns) => duration(ns / 1e6)),
    ...[system.created, system.removed, system.changed].map((n) => count(n ?? 0)),
  ]);
  const bar = el("i");
  const percent = el("span");
  figures.cells[1].append(bar, percent);
  const cell = el("td", { className: "writes", colSpan: 7 });
  const writesRow = el("tr", {}, cell);
  const writes = new Rows(
    cell,
    (/** @type {Write} */ write) => write.field,
    ({ field }) => {
      const ticks = el("small");
      const name = link(field, "List the systems that write it", () => showWriters(page, field));
      return {
        element: el("span", {}, name, ticks),
        update: (write) => setText(ticks, page.settings.flag("whole_run") ? ` ${plural(write.ticks, "tick")}` : ""),
      };
    },
  );
  const element = el("tbody", {}, figures.element, writesRow);
  return {
    element,
    /** @param {System} system */
    update(system) {
      const { moment } = page;
      figures.update(system);
      figures.cells[0].title = system.name;
      bar.style.width = `${system.share * 100}%`;
      setText(percent, `${(system.share * 100).toFixed(1)}%`);
      writes.show(system.writes ?? []);
      writesRow.hidden = !system.writes?.length;
      element.classList.toggle("now", system.name === moment?.steps[moment.step - 1]);
    },
  };
}
