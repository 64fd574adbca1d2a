// Shows where two recordings diverge: the tick, the system, the entity or resource, and the field.

import { el, longCell } from "../dom.js";
import { count, plural, sentence } from "../format.js";
import { afterSystem, link, remark, tickLink } from "./links.js";

/** @import { Page } from "../page.js" */

/**
 * @typedef {object} Difference
 * @property {string} uid
 * @property {string} [entity] such as "entity 5.0", for one that has no UID
 * @property {string} component
 * @property {string} field
 * @property {string} a
 * @property {string} b
 * @property {boolean} [resource]
 * @property {string} [edit] "put in" or "taken out", for an element of a list
 */
/** @typedef {{tick: string, entities: number, resources: string[] | null}} Spread */
/** @typedef {{from: string, to: string, heals: boolean, system?: string, difference?: Difference}} Stretch */

/**
 * @typedef {object} Parting
 * @property {string} tick
 * @property {string} system
 * @property {string} [panic]
 * @property {string[] | null} suspects
 * @property {Difference[] | null} differences
 * @property {boolean} cut whether there are more differences than are listed
 * @property {Spread[] | null} spread
 * @property {Stretch[] | null} stretches
 * @property {number} [more_stretches]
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

const MAX_STRETCHES = 20;

/**
 * @param {Page} page
 * @param {Diff} diff
 * @param {string} run the one of this world that was compared
 */
export function verdictOf(page, { parting, equal, from, to }, run) {
  if (!parting) {
    const span = `${plural(equal, "tick")}, from ${count(from)} to ${count(to)}`;
    return [equal ? `The same in ${span}.` : "They have no tick in common."];
  }
  const { tick, system } = parting;
  const culprit = system || (parting.suspects ?? []).join(" or ");
  return ["They part at ", momentLink(page, tick, run, system), culprit ? `, after ${culprit}.` : "."];
}

/**
 * @param {Page} page
 * @param {Diff} diff
 * @param {string} run
 * @param {string[]} names the names of the two sides
 */
export function divergenceOf(page, { parting, schema, left_out, notes }, run, names) {
  const remarks = [schema, left_out, notes].flatMap((list) => list ?? []).map(remark);
  if (!parting) return remarks;

  const headings = ["", "Field", ...names].map((name) => el("th", { className: "long" }, name));
  const rows = (parting.differences ?? []).map((difference) => differenceRow(page, parting, run, difference));
  const table = el("table", {}, el("thead", {}, el("tr", {}, ...headings)), el("tbody", {}, ...rows));
  const stretches = (parting.stretches ?? []).map((stretch) => stretchLine(page, stretch, run));
  const unlisted = stretches.splice(MAX_STRETCHES).length + (parting.more_stretches ?? 0);
  const spread = (parting.spread ?? []).map(({ tick, entities, resources }) => {
    const parts = [...(entities ? [plural(entities, "entity", "entities")] : []), ...(resources ?? [])];
    return el("p", { className: "note" }, tickLink(page, { run, tick }), `: ${parts.join(", ")}`);
  });
  return [
    parting.panic ? el("p", { className: "note bad" }, sentence(parting.panic)) : "",
    rows.length ? table : "",
    remark(parting.cut ? "There are more differences." : ""),
    stretches.length ? el("h3", {}, "When they differ") : "",
    el("div", { id: "stretches" }, ...stretches),
    remark(unlisted ? `And ${plural(unlisted, "more stretch", "more stretches")}.` : ""),
    spread.length ? el("h3", {}, "How much differs") : "",
    ...spread,
    ...remarks,
  ];
}

/**
 * @param {Page} page
 * @param {string} tick
 * @param {string} run
 * @param {string} system
 */
function momentLink(page, tick, run, system) {
  const go = async () => page.nav.go(await afterSystem(page, { tick, run }, system));
  return link(`tick ${count(tick)}`, "Show this moment", () => page.attempt(go));
}

/**
 * @param {Page} page
 * @param {Stretch} stretch
 * @param {string} run
 */
function stretchLine(page, { from, to, heals, system = "", difference }, run) {
  const what =
    difference && `: ${subjectOf(difference)} ${pathOf(difference)}, ${difference.a} against ${difference.b}`;
  return el(
    "p",
    { className: "note" },
    momentLink(page, from, run, system),
    from === to ? "" : ` to ${count(to)}`,
    system && `, after ${system}`,
    what ?? "",
    heals ? el("span", { className: "faint" }, ", then equal again") : "",
  );
}

/** @param {Difference} difference */
function subjectOf({ resource, entity, uid }) {
  return resource ? "resource" : (entity ?? `#${uid}`);
}

/** @param {Difference} difference */
function pathOf({ component, field }) {
  const needsDot = field !== "" && !field.startsWith("[");
  return needsDot ? `${component}.${field}` : component + field;
}

/**
 * @param {Page} page
 * @param {Parting} parting
 * @param {string} run
 * @param {Difference} difference
 */
function differenceRow(page, { tick, system }, run, difference) {
  const { resource, uid, entity, component, a, b, edit } = difference;
  const inspect = async () => {
    const place = await afterSystem(page, { tick, run }, system);
    if (resource) return page.nav.go(place, () => page.nav.showChanges(component, ""));
    const at = { run, tick, step: String(place.step) };
    const found = await page.api.call(entity ? `entity/${uid}` : `uid/${uid}`, at);
    page.nav.go(place, () => {
      page.nav.select(found.entity, true);
      page.nav.setField("", pathOf(difference));
    });
  };
  const subject = link(subjectOf(difference), "Inspect it at that moment", () => page.attempt(inspect));
  const path = pathOf(difference) + (edit ? ` (${edit})` : "");
  const cells = [path, a, b].map(longCell);
  return el("tr", {}, el("td", {}, subject), ...cells);
}
