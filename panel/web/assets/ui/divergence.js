// Shows where two recordings diverge: the tick, the system, the entity or resource, and the field.

import { byId, el, setText } from "../dom.js";
import { count, plural } from "../format.js";
import { tickLink } from "./links.js";

/** @import { Page } from "../page.js" */
/** @typedef {{uid: string, component: string, field: string, a: string, b: string, resource?: boolean}} Difference */
/** @typedef {{tick: string, entities: number, resources: string[] | null}} Spread */

/**
 * @typedef {object} Parting
 * @property {string} tick
 * @property {string} system
 * @property {string[] | null} suspects
 * @property {Difference[]} differences
 * @property {boolean} cut whether there are more differences than are listed
 * @property {Spread[] | null} spread
 */

/**
 * @typedef {object} Diff
 * @property {Parting | null} parting
 * @property {number} equal
 * @property {string} from
 * @property {string} to
 * @property {string[] | null} schema
 * @property {string[] | null} left_out
 * @property {string[] | null} notes
 */

/**
 * @param {Page} page
 * @param {Diff} diff
 * @param {string[]} names the names of the two sides
 */
export function showDivergence(page, diff, names) {
  const verdict = byId("compare-verdict");
  const details = byId("divergence");
  const { parting } = diff;
  const notes = [diff.schema, diff.left_out, diff.notes].flatMap((list) => list ?? []);
  details.replaceChildren(...notes.map((note) => el("p", { className: "faint" }, note)));
  verdict.classList.toggle("bad", parting !== null);
  if (!parting) {
    const span = `${plural(diff.equal, "tick")}, from ${count(diff.from)} to ${count(diff.to)}`;
    setText(verdict, diff.equal ? `The same in ${span}.` : "They have no tick in common.");
    return;
  }

  const culprit = parting.system || (parting.suspects ?? []).join(" or ");
  verdict.replaceChildren(
    "They part at ",
    tickLink(page, { tick: parting.tick }),
    culprit ? `, after ${culprit}.` : ".",
  );
  page.emit("divergence", { tick: parting.tick, kind: "divergence", text: `${names.join(" and ")} part` });
  const headings = ["", "Field", ...names].map((name) => el("th", {}, name));
  const rows = parting.differences.map((difference) => differenceRow(page, parting.tick, difference));
  const table = el("table", {}, el("thead", {}, el("tr", {}, ...headings)), el("tbody", {}, ...rows));
  const limitNote = el("p", { className: "faint" }, parting.cut ? "There are more differences." : "");
  const spread = (parting.spread ?? []).map(({ tick, entities, resources }) => {
    const parts = [plural(entities, "entity", "entities"), ...(resources ?? [])];
    return el("p", {}, tickLink(page, { tick }), `: ${parts.join(", ")}`);
  });
  details.prepend(table, limitNote, ...spread);
}

/**
 * @param {Page} page
 * @param {string} tick
 * @param {Difference} difference
 */
function differenceRow(page, tick, { uid, component, field, a, b, resource }) {
  const link = el("button", { className: "link" }, resource ? "resource" : `#${uid}`);
  link.onclick = () =>
    page.attempt(async () => {
      page.emit("seek", { tick });
      if (resource) {
        page.show("resources");
        return;
      }
      const { entity } = await page.api.call(`uid/${uid}`, { tick, run: page.run });
      page.select(entity, true);
    });
  const needsDot = field !== "" && !field.startsWith("[");
  const path = needsDot ? `${component}.${field}` : component + field;
  const cells = [path, a, b].map((text) => el("td", { className: "mono long" }, text));
  return el("tr", {}, el("td", {}, link), ...cells);
}
