// What is drawn over the shapes, on a 2D canvas: the selection, its trail, matches and the cull ring.

import { mix } from "./vec.js";

/** @import { Vec } from "../types.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Palette } from "./palette.js" */

const RING_DASHES = 96;

export class Marks {
  /** @type {DOMRect | undefined} where the reticle is, once it is drawn */
  reticleBox;

  /**
   * Clears the canvas for one picture.
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   * @param {Palette} palette
   */
  constructor(context, camera, palette) {
    this.context = context;
    this.camera = camera;
    this.palette = palette;
    this.project = camera.projector();
    context.reset();
    // Chromium goes on showing the old picture after a reset, unless something is drawn.
    context.clearRect(0, 0, context.canvas.width, context.canvas.height);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineJoin = "round";
  }

  /**
   * Draws four corners around a point.
   * @param {Vec} point
   * @param {number} radius in world units
   */
  reticle(point, radius) {
    const at = this.project(point);
    if (!at) return;
    const reach = Math.min(Math.max(radius * at.scale + 5, 10), 80);
    this.reticleBox = new DOMRect(at.x - reach - 2, at.y - reach - 2, 2 * reach + 4, 2 * reach + 4);
    const path = new Path2D();
    for (const dx of [-1, 1]) {
      for (const dy of [-1, 1]) {
        path.moveTo(at.x + dx * reach, at.y + dy * (reach - 6));
        path.lineTo(at.x + dx * reach, at.y + dy * reach);
        path.lineTo(at.x + dx * (reach - 6), at.y + dy * reach);
      }
    }
    this.#stroke(path, this.palette.accent);
  }

  /**
   * Draws a line through some points, fading towards the first.
   * @param {Vec[]} points
   */
  trail(points) {
    const { context } = this;
    const pixels = points.map(this.project);
    Object.assign(context, { lineWidth: 2, strokeStyle: this.palette.trail });
    for (const [i, to] of pixels.entries()) {
      const from = pixels[i - 1];
      if (!from || !to) continue;
      context.globalAlpha = 0.25 + (0.75 * i) / (pixels.length - 1);
      context.beginPath();
      context.moveTo(from.x, from.y);
      context.lineTo(to.x, to.y);
      context.stroke();
    }
    context.globalAlpha = 1;
  }

  /**
   * Draws a diamond on each point.
   * @param {Vec[]} points
   */
  matches(points) {
    const path = new Path2D();
    for (const at of points.map(this.project)) {
      if (!at) continue;
      path.moveTo(at.x - 6, at.y);
      path.lineTo(at.x, at.y - 6);
      path.lineTo(at.x + 6, at.y);
      path.lineTo(at.x, at.y + 6);
      path.closePath();
    }
    this.#stroke(path, this.palette.match);
  }

  /**
   * Draws a dashed circle in the plane of the ground.
   * @param {Vec} centre
   * @param {number} radius
   */
  ring(centre, radius) {
    const { right, forward } = this.camera.axes;
    /** @param {number} step from 0 to RING_DASHES */
    const pixelAt = (step) => {
      const angle = (step / RING_DASHES) * 2 * Math.PI;
      const direction = mix(right, Math.cos(angle), forward, Math.sin(angle));
      return this.project(mix(centre, 1, direction, radius));
    };
    const path = new Path2D();
    for (let dash = 0; dash < RING_DASHES; dash++) {
      const from = pixelAt(dash);
      const to = pixelAt(dash + 0.5);
      if (!from || !to) continue;
      path.moveTo(from.x, from.y);
      path.lineTo(to.x, to.y);
    }
    Object.assign(this.context, { lineWidth: 1, strokeStyle: `${this.palette.accent}80` });
    this.context.stroke(path);
  }

  /**
   * Strokes a path over a halo, so that it shows on any background.
   * @param {Path2D} path
   * @param {string} color
   */
  #stroke(path, color) {
    const { context } = this;
    context.lineWidth = 4;
    context.strokeStyle = this.palette.halo;
    context.stroke(path);
    context.lineWidth = 1.5;
    context.strokeStyle = color;
    context.stroke(path);
  }
}
