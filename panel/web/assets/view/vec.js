/** @import { Vec } from "../types.js" */

/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec, b: Vec) => Vec} */
export const sub = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

/**
 * Returns a × s + b × t.
 * @type {(a: Vec, s: number, b: Vec, t: number) => Vec}
 */
export const mix = (a, s, b, t) => [a[0] * s + b[0] * t, a[1] * s + b[1] * t, a[2] * s + b[2] * t];

/** @type {(box: [Vec, Vec]) => number} */
export const diagonal = ([lo, hi]) => Math.hypot(...sub(hi, lo));

/** @type {(x: number, lo: number, hi: number) => number} */
export const clamp = (x, lo, hi) => Math.min(Math.max(x, lo), hi);
