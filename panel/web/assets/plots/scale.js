// Places a plot's values in its drawing, and turns a line into an SVG path.

import { distinctLabels } from "../format.js";

/** @import { Line } from "./track.js" */

/** The size of the drawing, which is stretched to its box. */
export const WIDTH = 1000;
export const HEIGHT = 100;
/** With more names than this in sight, only the first and the last are written beside the plot. */
const MAX_LABELLED_NAMES = 4;
/** With no more ticks than this in sight, each gets a dot. */
const MAX_DOTTED_TICKS = 40;

/**
 * Returns the index of the last tick that is not after one, or -1.
 * @param {number[]} ticks
 * @param {number} tick
 */
export function indexAt(ticks, tick) {
  let lo = 0;
  let hi = ticks.length;
  while (lo < hi) {
    const middle = (lo + hi) >> 1;
    if (ticks[middle] <= tick) lo = middle + 1;
    else hi = middle;
  }
  return lo - 1;
}

/** Fits the values that are in sight. */
export class Scale {
  #lo = Number.POSITIVE_INFINITY;
  #hi = Number.NEGATIVE_INFINITY;
  /** @type {Map<string, number>} the level of each name */
  #levels = new Map();

  /**
   * @param {Line[]} lines
   * @param {[number, number]} range the first and the last tick in sight
   */
  constructor(lines, [from, to]) {
    this.from = from;
    this.to = to;
    if (lines.some(({ isNames, texts }) => isNames && texts.includes("true"))) this.#levels.set("false", 0);
    for (const line of lines) {
      const [start, end] = this.#inSight(line);
      for (let i = start; i < end; i++) this.#include(line, line.texts[i]);
    }
    if (this.#levels.size) this.#lo = 0;
  }

  /** Returns the labels of the vertical axis, from the top. */
  labels() {
    const names = [...this.#levels.keys()].reverse();
    if (names.length) return names.length > MAX_LABELLED_NAMES ? [names[0], names[names.length - 1]] : names;
    if (this.#lo > this.#hi) return [];
    return distinctLabels(this.#lo < this.#hi ? [this.#hi, this.#lo] : [this.#lo]);
  }

  /**
   * Returns how far along the plot a tick is, from 0 to 1.
   * @param {number} tick
   */
  fraction(tick) {
    return (tick - this.from) / (this.to - this.from || 1);
  }

  /**
   * Returns how far down a value is, or NaN if it has no place.
   * @param {Line} line
   * @param {string} text
   */
  y(line, text) {
    const value = this.#valueOf(line, text);
    if (!Number.isFinite(value)) return Number.NaN;
    // The values are halved because their difference may overflow.
    const range = this.#hi / 2 - this.#lo / 2;
    return range > 0 ? HEIGHT * ((this.#hi / 2 - value / 2) / range) : HEIGHT / 2;
  }

  /**
   * Returns the SVG path of a line. Where several ticks share an x, the path visits their minimum and
   * maximum, so that a spike of one tick stays visible.
   * @param {Line} line
   * @param {Set<number>} afterGaps the ticks that do not continue the one before
   */
  path(line, afterGaps) {
    const [start, end] = this.#inSight(line);
    let path = "";
    let isJoined = false;
    let i = start;
    while (i < end) {
      const x = this.#x(line.ticks[i]);
      isJoined &&= !afterGaps.has(line.ticks[i]);
      const column = [];
      while (i < end && this.#x(line.ticks[i]) === x) {
        column.push(this.y(line, line.texts[i]));
        i++;
      }
      const known = column.filter(Number.isFinite);
      if (known.length) {
        const stops = [known[0], Math.min(...known), Math.max(...known), known[known.length - 1]];
        const [first, ...rest] = stops.map((y) => y.toFixed(1));
        if (!isJoined) path += `M${x},${first}`;
        else path += line.isNames ? `H${x}V${first}` : `L${x},${first}`;
        path += rest.map((y) => `V${y}`).join("");
      }
      isJoined = Number.isFinite(column.at(-1));
    }
    return path;
  }

  /**
   * Returns an SVG path with a dot for each tick of a line, if there are few.
   * @param {Line} line
   */
  dots(line) {
    if (this.to - this.from > MAX_DOTTED_TICKS) return "";
    const [start, end] = this.#inSight(line);
    return line.ticks
      .slice(start, end)
      .map((tick, i) => this.dot(line, tick, line.texts[start + i]))
      .join("");
  }

  /**
   * @param {Line} line
   * @param {number} tick
   * @param {string} text
   */
  dot(line, tick, text) {
    const y = this.y(line, text);
    return Number.isFinite(y) ? `M${this.#x(tick)},${y.toFixed(1)}h0` : "";
  }

  /**
   * Returns an SVG path with an upright stroke wherever a line is NaN or infinite.
   * @param {Line[]} lines
   */
  nonFiniteMarks(lines) {
    const marked = new Set();
    for (const line of lines.filter(({ isNames }) => !isNames)) {
      const [start, end] = this.#inSight(line);
      for (let i = start; i < end; i++) {
        if (line.texts[i] && !Number.isFinite(Number(line.texts[i]))) marked.add(this.#x(line.ticks[i]));
      }
    }
    return [...marked].map((x) => `M${x},0V${HEIGHT}`).join("");
  }

  /** @param {number} tick */
  #x(tick) {
    return Math.round(this.fraction(tick) * WIDTH);
  }

  /** @param {Line} line */
  #inSight({ ticks }) {
    return [indexAt(ticks, Math.ceil(this.from) - 1) + 1, indexAt(ticks, Math.ceil(this.to)) + 1];
  }

  /**
   * @param {Line} line
   * @param {string} text
   */
  #valueOf({ isNames }, text) {
    if (!text) return Number.NaN;
    return isNames ? (this.#levels.get(text) ?? Number.NaN) : Number(text);
  }

  /**
   * @param {Line} line
   * @param {string} text
   */
  #include(line, text) {
    if (line.isNames && text && !this.#levels.has(text)) this.#levels.set(text, this.#levels.size);
    const value = this.#valueOf(line, text);
    if (!Number.isFinite(value)) return;
    this.#lo = Math.min(this.#lo, value);
    this.#hi = Math.max(this.#hi, value);
  }
}
