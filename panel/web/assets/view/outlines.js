// One template of line segments for each shape. The vertex shader in shapes.js fits the template to
// each item of that shape, and explains a point's four numbers. The templates match drawq's outlines.

import { Shape } from "../items.js";

const SPHERE_SEGMENTS = 12;
const CIRCLE_SEGMENTS = 48;
const TURN = 2 * Math.PI;

/** @typedef {[from: number[], to: number[]]} Segment */

/**
 * @param {number} segments
 * @param {(t: number) => number[]} at the point for t from 0 to 1
 * @returns {Segment[]}
 */
const curve = (segments, at) => Array.from({ length: segments }, (_, i) => [at(i / segments), at((i + 1) / segments)]);

/** @param {number} segments */
const ring = (segments, radius = 1, z = 0, shaft = 0) =>
  curve(segments, (t) => [radius * Math.cos(t * TURN), radius * Math.sin(t * TURN), z, shaft]);

function sphere() {
  const angles = Array.from({ length: SPHERE_SEGMENTS / 2 }, (_, i) => (i * TURN) / SPHERE_SEGMENTS);
  const meridians = angles.flatMap((angle) =>
    curve(SPHERE_SEGMENTS, (t) => {
      const across = Math.cos(t * TURN);
      return [across * Math.cos(angle), across * Math.sin(angle), Math.sin(t * TURN), 0];
    }),
  );
  const parallels = angles.slice(1).flatMap((angle) => ring(SPHERE_SEGMENTS, Math.sin(angle), Math.cos(angle)));
  return [...meridians, ...parallels];
}

/**
 * Returns a capsule's silhouette in the plane of its axis and the direction x, y.
 * @param {number} x
 * @param {number} y
 */
function profile(x, y) {
  return [1, -1].flatMap((end) => {
    const cap = curve(SPHERE_SEGMENTS / 2, (t) => {
      const across = Math.cos(t * Math.PI);
      return [x * across, y * across, end * Math.sin(t * Math.PI), end];
    });
    const side = curve(1, (t) => [x * end, y * end, 0, 2 * t - 1]);
    return [...cap, ...side];
  });
}

/**
 * @param {number} shape
 * @param {boolean} flat whether the world is two-dimensional
 * @returns {Segment[]}
 */
export function outline(shape, flat) {
  const shaft = curve(1, (t) => [t, 0, 0, 0]);
  switch (shape) {
    case Shape.SPHERE:
      return flat ? ring(CIRCLE_SEGMENTS) : sphere();
    case Shape.LINE:
      return shaft;
    case Shape.ARROW: {
      const head = [0.08, -0.08].flatMap((spread) => curve(1, (t) => [1 - 0.2 * t, spread * t, 0, 0]));
      return [...shaft, ...head];
    }
    case Shape.CIRCLE:
      return ring(CIRCLE_SEGMENTS);
    case Shape.CAPSULE: {
      if (flat) return profile(1, 0);
      const rims = [1, -1].flatMap((end) => ring(SPHERE_SEGMENTS, 1, 0, end));
      return [...profile(1, 0), ...profile(0, 1), ...rims];
    }
    default: {
      // A sector.
      const arc = curve(CIRCLE_SEGMENTS, (t) => [t - 0.5, 1, 0, 0]);
      const edges = [0.5, -0.5].flatMap((side) => curve(1, (t) => [side, t, 1, 0]));
      return [...arc, ...edges];
    }
  }
}
