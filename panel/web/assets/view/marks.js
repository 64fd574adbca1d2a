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
/** The side of the squares by which labels reserve the screen. */
const TILE = 6;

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
   * Draws each entity's labels as a block, unless it would cover an earlier one.
   * @param {Items} items
   * @param {number} stepScale multiplies the least distance between two rows
   * @param {number | undefined} favourite an entity whose labels go first
   * @param {(category: number) => string[]} rowNames of a category's overlays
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
      /** Stacked rows say which field each is, if the entity has them all. @param {number} item */
      const textOf = (item) => {
        const name = names.length === overlays.length && names[overlays.indexOf(item)];
        return name ? items.text(item).replace(" ", () => ` ${name}=`) : items.text(item);
      };
      // From afar the rows' own step is less than a line, so they are spread, upwards.
      block.sort((a, b) => b.y - a.y || b.item - a.item);
      let floor = Number.POSITIVE_INFINITY;
      const rows = block.map(({ item, x, y }) => {
        const baseline = Math.min(y - 7, floor);
        floor = baseline - LINE_HEIGHT * Math.max(stepScale, 1);
        return { item, x, y: baseline };
      });
      // Most labels in a crowd fail this first test, which saves reading and measuring their text.
      const tiles = rows.some(({ x, y }) => taken.has(tileAt(x, y)))
        ? undefined
        : rows.flatMap(({ item, x, y }) => tilesUnder(x, y, context.measureText(textOf(item)).width));
      if (!tiles || tiles.some((tile) => taken.has(tile))) {
        hidden += rows.length;
        continue;
      }
      for (const tile of tiles) taken.add(tile);
      for (const { item, x, y } of rows) {
        // On a plate, since a line that shows between two numbers reads as a minus.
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
   * Draws a line through some places, fading towards the first.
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
    const path = new Path2D();
    for (let dash = 0; dash < 96; dash++) {
      const [from, to] = [dash, dash + 0.5].map((step) => {
        const angle = (step / 48) * Math.PI;
        return this.project(mix(centre, 1, mix(right, Math.cos(angle), forward, Math.sin(angle)), radius));
      });
      if (!from || !to) continue;
      path.moveTo(from.x, from.y);
      path.lineTo(to.x, to.y);
    }
    Object.assign(this.context, { lineWidth: 1, strokeStyle: `${this.palette.accent}80` });
    this.context.stroke(path);
  }

  /**
   * @param {Path2D} path
   * @param {string} color
   */
  #stroke(path, color) {
    Object.assign(this.context, { lineWidth: 4, strokeStyle: this.palette.halo }).stroke(path);
    Object.assign(this.context, { lineWidth: 1.5, strokeStyle: color }).stroke(path);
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
