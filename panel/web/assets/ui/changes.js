// Every change of the selected entity or of a resource, and the system that made it.

import { byId, el, longCell, Rows, setText } from "../dom.js";
import { count, plural, sentence } from "../format.js";
import { compare } from "../moment.js";
import { idOf, refOf } from "../names.js";
import { askHistory } from "./history.js";
import { link, remark, tickLink } from "./links.js";
import { sourceLines } from "./statements.js";
import { showWriters } from "./systems.js";

/** @import { Moment } from "../moment.js" */
/** @import { Page } from "../page.js" */
/** @import { Change, History } from "./history.js" */
/** @typedef {Change & {when: "earlier" | "now" | "later"}} Listed */

/** How many changes are listed up to the moment on show, and after it. */
const MAX_EARLIER = 200;
const MAX_LATER = 3;

/** @param {Page} page */
export function mountChanges(page) {
  const { settings } = page;
  const question = askHistory(page);
  const rows = new Rows(
    byId("change-rows"),
    (/** @type {Listed} */ change) => JSON.stringify({ ...change, when: "" }),
    (change) => changeRow(page, change),
  );
  const others = new Rows(
    byId("changes-others"),
    (/** @type {History} */ history) => nameOf(page, history),
    (history) => ({ element: otherLink(page, history) }),
  );
  byId("changes-writers").onclick = () => showWriters(page, settings.get("changes_in") || settings.get("changes_of"));

  page.watch(() => {
    const resource = settings.get("changes_of");
    const subject = resource || settings.get("select");
    setText(byId("changes-subject"), resource || subject.replace(/.*:/, "#"));
    byId("changes-tools").hidden = !subject;
    byId("changes-help").hidden = Boolean(subject);
    byId("changes-writers").hidden = !page.recording?.each_system || !(resource || settings.get("changes_in"));
  });

  /** The list is cut at the moment on show, unless the answer does not reach that. */
  const cutAt = () => (question.current && !page.moment?.running ? page.moment : question.moment);
  page.watch(
    () => {
      const { histories = [], left_out, endsEarly, to } = question.answer ?? {};
      const moment = cutAt();
      const history = choose(histories, settings.get("select"), moment);
      const changes = history?.changes ?? [];
      const listed = around(changes, moment);
      rows.show(listed.toReversed());
      byId("changes").hidden = !changes.length;
      const limitNote = listed.length < changes.length ? " Those nearest to this moment are listed." : "";
      const summary = history ? summaryOf(page, history, endsEarly ? to : undefined) + limitNote : "";
      setText(byId("changes-note"), [summary, left_out].filter(Boolean).join("\n"));
      others.show(histories.filter((other) => other !== history));
    },
    () => [question.answer, page.showing("changes") && cutAt()],
  );
  page.watch(
    () => {
      const { statements = [], source_warning = "" } = question.answer ?? {};
      const lines = statements.map((found) => sourceLines(found, true));
      byId("changes-source").hidden = !lines.length && !source_warning;
      byId("changes-lines").replaceChildren(...lines, remark(sentence(source_warning)));
    },
    () => [question.answer],
  );
}

/**
 * Returns the changes that are nearest to a moment. Those of the moment itself are its system's, or at the end of a
 * tick the whole tick's.
 * @param {Change[]} changes
 * @param {Moment | undefined} moment
 * @returns {Listed[]}
 */
function around(changes, moment) {
  const end = moment ? changes.findLastIndex((change) => compare(change, moment) <= 0) + 1 : changes.length;
  const start = Math.max(end - MAX_EARLIER, 0);
  return changes.slice(start, end + MAX_LATER).map((change, i) => {
    if (start + i >= end) return { ...change, when: "later" };
    const isNow = change.tick === moment?.tick && [0, change.step].includes(moment.step) && !moment.running;
    return { ...change, when: isNow ? "now" : "earlier" };
  });
}

/**
 * Returns the history of the selected entity. If several fit, it takes the latest that had begun by the moment.
 * @param {History[]} histories
 * @param {string} id
 * @param {Moment | undefined} moment
 */
function choose(histories, id, moment) {
  const exact = histories.filter(({ entity }) => entity && idOf(entity) === id);
  const candidates = exact.length ? exact : histories;
  const begun = candidates.find(({ changes }) => !moment || !changes?.length || compare(changes[0], moment) <= 0);
  return begun ?? candidates.at(-1);
}

/**
 * @param {Page} page
 * @param {History} history
 * @param {bigint | undefined} lastTick where the history stops, if the recording goes on
 */
function summaryOf(page, { changes, cut }, lastTick) {
  const until = lastTick === undefined ? "" : ` up to tick ${count(String(lastTick))}`;
  const advice = page.recording?.each_system ? "" : " To name the systems, record with EachSystem.";
  const total = (changes ?? []).filter(({ event }) => event === "changed").length;
  return `${plural(total, "change")}${until}${cut ? ", without the earliest" : ""}.${advice}`;
}

/**
 * @param {Page} page
 * @param {History} history
 */
function nameOf(page, { entity, resource, run, changes }) {
  let text = entity ? refOf(idOf(entity)) : (resource ?? "");
  if (run && String(run) !== page.run) text += ` in run ${run}`;
  return changes?.length ? `${text}, from tick ${count(changes[0].tick)}` : text;
}

/**
 * Returns a link that selects another history's entity, at the moment where that history begins.
 * @param {Page} page
 * @param {History} history
 */
function otherLink(page, history) {
  const { entity, run, changes } = history;
  const follow = () =>
    page.settings.visit(() => {
      if (entity) page.nav.showHistory(idOf(entity));
      if (changes?.length) page.nav.go({ ...changes[0], run });
    });
  return el("p", {}, "Another of this name: ", link(nameOf(page, history), "List its changes", follow));
}

/** @param {Change} change */
function describe({ event, edit, old, new: now }) {
  if (edit) return `${edit}: ${edit === "put in" ? now : old}`;
  if (event === "changed") return old || now ? `${old} → ${now}` : "changed";
  if (event === "removed") return now ? `removed; reused as ${now}` : "removed";
  return now ? `${event}: ${now}` : event;
}

/**
 * @param {Page} page
 * @param {Change} change
 */
function changeRow(page, change) {
  const element = el(
    "tr",
    {},
    el("td", { className: "n" }, tickLink(page, change, count(change.tick))),
    el("td", {}, change.system || "—"),
    longCell(change.field),
    longCell(describe(change)),
  );
  return {
    element,
    /** @param {Listed} listed */
    update({ when }) {
      element.className = when;
    },
  };
}
