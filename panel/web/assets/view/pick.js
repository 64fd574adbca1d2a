import { Shape } from "../items.js";

/** @import { Items } from "../items.js" */
/** @import { Camera } from "./camera.js" */

const REACH_PIXELS = 10;

/**
 * Returns the item that a pixel points at, if any. Spheres and capsules count in full; the other
 * shapes only at their position, since a wide circle would hide all that stands within it.
 * @param {Items} items
 * @param {Camera} camera
 * @param {number} x
 * @param {number} y
 */
export function nearestItem(items, camera, x, y) {
  const project = camera.projector();
  let best;
  let bestDistance = Number.POSITIVE_INFINITY;
  let item = 0;
  for (const [shape, count] of items.counts.entries()) {
    const solid = shape === Shape.SPHERE || shape === Shape.CAPSULE;
    for (const end = item + count; item < end; item++) {
      const at = project(items.position(item));
      if (!at) continue;
      const distance = Math.hypot(at.x - x, at.y - y);
      if (distance < bestDistance && distance <= REACH_PIXELS + (solid ? items.radius(item) * at.scale : 0)) {
        [best, bestDistance] = [item, distance];
      }
    }
  }
  return best;
}
