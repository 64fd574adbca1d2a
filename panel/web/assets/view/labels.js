// The labels over the entities. A label is drawn whole and uncovered, or not at all, since a part of a number reads
// as another number.

import { Shape } from "../items.js";
import { legible } from "./palette.js";

/** @import { Items } from "../items.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Palette } from "./palette.js" */
/** @typedef {{item: number, x: number, y: number}} Row y is the baseline */

const LINE_HEIGHT = 13;
/** How far a row's plate reaches below its baseline. */
const DESCENT = 3;
const FONT = '11px ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace';
/** Labels reserve the screen in square tiles of this many pixels. */
const TILE = 6;
/** A float in a label gets this many digits, or two decimals if that is more. The inspector has them all. */
const DIGITS = 6;

export class Labels {
  /** @type {Set<number>} */
  #taken = new Set();

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   * @param {Palette} palette
   * @param {DOMRect[]} covered the parts of the view that something else covers
   * @param {DOMRect | undefined} reticle the mark around the selected entity
   */
  constructor(context, camera, palette, covered, reticle) {
    this.context = context;
    this.camera = camera;
    this.palette = palette;
    this.covered = covered;
    this.reticle = reticle;
  }

  /**
   * Draws each entity's labels as a block, unless the block would cover an earlier block.
   * @param {Items} items
   * @param {number} stepScale multiplies the minimum distance between two rows
   * @param {number | undefined} selected an entity whose labels go first, and above its reticle
   * @param {string[]} names what to print on the labels of each overlay
   * @returns {number} how many labels in view were left out
   */
  draw(items, stepScale, selected, names) {
    const { context, camera } = this;
    const project = camera.projector();
    /** @type {Map<number | undefined, Row[]>} */
    const blocks = new Map([[selected, []]]);
    for (let item = items.first(Shape.STRING); item < items.length; item++) {
      const at = project(items.position(item));
      if (!at || at.x < 0 || at.x > camera.width || at.y < 0 || at.y > camera.height) continue;
      const block = blocks.get(items.entity(item)) ?? [];
      blocks.set(items.entity(item), block);
      block.push({ item, x: at.x, y: at.y });
    }

    Object.assign(context, { font: FONT, textAlign: "center" });
    let hidden = 0;
    for (const [entity, block] of blocks) {
      const lowest = entity === selected && this.reticle ? this.reticle.top - DESCENT - 1 : Number.POSITIVE_INFINITY;
      const rows = stack(block, lowest, LINE_HEIGHT * Math.max(stepScale, 1));
      if (!this.#drawBlock(items, rows, names)) hidden += rows.length;
    }
    return hidden;
  }

  /**
   * Draws some rows, if there is room for all of them.
   * @param {Items} items
   * @param {Row[]} rows
   * @param {string[]} names
   */
  #drawBlock(items, rows, names) {
    const { context } = this;
    // Test each row's anchor first. Most labels in a crowd fail here, which saves decoding and measuring their text.
    if (rows.some(({ x, y }) => this.#taken.has(tileAt(x, y)))) return false;
    const labels = rows.map((row) => {
      const text = textOf(items, row.item, names);
      const width = context.measureText(text).width + 4;
      return { ...row, text, box: new DOMRect(row.x - width / 2, row.y + DESCENT - LINE_HEIGHT, width, LINE_HEIGHT) };
    });
    const tiles = labels.flatMap(({ x, y, box }) => tilesUnder(x, y, box.width));
    if (!labels.every(({ box }) => this.#isClear(box)) || tiles.some((tile) => this.#taken.has(tile))) return false;

    for (const tile of tiles) this.#taken.add(tile);
    for (const { item, x, y, text, box } of labels) {
      // Draw an opaque plate behind the text. A line that shows between two numbers reads as a minus.
      context.fillStyle = this.palette.plate;
      context.fillRect(box.x, box.y, box.width, box.height);
      context.fillStyle = legible(items.color(item), this.palette);
      context.fillText(text, x, y);
    }
    return true;
  }

  /** @param {DOMRect} box */
  #isClear({ left, right, top, bottom }) {
    const { width, height } = this.camera;
    /** @param {DOMRect | undefined} other */
    const overlaps = (other) =>
      other && left < other.right && other.left < right && top < other.bottom && other.top < bottom;
    const isInside = left >= 0 && top >= 0 && right <= width && bottom <= height;
    return isInside && !overlaps(this.reticle) && !this.covered.some(overlaps);
  }
}

/**
 * Seen from far away, an entity's rows are less than a line apart, so this spreads them upwards.
 * @param {Row[]} block
 * @param {number} lowest the lowest that a baseline may be
 * @param {number} step
 */
function stack(block, lowest, step) {
  let floor = lowest;
  return block
    .toSorted((a, b) => b.y - a.y || b.item - a.item)
    .map(({ item, x, y }) => {
      const baseline = Math.min(y - 7, floor);
      floor = baseline - step;
      return { item, x, y: baseline };
    });
}

/**
 * Returns a label's text. An overlay's is its entity's UID, and then a value, which may get its field's name.
 * @param {Items} items
 * @param {number} item
 * @param {string[]} names
 */
function textOf(items, item, names) {
  const text = items.text(item);
  const [uid, value] = text.split(/ (.*)/s);
  if (!items.isOverlay(item) || value === undefined) return text;
  const name = names[items.overlay(item)];
  const isNumbers = /^[-+\d.e(), ]+$/.test(value);
  const shown = isNumbers ? value.replace(/(?<![\d.])\d+\.\d{3,}(?![\d.])/g, shorten) : value;
  return `${uid} ${name ? `${name}=` : ""}${shown}`;
}

/** @param {string} digits */
function shorten(digits) {
  const number = Number(digits);
  return String(Number(number >= 10 ** (DIGITS - 2) ? number.toFixed(2) : number.toPrecision(DIGITS)));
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
