// What is drawn over the shapes, on a 2D canvas: labels, the selection, matches and the cull ring.

import { Shape } from "../items.js";
import { legible } from "./palette.js";
import { mix } from "./vec.js";

/** @import { Items } from "../items.js" */
/** @import { Vec } from "../types.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Palette } from "./palette.js" */

const LINE_HEIGHT = 13;
const FONT = '11px ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace';
/** Labels reserve the screen in square tiles of this many pixels. */
const TILE = 6;
const RING_DASHES = 96;

export class Marks {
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
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineJoin = "round";
  }

  /**
   * Draws each entity's labels as a block, unless the block would cover an earlier block.
   * @param {Items} items
   * @param {number} stepScale multiplies the minimum distance between two rows
   * @param {number | undefined} favourite an entity whose labels go first
   * @param {(category: number) => string[]} rowNames returns the names of a category's overlay rows
   * @returns {number} how many labels in view were left out
   */
  labels(items, stepScale, favourite, rowNames) {
    const { context, camera } = this;
    /** @type {Map<number | undefined, {item: number, x: number, y: number}[]>} */
    const blocks = new Map([[favourite, []]]);
    for (let item = items.first(Shape.STRING); item < items.length; item++) {
      const at = this.project(items.position(item));
      if (!at || at.x < 0 || at.x > camera.width || at.y < 0 || at.y > camera.height) continue;
      const block = blocks.get(items.entity(item)) ?? [];
      blocks.set(items.entity(item), block);
      block.push({ item, x: at.x, y: at.y });
    }

    Object.assign(context, { font: FONT, textAlign: "center" });
    const taken = new Set();
    let hidden = 0;
    for (const block of blocks.values()) {
      const overlays = block.map(({ item }) => item).filter((item) => items.isOverlay(item));
      const names = overlays.length > 1 ? rowNames(items.category(overlays[0])) : [];
      // Stacked rows get their field's name. Rows and names only line up if the entity has every row.
      const hasAllRows = names.length === overlays.length;
      /** @param {number} item */
      const textOf = (item) => {
        const name = hasAllRows ? names[overlays.indexOf(item)] : undefined;
        return name ? items.text(item).replace(" ", () => ` ${name}=`) : items.text(item);
      };
      // Seen from far away, the rows are less than a line apart, so spread them upwards.
      block.sort((a, b) => b.y - a.y || b.item - a.item);
      let floor = Number.POSITIVE_INFINITY;
      const rows = block.map(({ item, x, y }) => {
        const baseline = Math.min(y - 7, floor);
        floor = baseline - LINE_HEIGHT * Math.max(stepScale, 1);
        return { item, x, y: baseline };
      });
      // Test each row's anchor first. Most labels in a crowd fail here, which saves decoding and measuring their text.
      if (rows.some(({ x, y }) => taken.has(tileAt(x, y)))) {
        hidden += rows.length;
        continue;
      }
      const tiles = rows.flatMap(({ item, x, y }) => tilesUnder(x, y, context.measureText(textOf(item)).width));
      if (tiles.some((tile) => taken.has(tile))) {
        hidden += rows.length;
        continue;
      }
      for (const tile of tiles) taken.add(tile);
      for (const { item, x, y } of rows) {
        // Draw an opaque plate behind the text. A line that shows between two numbers reads as a minus.
        const text = textOf(item);
        const width = context.measureText(text).width + 4;
        context.fillStyle = this.palette.plate;
        context.fillRect(x - width / 2, y - LINE_HEIGHT + 3, width, LINE_HEIGHT);
        context.fillStyle = legible(items.color(item), this.palette);
        context.fillText(text, x, y);
      }
    }
    return hidden;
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

/** @type {(x: number, y: number) => number} */
const tileAt = (x, y) => Math.floor(y / TILE) * 4096 + Math.floor(x / TILE);

/**
 * @param {number} x the middle of a line of text
 * @param {number} y its baseline
 * @param {number} width
 */
function tilesUnder(x, y, width) {
  const tiles = [];
  for (let dx = -width / 2; dx < width / 2 + TILE; dx += TILE) {
    for (const dy of [0, -5, -10]) tiles.push(tileAt(x + dx, y + dy));
  }
  return tiles;
}
