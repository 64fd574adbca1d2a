// The choice among a world's positions, if it has several.

import { byId, setOptions, setText } from "../dom.js";
import { isWithin } from "../recording.js";

/** @import { Page } from "../page.js" */
/** @import { World } from "../types.js" */

/** @param {Page} page */
export function mountPositions(page) {
  const { settings } = page;
  const picker = byId("placed", HTMLSelectElement);
  picker.onchange = () =>
    settings.visit(() => {
      settings.set("placed", picker.value);
      settings.set("look", ""); // which fits the view again
    });
  page.watch(
    () => {
      const { world } = page;
      picker.hidden = !world?.other_positions.length;
      setOptions(picker, world ? optionsOf(world) : [], settings.get("placed"));
      const doubt = settings.get("placed") || settings.flag("doubt_seen") ? "" : world?.position_doubt;
      const advice = "Choose one above. To place entities by another field, pass -position or WithPosition.";
      byId("position-doubt").hidden = !doubt;
      setText(byId("position-doubt-text"), `${doubt} ${advice}`);
    },
    () => [page.world, settings.get("placed"), settings.get("doubt_seen")],
  );
}

/**
 * Returns, for each position, a search for the entities that it places. An entity has the first that it can.
 * @param {World} world
 * @returns {[string, string][]}
 */
function optionsOf({ position, other_positions, fragments }) {
  const paths = [position, ...other_positions];
  const tests = paths.map((path) => {
    const component = fragments.findLast((name) => isWithin(path, name)) ?? path;
    return `has(${JSON.stringify(component)})`;
  });
  /** @type {[string, string][]} */
  const options = paths.map((path, i) => [
    [tests[i], ...tests.slice(0, i).map((test) => `!${test}`)].join(" && "),
    `placed by ${path}`,
  ]);
  return [["", "every position"], ...options];
}
