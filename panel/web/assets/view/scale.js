// The scale, the density map's key and the camera's place, along the foot of the view.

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
  const length = ([5, 2].find((step) => step * power <= longest) ?? 1) * power;
  byId("scale-bar").style.width = `${length / unitsPerPixel}px`;
  setText(byId("scale-text"), lengthText(length, world));

  const decimals = clamp(-Math.floor(Math.log10(unitsPerPixel)), 0, 9);
  const place = target
    .slice(0, world?.flat ? 2 : 3)
    .map((x, axis) => Number((x + (world?.origin[axis] ?? 0)).toFixed(decimals)));
  setText(byId("place"), place.join(", "));

  byId("density-key").hidden = (density?.full ?? 0) < 2;
  setText(byId("density-most"), `${count(density?.full ?? 0)}+ a cell`);
  setText(byId("hidden-labels"), hiddenLabels ? `${plural(hiddenLabels, "label")} hidden by overlap` : "");
}

/**
 * Gives a length in the world's units, and in metres too if the host has said what those are.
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
