// What the colours in the view stand for.

import { byId, el } from "../dom.js";
import { count, distinctLabels } from "../format.js";
import { Shape } from "../items.js";
import { isDimmed, legible } from "./palette.js";

/** @import { Frame, Group } from "../types.js" */
/** @import { Palette } from "./palette.js" */

/** How many colours of a category's layers are shown. */
const MAX_SWATCHES = 4;

/**
 * What the legend was last built from. Comparing the inputs skips the many redraws of one frame as the camera
 * moves. Comparing the signature skips new frames with the same legend, which most are.
 */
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
  const allGroups = rest ? [...groups, rest] : groups;
  const entries = frame && !frame.legend ? categoriesOf(frame) : allGroups.map(entryOf);
  const signature = JSON.stringify([entries, ramp, title, palette.background]);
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
    const [lo, hi] = distinctLabels([ramp.lo, ramp.hi], ramp.unit);
    const gradient = `linear-gradient(90deg, ${ramp.colors.map(css).join()})`;
    rows.unshift(el("li", {}, lo, swatch(gradient, "ramp"), hi));
  }
  if (rows.length && frame?.legend) {
    const tooltip = shared?.length ? `All have ${shared.join(", ")}` : "";
    rows.unshift(el("li", { className: "faint", title: tooltip }, title));
  }
  byId("legend").replaceChildren(...rows);
}

/** @typedef {{name: string, colors: number[][], count: number}} Entry */

/**
 * Lists each category with the first few colours that its layers use.
 * @param {Frame} frame
 * @returns {Entry[]}
 */
function categoriesOf({ items, drawn }) {
  const colors = drawn.map(() => /** @type {Map<number, number[]>} */ (new Map()));
  const end = items.first(Shape.STRING);
  for (let item = 0; item < end; item++) {
    const seen = colors[items.category(item)];
    const color = items.color(item);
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
