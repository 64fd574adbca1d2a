// Asks for the history that the Changes tab lists.

import { APIError } from "../api.js";
import { idOf, refOf } from "../names.js";
import { Question } from "../question.js";
import { endOf } from "../recording.js";

/** @import { Page } from "../page.js" */
/** @import { Asking } from "../question.js" */
/** @import { Entity, Statements } from "../types.js" */

/**
 * @typedef {object} Change
 * @property {string} tick
 * @property {number} step
 * @property {string} system
 * @property {string} event
 * @property {string} field
 * @property {string} old
 * @property {string} new
 * @property {string} [edit] "put in" or "taken out", for an element of a list
 */

/**
 * @typedef {object} History
 * @property {Entity} [entity]
 * @property {string} [resource]
 * @property {number} [run]
 * @property {Change[] | null} changes
 * @property {boolean} cut whether the earliest changes are missing
 * @property {History[]} [others] the histories of the others that have had the same name, the latest first
 * @property {Statements[]} [statements]
 * @property {string} [source_warning]
 * @property {string} [left_out]
 */

/**
 * All that have had the subject's name, the latest first, and the ticks whose changes are all there.
 * endsEarly means that the recording goes on after those.
 * @typedef {History & {histories: History[], from?: bigint, to: bigint, endsEarly?: boolean}} Histories
 */

/**
 * A history that is too long loses its earliest changes. It is then asked for up to so many ticks after the one on
 * show, and with the next figure if those ticks still crowd that one out.
 */
const TICKS_AHEAD = [100n, 0n];

/**
 * @param {Page} page
 * @returns {Question<Histories>}
 */
export function askHistory(page) {
  const { settings } = page;
  return new Question(page, {
    tab: "changes",
    reads: "ticks",
    covers: ({ from, to }, { past, tick }) => past && (from ?? BigInt(tick)) <= BigInt(tick) && BigInt(tick) <= to,
    params() {
      const of = settings.get("changes_of") || settings.get("select");
      const all = { of, field: settings.get("changes_in"), run: page.run };
      return of && page.index.answer
        ? new URLSearchParams(Object.entries(all).filter(([, value]) => value))
        : undefined;
    },
    expression: () => settings.get("changes_in"),
    subject() {
      const owner = settings.get("changes_of") || refOf(settings.get("select"));
      return `${settings.get("changes_in") || "every field"} of ${owner}`;
    },
    async load({ call, params, moment }) {
      const query = Object.fromEntries(new URLSearchParams(params));
      const known = BigInt(page.runInfo ? endOf(page.runInfo) : 0);
      const shown = moment ? BigInt(moment.tick) : known;
      let answer = coverageOf(await loadHistory(call, query), shown > known ? shown : known);
      for (const ahead of TICKS_AHEAD) {
        const to = shown + ahead;
        const hasShown = answer.from === undefined || answer.from <= shown;
        if (hasShown || to >= answer.to) continue;
        const history = await loadHistory(call, { ...query, to: String(to) });
        answer = { ...coverageOf(history, to), endsEarly: true };
      }
      return answer;
    },
  });
}

/**
 * @param {History} history
 * @param {bigint} to
 * @returns {Histories}
 */
function coverageOf(history, to) {
  const earliest = history.cut ? history.changes?.[0]?.tick : undefined;
  return { ...history, histories: withOthers(history), from: earliest ? BigInt(earliest) + 1n : undefined, to };
}

/**
 * Loads a history. It asks for an entity by its UID alone, to learn of the others that have had that UID. If the
 * entity itself is not in that answer, it asks again by the whole ID.
 * @param {Asking<unknown>["call"]} call
 * @param {Record<string, string>} params
 * @returns {Promise<History>}
 */
async function loadHistory(call, params) {
  const uid = params.of.split(":")[1];
  try {
    const { history } = await call("history", { ...params, of: uid ?? params.of });
    if (!uid || withOthers(history).some(({ entity }) => entity && idOf(entity) === params.of)) return history;
  } catch (error) {
    const notFound = error instanceof APIError && error.status === 404;
    if (!uid || !notFound) throw error;
  }
  const { history } = await call("history", params);
  return history;
}

/** @param {History} history */
function withOthers(history) {
  return [history, ...(history.others ?? [])];
}
