// The first moment at which the search matched.

import { explain } from "../api.js";
import { byId, el, setText } from "../dom.js";
import { count, plural, progressText, sentence } from "../format.js";
import { labelOf } from "../names.js";
import { Question } from "../question.js";
import { offenderRow, remark, tickLink, valuesText } from "./links.js";
import { sourceLines } from "./statements.js";

/** @import { Page } from "../page.js" */
/** @import { Entity, Offender, Statements, Value } from "../types.js" */

/**
 * @typedef {object} Onset
 * @property {string} from
 * @property {string} to
 * @property {boolean} found
 * @property {string} tick
 * @property {number} [run]
 * @property {number} [step]
 * @property {number} runs
 * @property {number} matched
 * @property {string} system
 * @property {Offender[] | null} offenders
 * @property {Value[]} [values]
 * @property {{system: string, field: string, entities?: Entity[]}[]} [missed]
 * @property {boolean} earlier
 * @property {boolean} unfinished
 * @property {boolean} [transient]
 * @property {Statements[]} [statements]
 * @property {string} [source_warning]
 * @property {string} [left_out]
 */

/** @param {Page} page */
export function mountFirst(page) {
  const { settings } = page;
  /** Whether to go to the answer's moment. After a reload, the address says where to be. */
  let isAwaited = false;

  /** @type {Question<{first: Onset}>} */
  const question = new Question(page, {
    reads: "once",
    wanted: () => true,
    params: () => (settings.flag("first") && settings.get("find") ? { where: settings.get("find") } : undefined),
    async load({ call, params }) {
      /** @type {{first: Onset}} */
      const { first } = await call("first", params);
      if (!first.found) return { first };
      // A match at the end of a tick would otherwise be shown as one after the last system, whichever is to blame.
      const { steps } = await call("nearest", { tick: first.tick, ...(first.run && { run: String(first.run) }) });
      const isEnd = first.step === steps.length && (!first.system || steps.at(-1) !== first.system);
      return { first: isEnd ? { ...first, step: 0 } : first };
    },
  });
  byId("find-first").onclick = () => {
    isAwaited = true;
    settings.set("first", true);
    question.reload();
  };

  page.watch(
    () => {
      const first = question.answer?.first;
      byId("first-verdict").replaceChildren(...(first ? verdictOf(page, first) : []));
      byId("first-details").replaceChildren(...(first ? detailsOf(page, first) : []));
      if (!first) return;
      if (first.found && isAwaited) page.nav.go(first);
      isAwaited = false;
    },
    () => [question.answer],
  );
  page.watch(() => {
    const { pending, progress, error } = question;
    byId("first").hidden = !question.asked;
    const working = progress === undefined ? "searching…" : progressText(progress);
    setText(byId("first-progress"), pending ? working : "");
    setText(byId("first-error"), error ? explain(error, settings.get("find")) : "");
  });
}

/**
 * @param {Page} page
 * @param {Onset} first
 */
function verdictOf(page, first) {
  if (!first.found) {
    const range = `from tick ${count(first.from)} to ${count(first.to)}`;
    return [`No match ${first.runs > 1 ? `in any of the ${count(first.runs)} runs` : range}.`];
  }
  const what = first.values?.length ? valuesText(first.values) : plural(first.matched, "match", "matches");
  return [
    first.earlier ? "From the start, " : "First at ",
    tickLink(page, first),
    first.run ? ` of run ${first.run}` : "",
    first.unfinished ? ", which was not finished" : "",
    first.system && `, after ${first.system}`,
    `: ${what}.`,
    first.transient ? " A later system put it right." : "",
  ];
}

/**
 * @param {Page} page
 * @param {Onset} first
 */
function detailsOf(page, first) {
  const missed = (first.missed ?? []).map(({ system, field, entities = [] }) => {
    const whose = entities.length ? ` for ${entities.map(labelOf).join(", ")}` : "";
    return el("p", { className: "note missed" }, `${system} usually writes ${field}, and did not${whose}.`);
  });
  return [
    ...(first.offenders ?? []).map((offender) => offenderRow(page, offender, first)),
    ...missed,
    ...(first.statements ?? []).map((statements) => sourceLines(statements, true)),
    remark(sentence(first.source_warning ?? "")),
    remark(first.left_out),
  ];
}
