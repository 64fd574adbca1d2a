// Links to entities and ticks, which several lists share.

import { el, Rows, setText } from "../dom.js";
import { count } from "../format.js";
import { idOf, labelOf } from "../page.js";

/** @import { Page, Place } from "../page.js" */
/** @import { Offender, Value } from "../types.js" */

/**
 * @param {Page} page
 * @param {Place} place
 * @param {string} [text]
 */
export function tickLink(page, place, text = `tick ${count(place.tick)}`) {
  return el("button", { className: "link", title: "Show this tick", onclick: () => page.emit("seek", place) }, text);
}

/** @param {Value[] | null | undefined} values */
export function valuesText(values) {
  return (values ?? []).map((value) => `${value.name} = ${value.text}`).join(", ");
}

/**
 * Makes a list of the entities that matched a search. Clicking an entity inspects it and flies to it.
 * @param {Page} page
 * @param {Element} list
 * @param {() => void} [before] runs on a click, before the entity is selected
 * @returns {Rows<Offender>}
 */
export function offenderRows(page, list, before) {
  return new Rows(
    list,
    (/** @type {Offender} */ offender) => idOf(offender.entity),
    ({ entity }) => {
      const detail = el("span", { className: "detail" });
      const element = el("button", { className: "entity" }, el("b", {}, labelOf(entity)), detail);
      element.onclick = () => {
        before?.();
        page.select(entity, true);
      };
      return {
        element,
        update: ({ values, system }) => setText(detail, valuesText(values) + (system ? `, after ${system}` : "")),
      };
    },
  );
}
