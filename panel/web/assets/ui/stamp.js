// The line above the open tab, which says what moment its answer is of, and what went wrong if anything did.

import { explain } from "../api.js";
import { byId, setText } from "../dom.js";
import { progressText } from "../format.js";
import { keyOf } from "../moment.js";
import { describeMoment } from "../names.js";

/** @import { Moment } from "../moment.js" */
/** @import { Page } from "../page.js" */
/** @import { Question } from "../question.js" */

/**
 * @typedef {object} Stamp
 * @property {string} text
 * @property {boolean} [other] whether the answer is of another moment than the one on show
 * @property {boolean} [refreshes] whether to offer to ask again
 */

/** A tab says so if it must wait longer than this between requests. */
const COSTLY_MS = 2500;

/** @param {Page} page */
export function mountStamp(page) {
  const question = () => page.questions.get(page.settings.get("tab"));
  byId("refresh").onclick = () => question()?.reload();
  page.watch(() => {
    const asked = question();
    const tab = page.settings.get("tab");
    const { text, other = false, refreshes } = asked?.asked ? stampOf(page, asked) : stampOfTab(page, tab);
    setText(byId("as-of"), text);
    byId("stamp").classList.toggle("other", other);
    byId("refresh").hidden = !refreshes;
    document.getElementById(`tab-${tab}`)?.setAttribute("aria-busy", String(other));
    byId("progress").hidden = asked?.progress === undefined;
    byId("progress").style.width = `${Math.max(asked?.progress ?? 0, 0) * 100}%`;
    setText(byId("fault"), asked?.error ? explain(asked.error, asked.job.expression?.() ?? "") : "");
  });
}

/**
 * Returns the stamp of something that was read from a moment.
 * @param {Page} page
 * @param {Moment} moment
 * @returns {Stamp}
 */
export function stampOfMoment(page, moment) {
  const other = keyOf(moment) !== keyOf(page.moment);
  const text = describeMoment(page, moment);
  if (other) return { text: `${text}, which is not the moment on show`, other };
  return { text: moment.running ? `as of ${text}` : text };
}

/**
 * @param {Page} page
 * @param {string} tab one whose data comes with the frames
 * @returns {Stamp}
 */
function stampOfTab(page, tab) {
  const moment = tab === "stats" ? page.stats?.moment : page.moment;
  return moment ? stampOfMoment(page, moment) : { text: "" };
}

/**
 * @param {Page} page
 * @param {Question<unknown>} question
 * @returns {Stamp}
 */
function stampOf(page, question) {
  const { answer, job, progress, error, wait } = question;
  const working = progress === undefined ? "" : progressText(progress);
  if (answer === undefined) return { text: working || (error ? "" : "waiting…"), refreshes: Boolean(error) };
  if (question.earlierSubject) {
    const when = question.moment ? `, at ${describeMoment(page, question.moment)}` : "";
    return { text: `This is still the answer for ${question.earlierSubject}${when}.`, other: true };
  }

  const span = job.span?.(answer);
  const moment = question.current && !page.moment?.running ? page.moment : question.moment;
  const stamp = span || !moment ? { text: span ?? "" } : stampOfMoment(page, moment);
  if (working) return { ...stamp, text: `${stamp.text}; ${working}` };
  const isCostly = question.restMs > COSTLY_MS && wait > 0 && Number.isFinite(wait) && !question.pending;
  const isBehind = page.moment?.running || !question.current;
  if (!isCostly || !isBehind) return { ...stamp, refreshes: Boolean(error) };
  const text = `${stamp.text}. This is costly, so the next look is in ${Math.ceil(wait / 1000)} s.`;
  return { ...stamp, text, refreshes: true };
}
