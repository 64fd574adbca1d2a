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

/** How many changes are listed up to the displayed tick. */
const MAX_EARLIER = 200;
/** How many changes are listed after the displayed tick. */
const MAX_LATER = 3;

/**
 * Opens the changes of one field.
 * @param {Page} page
 * @param {string} resource a resource's name, or empty for the selected entity
 * @param {string} field a field's path, or empty for all fields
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
  let summary = "";
  /** The past tick that the list was made for, or empty for a live world. */
  let listedAt = "";
  const rows = new Rows(
    byId("change-rows"),
    (/** @type {Change} */ change) => JSON.stringify(change),
    (change) => changeRow(page, change),
  );

  const list = () => {
    listedAt = page.api.past?.tick ?? "";
    let end = changes.length;
    if (listedAt) end = changes.findLastIndex(({ tick }) => BigInt(tick) <= BigInt(listedAt)) + 1;
    const shown = changes.slice(Math.max(end - MAX_EARLIER, 0), end + MAX_LATER);
    rows.show(shown.toReversed());
    byId("changes").hidden = !changes.length;
    const limitNote = shown.length < changes.length ? " Those nearest to this tick are listed." : "";
    setText(byId("changes-note"), summary + limitNote);
  };
  /** @type {(text: string, all?: Change[]) => void} */
  const setChanges = (text, all = []) => {
    summary = text;
    changes = all;
    list();
  };

  new Feed(page, {
    tab: "changes",
    route: loadHistory,
    everyMs: Number.POSITIVE_INFINITY,
    spansTicks: () => true,
    params() {
      const resource = settings.get("changes_of");
      const subject = resource || settings.get("select");
      setText(byId("changes-subject"), resource || subject.replace(/.*:/, "#"));
      byId("changes-tools").hidden = !subject;
      byId("changes-help").hidden = Boolean(subject);
      if (!subject) return undefined;
      return { of: subject, field: settings.get("changes_in"), run: page.run };
    },
    /** @param {{history: {changes: Change[], cut: boolean}}} answer */
    show({ history }) {
      const all = history.changes ?? [];
      // The answer may arrive before page.recording is set, so look at the changes too.
      const namesSystems = page.recording?.each_system || all.some(({ system }) => system);
      const advice = namesSystems ? "" : " To name the systems, record with EachSystem.";
      const total = all.filter(({ event }) => event === "changed").length;
      setChanges(`${history.cut ? "The latest " : ""}${plural(total, "change")}.${advice}`, all);
    },
    fail: (error) => setChanges(messageOf(error)),
    clear: () => setChanges(""),
  });
  byId("changes-refresh").onclick = () => page.emit("refresh");
  page.on("update", () => {
    const pastTick = page.api.past?.tick ?? "";
    if (pastTick !== listedAt) list();
  });
}

/**
 * Loads a history. It asks for an entity by UID first, because the UID tells apart the lives of a pooled
 * entity. If that finds another entity with the same UID, it asks again by index and generation.
 * @param {Call} call
 * @param {Params} query
 */
async function loadHistory(call, query) {
  const nonEmpty = [...new URLSearchParams(query)].filter(([, value]) => value);
  const params = new URLSearchParams(nonEmpty);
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
  const description = Reflect.get(texts, change.event) ?? `${change.event}: ${change.new}`;
  const element = el(
    "tr",
    {},
    el("td", { className: "n" }, tickLink(page, change.tick, count(change.tick))),
    el("td", {}, change.system || "—"),
    el("td", { className: "mono" }, change.field),
    el("td", { className: "mono long" }, description),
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
