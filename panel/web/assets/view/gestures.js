// Mouse, touch and keys on the viewport.

/** @import { Viewport } from "./viewport.js" */

/** How far a pointer may move, in pixels, and still count as a click. */
const CLICK_SLOP = 4;
const KEY_STEP = 48;

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * @param {HTMLElement} surface
 * @param {Viewport} viewport
 */
export function listenForGestures(surface, viewport) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let travelled = 0;

  surface.addEventListener("contextmenu", (event) => event.preventDefault());
  surface.addEventListener("pointerdown", (event) => {
    surface.setPointerCapture(event.pointerId);
    if (!pointers.size) travelled = 0;
    pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
  });
  surface.addEventListener("pointermove", (event) => {
    const now = { x: event.offsetX, y: event.offsetY };
    const before = pointers.get(event.pointerId);
    viewport.hover(before ? undefined : now);
    if (!before) return;
    pointers.set(event.pointerId, now);
    const dx = now.x - before.x;
    const dy = now.y - before.y;
    travelled += Math.hypot(dx, dy);
    if (travelled <= CLICK_SLOP) return;

    const other = [...pointers.values()].find((pointer) => pointer !== now);
    if (other) {
      // Two pointers are a pinch.
      const gap = (/** @type {typeof now} */ p) => Math.max(Math.hypot(p.x - other.x, p.y - other.y), 1);
      viewport.zoom(gap(before) / gap(now), other.x, other.y);
    } else if (viewport.camera.orbit && event.buttons === 1 && !event.shiftKey) {
      viewport.turn(dx, dy);
    } else {
      viewport.pan(dx, dy);
    }
  });
  surface.addEventListener("pointerup", (event) => {
    const wasDown = pointers.delete(event.pointerId);
    if (wasDown && travelled <= CLICK_SLOP && event.button === 0) viewport.click(event.offsetX, event.offsetY);
  });
  surface.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  surface.addEventListener("pointerleave", () => viewport.hover(undefined));
  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      // A trackpad's pinch arrives as a wheel with Ctrl held, in small steps.
      const rate = event.ctrlKey ? 0.01 : 0.002;
      viewport.zoom(Math.exp(pixels * rate), event.offsetX, event.offsetY);
    },
    { passive: false },
  );
  surface.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [dx, dy] = arrow.map((sign) => sign * KEY_STEP);
    if (event.shiftKey && viewport.camera.orbit) viewport.turn(dx / 2, dy / 2);
    else viewport.pan(dx, dy);
  });
}
