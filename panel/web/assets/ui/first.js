// The first tick at which the search matched.

import { explain } from "../api.js";
import { byId, setText } from "../dom.js";
import { Feed } from "../feed.js";
import { count, plural } from "../format.js";
import { offenderRows, tickLink, valuesText } from "./links.js";

/** @import { Page, Place } from "../page.js" */
/** @import { Offender, Value } from "../types.js" */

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
 * @property {boolean} earlier
 * @property {boolean} unfinished
 * @property {boolean} [transient]
 * @property {string} [left_out]
 */

/** @param {Page} page */
export function mountFirst(page) {
  const panel = byId("first");
  const verdict = byId("first-verdict");
  /** The search whose first match the user asked for, or empty. */
  let asked = "";
  /** @type {Place} */
  let place = { tick: "" };
  const offenders = offenderRows(page, byId("first-offenders"), () => page.emit("seek", place));

  /** @param {{first: Onset}} answer */
  const show = ({ first }) => {
    setText(byId("first-note"), first.left_out ?? "");
    if (!first.found) {
      const range = `from tick ${count(first.from)} to ${count(first.to)}`;
      setText(verdict, `No match ${first.runs > 1 ? `in any of the ${count(first.runs)} runs` : range}.`);
      return;
    }
    place = { tick: first.tick, run: first.run, step: first.step };
    const what = first.values?.length ? valuesText(first.values) : plural(first.matched, "match", "matches");
    const afterSystem = first.system && `, after ${first.system}`;
    verdict.replaceChildren(
      first.earlier ? "From the start, " : "First at ",
      tickLink(page, place),
      first.run ? ` of run ${first.run}` : "",
      first.unfinished ? ", which was not finished" : "",
      `${afterSystem}: ${what}.`,
      first.transient ? " A later system put it right." : "",
    );
    offenders.show(first.offenders ?? []);
    page.emit("seek", place);
  };
  const feed = new Feed(page, {
    element: panel,
    route: "first",
    everyMs: Number.POSITIVE_INFINITY,
    spansTicks: () => true,
    wanted: () => true,
    params: () => (asked ? { where: asked } : undefined),
    show,
    fail: (error) => setText(verdict, explain(error, asked)),
    clear() {
      setText(verdict, "Searching the recording…");
      setText(byId("first-note"), "");
      offenders.show([]);
    },
  });

  /** @param {string} where */
  const ask = (where) => {
    asked = where;
    panel.hidden = !asked;
    feed.reload();
  };
  byId("find-first").onclick = () => ask(page.settings.get("find"));
  // Drop the answer when the search changes.
  page.settings.watch(["find"], () => {
    if (asked && asked !== page.settings.get("find")) ask("");
  });
  page.on("leave", () => ask(""));
}
