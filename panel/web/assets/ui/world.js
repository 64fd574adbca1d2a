// The tabs that describe the world as a whole: archetypes, resources, and how it was attached.

import { messageOf, Poller } from "../api.js";
import { byId, el, Rows, setText, textRow } from "../dom.js";
import { bytes, count, plural } from "../format.js";
import { valueRows } from "./values.js";

/** @import { Page } from "../page.js" */
/** @import { Value, World } from "../types.js" */
/** @typedef {{components: string[], tables: number, entities: number, bytes: string}} Archetype */

const MAX_ARCHETYPES = 500;

/** @param {Page} page */
export function mountWorld(page) {
  const archetypes = new Rows(
    byId("archetype-rows"),
    (/** @type {Archetype} */ one) => one.components.join(),
    () =>
      textRow(["n", "n", "n", "wrap"], (/** @type {Archetype} */ one) => [
        count(one.entities),
        bytes(Number(one.bytes)),
        count(one.tables),
        one.components.join(", ") || "no components",
      ]),
  );
  poll(page, "archetypes", (/** @type {Archetype[]} */ list) => {
    archetypes.show(list.slice(0, MAX_ARCHETYPES));
    const entities = list.reduce((sum, one) => sum + one.entities, 0);
    const size = list.reduce((sum, one) => sum + Number(one.bytes), 0);
    const cut = list.length > MAX_ARCHETYPES ? `; the largest ${MAX_ARCHETYPES} are listed` : "";
    return `${plural(entities, "entity", "entities")} in ${plural(list.length, "archetype")}, ${bytes(size)}${cut}`;
  });

  const resources = valueRows(byId("resources"), { page });
  poll(page, "resources", (/** @type {Value[]} */ list) => {
    resources.show(list);
    return plural(list.length, "resource");
  });

  page.on("world", describe);
}

/**
 * Keeps a tab fresh from the route of the same name.
 * @template T
 * @param {Page} page
 * @param {string} name
 * @param {(list: T[]) => string} show returns the tab's headline
 */
function poll(page, name, show) {
  const headline = byId(`${name}-headline`);
  const poller = new Poller({
    route: name,
    wanted: () => page.showing(name),
    load: () => page.api.call(name),
    show: (answer) => setText(headline, show(answer[name])),
    fail: (error) => setText(headline, messageOf(error)),
  });
  page.settings.watch(["tab", "right"], () => poller.refresh());
  page.on("wake", () => poller.refresh());
  page.on("leave", () => setText(headline, show([])));
}

/** @param {World} world */
function describe(world) {
  const facts = [
    ...world.guesses,
    { subject: "workers", value: String(world.workers), reason: "" },
    { subject: "kernel", value: world.kernel, reason: "" },
  ];
  byId("facts").replaceChildren(
    ...facts.flatMap(({ subject, value, reason }) => [
      el("dt", {}, subject),
      el("dd", {}, el("code", {}, value), el("div", { className: "faint" }, reason)),
    ]),
  );
}
