// The camera. It uses only dot products with the axes that the server sends, and no cross products. So a
// world is never mirrored, whatever its handedness or up axis.

import { clamp, dot, mix, sub } from "./vec.js";

/** @import { Axes, Vec } from "../types.js" */

/** The distance from the eye to the target, in spans: a vertical field of view of about 40°. */
const EYE_DISTANCE = 1.4;
/** The page requests a region this many times wider than the view, so that a pan does not reveal an empty edge. */
const VIEW_MARGIN = 1.1;
/**
 * How far past the target an orbit view asks for entities, in eye distances. Without a limit, the entities
 * near the horizon would use up the budget.
 */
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

  /** Returns world directions: the screen's right and top, the line of sight, and that line flattened to the ground. */
  basis() {
    const { right, forward, up } = this.axes;
    const yaw = this.orbit ? this.yaw : 0;
    const pitch = this.orbit ? this.pitch : Math.PI / 2;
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
   * Returns a function that projects a world point to its pixel, with the pixels per unit at that point.
   * The function returns undefined for a point behind the eye.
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
    /** @type {(normal: Vec, distance: number) => number[]} makes a plane at that distance from the target */
    const plane = (normal, distance) => [...normal, distance - dot(normal, this.target)];
    /** @type {(axis: Vec, pixels: number) => number[][]} makes the planes at both ends of a screen axis */
    const sidesOf = (axis, pixels) => {
      const halfSize = (pixels / 2) * this.unitsPerPixel * VIEW_MARGIN;
      const slope = this.orbit ? halfSize / this.distance : 0;
      return [1, -1].map((sign) => plane(mix(axis, sign, gaze, slope), halfSize + reach));
    };
    const sides = [...sidesOf(right, this.width), ...sidesOf(top, this.height)];
    if (!this.orbit) return sides;
    const backwards = mix(gaze, -1, gaze, 0);
    const farPlane = plane(backwards, this.distance * VIEW_DEPTH);
    return [...sides, farPlane];
  }

  /**
   * Drags the ground by a number of pixels.
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const { right, ahead } = this.basis();
    const foreshortening = this.orbit ? Math.max(Math.sin(this.pitch), 0.3) : 1;
    const shiftInPixels = mix(right, -dx, ahead, dy / foreshortening);
    this.target = mix(this.target, 1, shiftInPixels, this.unitsPerPixel);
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
   * @param {number} factor a factor above 1 zooms out
   */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    this.pan(this.width / 2 - x, this.height / 2 - y);
    this.span = clamp(this.span * factor, MIN_SPAN, MAX_SPAN);
    this.pan(x - this.width / 2, y - this.height / 2);
  }

  /**
   * Moves and zooms so that a box fills the view.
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
    const spanForDepth = Math.abs(dot(size, forward));
    const spanForWidth = (Math.abs(dot(size, right)) * this.height) / this.width;
    const margin = this.orbit ? 1.3 : 1.12;
    const span = Math.max(spanForDepth, spanForWidth) * margin;
    this.span = clamp(span || pointSpan, MIN_SPAN, MAX_SPAN);
  }

  /** Returns the camera in the form that the URL stores. */
  save() {
    const decimals = clamp(Math.ceil(4 - Math.log10(this.span)), 0, 12);
    const roundLength = (/** @type {number} */ x) => Number(x.toFixed(decimals));
    const roundAngle = (/** @type {number} */ x) => Number(x.toFixed(3));
    return [
      ...this.target.map(roundLength),
      roundLength(this.span),
      roundAngle(this.yaw),
      roundAngle(this.pitch),
      roundLength(this.ground),
    ].join();
  }

  /**
   * @param {string} text what save returned
   * @returns {boolean} whether the text was valid
   */
  load(text) {
    const numbers = text.split(",").map(Number);
    if (numbers.length < 7 || !numbers.every((x) => Math.abs(x) <= 1e38)) return false;
    const [x, y, z, span, yaw, pitch, ground] = numbers;
    if (span <= 0) return false;
    this.target = [x, y, z];
    this.span = clamp(span, MIN_SPAN, MAX_SPAN);
    this.yaw = yaw;
    this.pitch = pitch;
    this.ground = ground;
    this.turn(0, 0); // brings the angles into range
    return true;
  }
}
