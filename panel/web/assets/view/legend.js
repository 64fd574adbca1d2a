// What the colours in the view stand for.

import { byId, el } from "../dom.js";
import { count, distinctLabels } from "../format.js";
import { Shape } from "../items.js";
import { isDimmed, legible } from "./palette.js";

/** @import { Frame, Group } from "../types.js" */
/** @import { Palette } from "./palette.js" */

/** How many colours of a category's layers are shown. */
const MAX_SWATCHES = 4;
/** An archetype's name is shortened if it has more characters than this. */
const SHORT_NAME = 32;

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
  const names = title === "archetype" ? distinguish(groups, shared ?? []) : [];
  const rows = entries.map(({ name, colors, count: n }, i) =>
    el(
      "li",
      { title: name },
      ...colors.map((color) => swatch(css(color))),
      el("span", {}, names[i] ?? name),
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

/**
 * Shortens long lists of components to those that tell each from the others. "…" stands for the rest.
 * @param {Group[]} groups
 * @param {string[]} shared the components that all have. A name leaves them out, unless it would then be empty.
 */
function distinguish(groups, shared) {
  const lists = groups.map(({ name }) => [...new Set([...name.split(", "), ...shared])]);
  return lists.map((own, i) => {
    if (groups[i].name.length <= SHORT_NAME) return groups[i].name;
    let alike = lists.filter((other) => other !== own);
    /** @type {string[]} */
    const has = [];
    /** @type {string[]} */
    const lacks = [];
    while (alike.length) {
      /** @param {string} component */
      const likeIn = (component) => alike.filter((other) => other.includes(component) === own.includes(component));
      // Its own components come first, so that they win a tie.
      const candidates = [...new Set([...own, ...alike.flat()])];
      const best = candidates.reduce((a, b) => (likeIn(b).length < likeIn(a).length ? b : a));
      if (likeIn(best).length === alike.length) break;
      (own.includes(best) ? has : lacks).push(best);
      alike = likeIn(best);
    }
    // A name that says only what is absent would not say what this is, so it gets the rarest of its components.
    /** @param {string} component */
    const holders = (component) => lists.filter((other) => other.includes(component)).length;
    if (!has.length) has.push(own.reduce((a, b) => (holders(b) < holders(a) ? b : a)));
    return [...has, ...lacks.map((component) => `no ${component}`), "…"].join(", ");
  });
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
