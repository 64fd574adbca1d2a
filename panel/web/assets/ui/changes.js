// Every change of the selected entity or of a resource, and the system that made it.

import { messageOf } from "../api.js";
import { byId, el, Rows, setText } from "../dom.js";
import { Feed } from "../feed.js";
import { count, plural } from "../format.js";
import { tickLink } from "./links.js";

/** @import { Params } from "../api.js" */
/** @import { Call } from "../feed.js" */
/** @import { Page } from "../page.js" */
/** @typedef {{tick: string, system: string, event: string, field: string, old: string, new: string}} Change */

/** How many changes are listed up to the tick on show, and how many after it. */
const [EARLIER, LATER] = [200, 3];

/**
 * Opens the changes of one field.
 * @param {Page} page
 * @param {string} resource or empty for the selected entity
 * @param {string} field or empty for all
 */
export function showChanges(page, resource, field) {
  page.settings.set("changes_of", resource);
  page.settings.set("changes_in", field);
  page.show("changes");
  page.emit("refresh");
}

/** @param {Page} page */
export function mountChanges(page) {
  const { settings } = page;
  /** @type {Change[]} */
  let changes = [];
  let [summary, listedAt] = ["", ""];
  const rows = new Rows(
    byId("change-rows"),
    (/** @type {Change} */ change) => JSON.stringify(change),
    (change) => changeRow(page, change),
  );

  const list = () => {
    listedAt = page.api.past?.tick ?? "";
    const end = listedAt ? changes.findLastIndex(({ tick }) => BigInt(tick) <= BigInt(listedAt)) + 1 : changes.length;
    const later = listedAt ? changes.slice(end, end + LATER) : [];
    const shown = [...changes.slice(Math.max(end - EARLIER, 0), end), ...later];
    rows.show(shown.toReversed());
    byId("changes").hidden = !changes.length;
    const part = shown.length < changes.length ? " Those nearest to this tick are listed." : "";
    setText(byId("changes-note"), summary + part);
  };
  /** @type {(text: string, all?: Change[]) => void} */
  const take = (text, all = []) => {
    [summary, changes] = [text, all];
    list();
  };

  new Feed(page, {
    tab: "changes",
    route: loadHistory,
    everyMs: Number.POSITIVE_INFINITY,
    spansTicks: () => true,
    params() {
      const of = settings.get("changes_of") || settings.get("select");
      const name = settings.get("changes_of") || of.replace(/.*:/, "#");
      setText(byId("changes-subject"), name);
      byId("changes-tools").hidden = !of;
      byId("changes-help").hidden = Boolean(of);
      return of ? { of, field: settings.get("changes_in"), run: page.run } : undefined;
    },
    /** @param {{history: {changes: Change[], cut: boolean}}} answer */
    show({ history }) {
      const all = history.changes ?? [];
      // This may come before the page knows of the recording.
      const named = page.recording?.each_system || all.some(({ system }) => system);
      const advice = named ? "" : " To name the systems, record with EachSystem.";
      const made = all.filter(({ event }) => event === "changed").length;
      take(`${history.cut ? "The latest " : ""}${plural(made, "change")}.${advice}`, all);
    },
    fail: (error) => take(messageOf(error)),
    clear: () => take(""),
  });
  byId("changes-refresh").onclick = () => page.emit("refresh");
  page.on("update", () => (page.api.past?.tick ?? "") !== listedAt && list());
}

/**
 * A UID tells apart the lives of a pooled entity, and an index tells apart those that share a UID.
 * @param {Call} call
 * @param {Params} question
 */
async function loadHistory(call, question) {
  const params = new URLSearchParams([...new URLSearchParams(question)].filter(([, value]) => value));
  const [handle, uid] = (params.get("of") ?? "").split(":");
  params.set("of", uid ?? handle);
  const answer = await call("history", params);
  const { entity } = answer.history;
  if (!uid || `${entity.index}.${entity.generation}` === handle) return answer;
  params.set("of", handle);
  return call("history", params);
}

/**
 * @param {Page} page
 * @param {Change} change
 */
function changeRow(page, change) {
  const texts = {
    changed: `${change.old} → ${change.new}`,
    removed: change.new ? `removed; reused as ${change.new}` : "removed",
  };
  const element = el(
    "tr",
    {},
    el("td", { className: "n" }, tickLink(page, change.tick, count(change.tick))),
    el("td", {}, change.system || "—"),
    el("td", { className: "mono" }, change.field),
    el("td", { className: "mono long" }, Reflect.get(texts, change.event) ?? `${change.event}: ${change.new}`),
  );
  return {
    element,
    update() {
      const shown = page.api.past?.tick;
      element.classList.toggle("now", change.tick === shown);
      element.classList.toggle("later", shown !== undefined && BigInt(change.tick) > BigInt(shown));
    },
  };
}
