// Every change of the selected entity or of a resource, and the system that made it.

import { APIError, messageOf } from "../api.js";
import { byId, el, Rows, setText } from "../dom.js";
import { Feed } from "../feed.js";
import { count, plural } from "../format.js";
import { idOf } from "../page.js";
import { tickLink } from "./links.js";

/** @import { Params } from "../api.js" */
/** @import { Call } from "../feed.js" */
/** @import { Page } from "../page.js" */
/** @import { Entity } from "../types.js" */
/** @typedef {{tick: string, system: string, event: string, field: string, old: string, new: string}} Change */

/**
 * @typedef {object} History
 * @property {Entity} [entity]
 * @property {string} [resource]
 * @property {number} [run]
 * @property {Change[] | null} changes
 * @property {boolean} cut whether the earliest changes are missing
 * @property {History[]} [others] the histories of the others that have had the same name, the latest first
 * @property {string} [left_out]
 */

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
  /** @type {History[]} all that have had the subject's name, the latest first */
  let histories = [];
  /** An error, or what the answer has passed over. */
  let note = "";
  /** The past tick that the list was made for, or empty for a live world. */
  let listedAt = "";
  const rows = new Rows(
    byId("change-rows"),
    (/** @type {Change} */ change) => JSON.stringify(change),
    (change) => changeRow(page, change),
  );

  const list = () => {
    listedAt = page.api.past?.tick ?? "";
    const history = choose(histories, settings.get("select"), listedAt);
    const changes = history?.changes ?? [];
    let end = changes.length;
    if (listedAt) end = changes.findLastIndex(({ tick }) => BigInt(tick) <= BigInt(listedAt)) + 1;
    const shown = changes.slice(Math.max(end - MAX_EARLIER, 0), end + MAX_LATER);
    rows.show(shown.toReversed());
    byId("changes").hidden = !changes.length;
    const limitNote = shown.length < changes.length ? " Those nearest to this tick are listed." : "";
    const summary = history ? summaryOf(page, history) + limitNote : "";
    setText(byId("changes-note"), [summary, note].filter(Boolean).join("\n"));
    const links = histories.filter((other) => other !== history).flatMap((other) => ["\n", historyLink(page, other)]);
    byId("changes-others").replaceChildren(...(links.length ? ["Others have had this name:", ...links] : []));
  };
  /** @type {(text: string, all?: History[]) => void} */
  const setHistories = (text, all = []) => {
    note = text;
    histories = all;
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
    /** @param {{history: History}} answer */
    show: ({ history }) => setHistories(history.left_out ?? "", withOthers(history)),
    fail: (error) => setHistories(messageOf(error)),
    clear: () => setHistories(""),
  });
  byId("changes-refresh").onclick = () => page.emit("refresh");
  page.on("update", () => {
    const pastTick = page.api.past?.tick ?? "";
    if (pastTick !== listedAt) list();
  });
}

/**
 * Loads a history. It asks for an entity by its UID alone, to learn of the others that have had that UID. If the
 * entity itself is not in that answer, it asks again by the whole ID.
 * @param {Call} call
 * @param {Params} query
 */
async function loadHistory(call, query) {
  const params = Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value));
  const uid = params.of.split(":")[1];
  if (!uid) return call("history", params);
  try {
    const answer = await call("history", { ...params, of: uid });
    if (withOthers(answer.history).some(({ entity }) => entity && idOf(entity) === params.of)) return answer;
  } catch (error) {
    const notFound = error instanceof APIError && error.status === 404;
    if (!notFound) throw error;
  }
  return call("history", params);
}

/** @param {History} history */
function withOthers(history) {
  return [history, ...(history.others ?? [])];
}

/**
 * Returns the history of the selected entity. If several fit, it takes the latest that had begun by the displayed tick.
 * @param {History[]} histories
 * @param {string} id
 * @param {string} tick empty for a live world
 */
function choose(histories, id, tick) {
  const exact = histories.filter(({ entity }) => entity && idOf(entity) === id);
  const candidates = exact.length ? exact : histories;
  const begun = candidates.find(({ changes }) => !tick || BigInt(changes?.[0]?.tick ?? tick) <= BigInt(tick));
  return begun ?? candidates.at(-1);
}

/**
 * @param {Page} page
 * @param {History} history
 */
function summaryOf(page, { changes, cut }) {
  const all = changes ?? [];
  // The answer may arrive before page.recording is set, so look at the changes too.
  const namesSystems = page.recording?.each_system || all.some(({ system }) => system);
  const advice = namesSystems ? "" : " To name the systems, record with EachSystem.";
  const total = all.filter(({ event }) => event === "changed").length;
  return `${cut ? "The latest " : ""}${plural(total, "change")}.${advice}`;
}

/**
 * Returns a link that selects a history's entity, at the tick where that history begins.
 * @param {Page} page
 * @param {History} history
 */
function historyLink(page, { entity, resource, run, changes }) {
  const tick = changes?.[0]?.tick;
  let text = resource ?? "";
  if (entity)
    text = entity.lacks_uid ? `entity ${idOf(entity)}` : `#${entity.uid} (entity ${entity.index}.${entity.generation})`;
  if (run && String(run) !== page.run) text += ` in run ${run}`;
  if (tick) text += `, from tick ${count(tick)}`;
  const onclick = () => {
    if (entity) page.showHistory(idOf(entity));
    if (run) page.settings.set("run", String(run));
    if (tick) page.emit("seek", { tick });
  };
  return el("button", { className: "link", onclick }, text);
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
    el("td", { className: "n" }, tickLink(page, { tick: change.tick }, count(change.tick))),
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
