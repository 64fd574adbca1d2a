// The camera. It is built from the axes that the server sends, with dot products alone, so worlds
// of either handedness and any up axis come out unmirrored.

import { clamp, dot, mix, sub } from "./vec.js";

/** @import { Axes, Vec } from "../types.js" */

/** The distance from the eye to the target, in spans: a vertical field of view of about 40°. */
const EYE_DISTANCE = 1.4;
/** What is asked for is so many times wider than the view, so that a pan finds it there. */
const VIEW_MARGIN = 1.1;
/** How far past the target an orbit asks, in eye distances. The horizon would take the whole budget. */
const VIEW_DEPTH = 3;
const MIN_SPAN = 1e-6;
const MAX_SPAN = 1e15;

export class Camera {
  /** @type {Axes} */
  axes = { right: [1, 0, 0], forward: [0, 1, 0], up: [0, 0, 1], ground_u: [1, 0, 0], ground_v: [0, 1, 0] };
  /** @type {Vec} */
  target = [0, 0, 0];
  /** World units from the bottom of the view to its top, at the target. */
  span = 100;
  yaw = 0;
  pitch = 0.7;
  /** The height of the grid and the density map. */
  ground = 0;
  orbit = false;
  /** The size of the view, in CSS pixels. */
  width = 1;
  height = 1;

  get distance() {
    return this.span * EYE_DISTANCE;
  }

  get unitsPerPixel() {
    return this.span / this.height;
  }

  /** Returns the directions of the screen's right and top, of the gaze, and of the gaze on the ground. */
  basis() {
    const { right, forward, up } = this.axes;
    const [yaw, pitch] = this.orbit ? [this.yaw, this.pitch] : [0, Math.PI / 2];
    const ahead = mix(right, -Math.sin(yaw), forward, Math.cos(yaw));
    return {
      right: mix(right, Math.cos(yaw), forward, Math.sin(yaw)),
      top: mix(ahead, Math.sin(pitch), up, Math.cos(pitch)),
      gaze: mix(ahead, Math.cos(pitch), up, -Math.sin(pitch)),
      ahead,
    };
  }

  eye() {
    return mix(this.target, 1, this.basis().gaze, -this.distance);
  }

  /**
   * Returns a function from a point to its pixel and the pixels per unit there, or to nothing if
   * the point is behind the eye.
   * @returns {(point: Vec) => {x: number, y: number, scale: number} | undefined}
   */
  projector() {
    const { right, top, gaze } = this.basis();
    return (point) => {
      const v = sub(point, this.target);
      const depth = this.orbit ? 1 + dot(v, gaze) / this.distance : 1;
      if (depth < 0.01) return undefined;
      const scale = 1 / (this.unitsPerPixel * depth);
      return { x: this.width / 2 + dot(v, right) * scale, y: this.height / 2 - dot(v, top) * scale, scale };
    };
  }

  /**
   * Returns the planes around what is in view, each as an inward normal and an offset.
   * @param {number} reach how far outside an entity may stand, in world units, and still show
   */
  planes(reach) {
    const { right, top, gaze } = this.basis();
    /** @type {(normal: Vec, beyond: number) => number[]} passes so far beyond the target */
    const plane = (normal, beyond) => [...normal, beyond - dot(normal, this.target)];
    const halves = [this.width, this.height].map((pixels) => (pixels / 2) * this.unitsPerPixel * VIEW_MARGIN);
    const sides = [right, top].flatMap((axis, i) =>
      [1, -1].map((sign) =>
        plane(mix(axis, sign, gaze, this.orbit ? halves[i] / this.distance : 0), halves[i] + reach),
      ),
    );
    return this.orbit ? [...sides, plane(mix(gaze, -1, gaze, 0), this.distance * VIEW_DEPTH)] : sides;
  }

  /**
   * Drags the ground by a number of pixels.
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const { right, ahead } = this.basis();
    const foreshortening = this.orbit ? Math.max(Math.sin(this.pitch), 0.3) : 1;
    this.target = mix(this.target, 1, mix(right, -dx, ahead, dy / foreshortening), this.unitsPerPixel);
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  turn(dx, dy) {
    this.yaw = (this.yaw - dx * 0.006) % (2 * Math.PI);
    this.pitch = clamp(this.pitch + dy * 0.006, 0.05, Math.PI / 2);
  }

  /**
   * Zooms about a pixel, which stays where it is.
   * @param {number} factor above 1 shows more
   */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    this.pan(this.width / 2 - x, this.height / 2 - y);
    this.span = clamp(this.span * factor, MIN_SPAN, MAX_SPAN);
    this.pan(x - this.width / 2, y - this.height / 2);
  }

  /**
   * Shows a box.
   * @param {Vec} lo
   * @param {Vec} hi
   * @param {number} pointSpan the span to use if the box is a single point
   */
  fit(lo, hi, pointSpan) {
    const { right, forward, up } = this.axes;
    const size = sub(hi, lo);
    const middle = mix(lo, 0.5, hi, 0.5);
    const heights = [dot(lo, up), dot(hi, up)];
    this.ground = clamp(0, Math.min(...heights), Math.max(...heights));
    this.target = mix(middle, 1, up, this.ground - dot(middle, up));
    const span = Math.max(Math.abs(dot(size, forward)), (Math.abs(dot(size, right)) * this.height) / this.width);
    this.span = clamp(span * (this.orbit ? 1.3 : 1.12) || pointSpan, MIN_SPAN, MAX_SPAN);
  }

  /** Returns the camera as the URL keeps it. */
  save() {
    const decimals = clamp(Math.ceil(4 - Math.log10(this.span)), 0, 12);
    const place = (/** @type {number} */ x) => Number(x.toFixed(decimals));
    const angle = (/** @type {number} */ x) => Number(x.toFixed(3));
    return [...this.target.map(place), place(this.span), angle(this.yaw), angle(this.pitch), place(this.ground)].join();
  }

  /**
   * @param {string} text what save returned
   * @returns {boolean} whether it was a camera
   */
  load(text) {
    const numbers = text.split(",").map(Number);
    if (numbers.length < 7 || !numbers.every((x) => Math.abs(x) <= 1e38) || numbers[3] <= 0) return false;
    const [x, y, z, span, yaw, pitch, ground] = numbers;
    Object.assign(this, { target: [x, y, z], span: clamp(span, MIN_SPAN, MAX_SPAN), yaw, pitch, ground });
    this.turn(0, 0);
    return true;
  }
}
