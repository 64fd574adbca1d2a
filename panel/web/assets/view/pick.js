import { Shape } from "../items.js";

/** @import { Items } from "../items.js" */
/** @import { Camera } from "./camera.js" */

const REACH_PIXELS = 10;

/**
 * Returns the item at a pixel, if any. A sphere or a capsule can be hit anywhere within its radius. Other
 * shapes can be hit only near their position, because a wide circle would hide everything inside it.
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
      const radiusPixels = solid ? items.radius(item) * at.scale : 0;
      if (distance < bestDistance && distance <= REACH_PIXELS + radiusPixels) {
        best = item;
        bestDistance = distance;
      }
    }
  }
  return best;
}
