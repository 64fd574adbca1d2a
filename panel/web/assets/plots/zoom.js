// The ticks that all plots show, which the address holds as "from,to".

/** @import { Page } from "../page.js" */

/**
 * Returns the first and the last tick to show.
 * @param {Page} page
 * @param {[number, number]} whole those that the plots have
 * @returns {[number, number]}
 */
export function zoomOf({ settings }, whole) {
  const [from, to] = settings.get("zoom").split(",").map(Number);
  if (!(from < to)) return whole;
  const overlaps = from < whole[1] && to > whole[0];
  return overlaps ? [Math.max(from, whole[0]), Math.min(to, whole[1])] : [from, to];
}

/**
 * Shows some ticks. The closest zoom is one tick between its neighbours.
 * @param {Page} page
 * @param {number} from
 * @param {number} to
 */
export function setZoom({ settings }, from, to) {
  const middle = Math.round((from + to) / 2);
  if (!Number.isFinite(middle)) return;
  settings.set("zoom", `${Math.min(Math.round(from), middle - 1)},${Math.max(Math.round(to), middle + 1)}`);
}
