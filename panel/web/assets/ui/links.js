// Links to entities and moments, which several lists share.

import { el } from "../dom.js";
import { count } from "../format.js";
import { labelOf } from "../names.js";

/** @import { Place } from "../moment.js" */
/** @import { Page } from "../page.js" */
/** @import { Offender, Value } from "../types.js" */

/**
 * @param {string} text
 * @param {string} title
 * @param {() => unknown} onclick
 */
export function link(text, title, onclick) {
  return el("button", { className: "link", title, onclick }, text);
}

/**
 * @param {Page} page
 * @param {Place} place
 * @param {string} [text]
 */
export function tickLink(page, place, text = `tick ${count(place.tick)}`) {
  return link(text, "Show this moment", () => page.nav.go(place));
}

/**
 * Returns the moment after a system, which an answer has only named. If that ran several times in the tick, or was
 * not recorded, it is the tick's end.
 * @param {Page} page
 * @param {Place} place
 * @param {string} system
 * @returns {Promise<Place>}
 */
export async function afterSystem(page, { tick, run = page.run }, system) {
  /** @type {{steps: string[]}} */
  const { steps } = await page.api.call("nearest", { run: String(run), tick });
  const index = system ? steps.indexOf(system) : -1;
  return { tick, run, step: index === steps.lastIndexOf(system) ? index + 1 : 0 };
}

/** @param {Value[] | null | undefined} values */
export function valuesText(values) {
  return (values ?? []).map((value) => `${value.name} = ${value.text}`).join(", ");
}

/**
 * Makes a row for an entity that matched a search. A click inspects the entity at the moment of the match.
 * @param {Page} page
 * @param {Offender} offender
 * @param {Place | undefined} place undefined if that moment is not recorded
 */
export function offenderRow(page, { entity, values, system }, place) {
  const detail = el(
    "span",
    { className: "detail" },
    [valuesText(values), system && `after ${system}`].filter(Boolean).join(", "),
  );
  const select = () => page.nav.select(entity, true);
  const onclick = place ? () => page.nav.go(place, select) : select;
  return el("button", { className: "entity", onclick }, el("b", {}, labelOf(entity)), detail);
}

/**
 * Makes a paragraph for a remark, or nothing.
 * @param {string | undefined} text
 */
export function remark(text) {
  return text ? el("p", { className: "note faint" }, text) : "";
}
