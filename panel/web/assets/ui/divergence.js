// The verdict on two recordings: the tick, the system, the entity or resource, and the field.

import { byId, el, setText } from "../dom.js";
import { count, plural } from "../format.js";
import { tickLink } from "./links.js";

/** @import { Page } from "../page.js" */
/** @typedef {{uid: string, component: string, field: string, a: string, b: string, resource?: boolean}} Difference */
/** @typedef {{tick: string, entities: number, resources: string[] | null}} Spread */
/** @typedef {{tick: string, system: string, suspects: string[] | null, differences: Difference[], cut: boolean, spread: Spread[] | null}} Parting */
/** @typedef {{parting: Parting | null, equal: number, from: string, to: string, schema: string[] | null, left_out: string[] | null, notes: string[] | null}} Diff */

/**
 * @param {Page} page
 * @param {Diff} diff
 * @param {string[]} names of the two sides
 */
export function showDivergence(page, diff, names) {
  const [verdict, details, { parting }] = [byId("compare-verdict"), byId("divergence"), diff];
  const notes = [diff.schema, diff.left_out, diff.notes].flatMap((list) => list ?? []);
  details.replaceChildren(...notes.map((note) => el("p", { className: "faint" }, note)));
  verdict.classList.toggle("bad", parting !== null);
  if (!parting) {
    const span = `${plural(diff.equal, "tick")}, from ${count(diff.from)} to ${count(diff.to)}`;
    setText(verdict, diff.equal ? `The same in ${span}.` : "They have no tick in common.");
    return;
  }

  const culprit = parting.system || (parting.suspects ?? []).join(" or ");
  verdict.replaceChildren("They part at ", tickLink(page, parting.tick), culprit ? `, after ${culprit}.` : ".");
  page.emit("parted", { tick: parting.tick, kind: "divergence", text: `${names.join(" and ")} part` });
  details.prepend(
    el(
      "table",
      {},
      el("thead", {}, el("tr", {}, ...["", "Field", ...names].map((name) => el("th", {}, name)))),
      el("tbody", {}, ...parting.differences.map((one) => differenceRow(page, parting.tick, one))),
    ),
    el("p", { className: "faint" }, parting.cut ? "There are more differences." : ""),
    ...(parting.spread ?? []).map(({ tick, entities, resources }) => {
      const parts = [plural(entities, "entity", "entities"), ...(resources ?? [])];
      return el("p", {}, tickLink(page, tick), `: ${parts.join(", ")}`);
    }),
  );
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
      page.emit("seek", tick);
      if (resource) page.show("resources");
      else page.select((await page.api.call(`uid/${uid}`, { tick, run: page.run })).entity, true);
    });
  const path = component + (/^(\[|$)/.test(field) ? "" : ".") + field;
  return el("tr", {}, el("td", {}, link), ...[path, a, b].map((text) => el("td", { className: "mono long" }, text)));
}
