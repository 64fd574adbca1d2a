// The scale, the density map's key and the camera's position, along the bottom of the view.

import { byId, setText } from "../dom.js";
import { count, plural, short } from "../format.js";
import { clamp } from "./vec.js";

/** @import { Density, World } from "../types.js" */
/** @import { Camera } from "./camera.js" */

const LONGEST_BAR_PIXELS = 130;

/**
 * @param {Camera} camera
 * @param {World | undefined} world
 * @param {Density | undefined} density
 * @param {number} hiddenLabels
 */
export function showScale({ unitsPerPixel, target }, world, density, hiddenLabels) {
  const longest = unitsPerPixel * LONGEST_BAR_PIXELS;
  const power = 10 ** Math.floor(Math.log10(longest));
  const factor = [5, 2].find((step) => step * power <= longest) ?? 1;
  const length = factor * power;
  byId("scale-bar").style.width = `${length / unitsPerPixel}px`;
  setText(byId("scale-text"), lengthText(length, world));

  const decimals = clamp(-Math.floor(Math.log10(unitsPerPixel)), 0, 9);
  const dimensions = world?.flat ? 2 : 3;
  const position = target.slice(0, dimensions).map((x, axis) => x + (world?.origin[axis] ?? 0));
  setText(byId("place"), position.map((x) => Number(x.toFixed(decimals))).join(", "));

  byId("density-key").hidden = (density?.full ?? 0) < 2;
  setText(byId("density-most"), `${count(density?.full ?? 0)}+ a cell`);
  setText(byId("hidden-labels"), hiddenLabels ? `${plural(hiddenLabels, "label")} hidden by overlap` : "");
}

/**
 * Formats a length in world units. It gives metres only if the host declared the unit, not if the unit was guessed.
 * @param {number} length
 * @param {World | undefined} world
 */
function lengthText(length, world) {
  const units = length >= 1 ? plural(length, "unit") : `${short(length)} units`;
  if (!world || world.guesses.some(({ subject }) => subject === "unit")) return units;
  const metres = length / world.unit;
  const metric = metres >= 1000 ? `${short(metres / 1000, 3)} km` : `${short(metres, 3)} m`;
  return world.unit === 1 ? metric : `${units} · ${metric}`;
}
