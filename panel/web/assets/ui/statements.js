// The lines of the program's source that can have made a change.

import { el } from "../dom.js";

/** @import { Statements } from "../types.js" */

/** How many lines are listed before the rest are folded away. */
const OPEN_LINES = 3;

/** @type {Record<string, string>} */
const VERBS = { write: "writes", create: "creates", remove: "removes", "add component": "adds" };

/**
 * @param {Statements} statements
 * @param {boolean} [named] whether to say whose lines they are
 */
export function sourceLines({ system, action, field, lines, note }, named = false) {
  const rows = (lines ?? []).map(({ file, line, text }) =>
    el("div", {}, el("span", { className: "file" }, `${file}:${line}`), el("code", {}, text)),
  );
  const subject = action === "remove" || !field ? "an entity" : field;
  const heading = `Where ${system || "the program"} ${VERBS[action] ?? "removes"} ${subject}${note ? ` (${note})` : ""}`;
  const folded = rows.splice(OPEN_LINES);
  return el(
    "div",
    { className: "source" },
    named || note ? el("p", { className: "faint" }, heading) : "",
    ...rows,
    folded.length ? el("details", {}, el("summary", {}, `${folded.length} more`), ...folded) : "",
  );
}
