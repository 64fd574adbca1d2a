// The first tick at which the search matched.

import { explain } from "../api.js";
import { byId, setText } from "../dom.js";
import { Feed } from "../feed.js";
import { count, plural } from "../format.js";
import { offenderRows, tickLink, valuesText } from "./links.js";

/** @import { Page } from "../page.js" */
/** @import { Offender, Value } from "../types.js" */

/**
 * @typedef {object} Onset
 * @property {string} from
 * @property {string} to
 * @property {boolean} found
 * @property {string} tick
 * @property {number} matched
 * @property {string} system
 * @property {Offender[] | null} offenders
 * @property {Value[]} [values]
 * @property {boolean} earlier
 * @property {boolean} unfinished
 */

/** @param {Page} page */
export function mountFirst(page) {
  const panel = byId("first");
  const verdict = byId("first-verdict");
  /** The search whose first match the user asked for, or empty. */
  let asked = "";
  /** The run that was displayed when the user asked. */
  let run = "";
  let tick = "";
  const offenders = offenderRows(page, byId("first-offenders"), () => page.emit("seek", tick));

  /** @param {{first: Onset}} answer */
  const show = ({ first }) => {
    if (!first.found) {
      setText(verdict, `No match from tick ${count(first.from)} to ${count(first.to)}.`);
      return;
    }
    tick = first.tick;
    const what = first.values?.length ? valuesText(first.values) : plural(first.matched, "match", "matches");
    const afterSystem = first.system && `, after ${first.system}`;
    verdict.replaceChildren(
      first.earlier ? "From the start, " : "First at ",
      tickLink(page, tick),
      first.unfinished ? ", which was not finished" : "",
      `${afterSystem}: ${what}.`,
    );
    offenders.show(first.offenders ?? []);
    page.emit("seek", tick);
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
      offenders.show([]);
    },
  });

  /** @param {string} where */
  const ask = (where) => {
    asked = where;
    run = page.run;
    panel.hidden = !asked;
    feed.reload();
  };
  byId("find-first").onclick = () => ask(page.settings.get("find"));
  // Drop the answer when the search or the run changes.
  page.settings.watch(["find"], () => {
    if (asked && asked !== page.settings.get("find")) ask("");
  });
  page.on("update", () => {
    if (asked && run && run !== page.run) ask("");
  });
  page.on("leave", () => ask(""));
}
