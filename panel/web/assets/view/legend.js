// What the colours in the view stand for.

import { byId, el } from "../dom.js";
import { count, distinct } from "../format.js";
import { Shape } from "../items.js";
import { isDimmed, legible } from "./palette.js";

/** @import { Frame, Group } from "../types.js" */
/** @import { Palette } from "./palette.js" */

/** How many colours of a category's layers are shown. */
const MAX_SWATCHES = 4;

/** What the legend was last made from. The camera redraws one frame many times, and most frames have the same legend. */
const shown = { inputs: /** @type {unknown[]} */ ([]), signature: "" };

/**
 * @param {Frame | undefined} frame
 * @param {string} title what the frame was coloured by
 * @param {Palette} palette
 */
export function showLegend(frame, title, palette) {
  const inputs = [frame, title, palette];
  if (inputs.every((input, i) => input === shown.inputs[i])) return;
  shown.inputs = inputs;

  const { groups = [], rest, ramp, shared } = frame?.legend ?? {};
  /** @type {(group: Group) => Entry} */
  const entryOf = ({ name, color, count }) => ({ name, colors: [color], count });
  const entries = frame && !frame.legend ? categoriesOf(frame) : [...groups, ...(rest ? [rest] : [])].map(entryOf);
  const signature = JSON.stringify([entries, ramp, title, palette.paper]);
  if (signature === shown.signature) return;
  shown.signature = signature;

  /** @param {ArrayLike<number>} color */
  const css = (color) => legible([color[0], color[1], color[2], 255], palette);
  /** @param {string} background */
  const swatch = (background, className = "") => {
    const element = el("i", { className });
    element.style.background = background;
    return element;
  };
  const rows = entries.map(({ name, colors, count: n }) =>
    el(
      "li",
      { title: name },
      ...colors.map((color) => swatch(css(color))),
      el("span", {}, name),
      el("b", {}, count(n)),
    ),
  );
  if (ramp) {
    const [lo, hi] = distinct([ramp.lo, ramp.hi], ramp.unit);
    rows.unshift(el("li", {}, lo, swatch(`linear-gradient(90deg, ${ramp.colors.map(css).join()})`, "ramp"), hi));
  }
  const heading = el("li", { className: "faint", title: shared?.length ? `All have ${shared.join(", ")}` : "" }, title);
  byId("legend").replaceChildren(...(rows.length && frame?.legend ? [heading] : []), ...rows);
}

/** @typedef {{name: string, colors: number[][], count: number}} Entry */

/**
 * Lists each category with the first few colours that its layers use.
 * @param {Frame} frame
 * @returns {Entry[]}
 */
function categoriesOf({ items, drawn }) {
  const colors = drawn.map(() => /** @type {Map<number, number[]>} */ (new Map()));
  for (let item = 0, end = items.first(Shape.STRING); item < end; item++) {
    const [seen, color] = [colors[items.category(item)], items.color(item)];
    const key = (color[0] << 16) | (color[1] << 8) | color[2];
    if (seen.size < MAX_SWATCHES && !seen.has(key) && !isDimmed(color)) seen.set(key, [...color]);
  }
  return drawn
    .map(({ key, drawn: count }, i) => ({
      name: key,
      count,
      colors: [...colors[i]].sort(([a], [b]) => b - a).map(([, rgb]) => rgb),
    }))
    .filter((entry) => entry.colors.length);
}
