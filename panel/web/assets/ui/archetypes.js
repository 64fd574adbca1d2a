// The sortable table of archetypes.

import { byId, Rows, setText, textRow } from "../dom.js";
import { bytes, count, plural } from "../format.js";
import { Question } from "../question.js";
import { Order } from "../sorting.js";

/** @import { Page } from "../page.js" */
/** @typedef {{components: string[], tables: number, entities: number, bytes: string}} Archetype */

const MAX_ROWS = 500;

/** @param {Page} page */
export function mountArchetypes(page) {
  const order = new Order(page.settings, "archetypes_by", "-entities");
  order.head(byId("archetype-columns"), [
    ["entities", "Entities", true],
    ["bytes", "Size", true],
    ["tables", "Tables", true],
    ["components", "Components"],
  ]);
  const rows = new Rows(
    byId("archetype-rows"),
    (/** @type {Archetype} */ archetype) => archetype.components.join(),
    () =>
      textRow(["n", "n", "n", "wrap"], (/** @type {Archetype} */ archetype) => [
        count(archetype.entities),
        bytes(Number(archetype.bytes)),
        count(archetype.tables),
        archetype.components.join(", ") || "no components",
      ]),
  );
  /** @type {(archetype: Archetype, column: string) => number | string} */
  const cellOf = (archetype, column) => {
    if (column === "components") return archetype.components.join();
    return Number(Reflect.get(archetype, column));
  };
  /** @type {Question<{archetypes: Archetype[]}>} */
  const question = new Question(page, { tab: "archetypes", reads: "moment", load: "archetypes", params: () => "" });
  page.watch(
    () => {
      const all = question.answer?.archetypes;
      setText(byId("archetypes-headline"), all ? headlineOf(all) : "");
      rows.show(order.sorted(all ?? [], cellOf).slice(0, MAX_ROWS));
    },
    () => [question.answer, page.settings.get("archetypes_by")],
  );
}

/** @param {Archetype[]} list */
function headlineOf(list) {
  const entities = list.reduce((sum, archetype) => sum + archetype.entities, 0);
  const size = list.reduce((sum, archetype) => sum + Number(archetype.bytes), 0);
  const limitNote = list.length > MAX_ROWS ? `; the first ${MAX_ROWS} are listed` : "";
  return `${plural(entities, "entity", "entities")} in ${plural(list.length, "archetype")}, ${bytes(size)}${limitNote}`;
}
