// Heat maps of the grids in resources.

import { messageOf } from "../api.js";
import { byId, el, Rows, setOptions, setText } from "../dom.js";
import { count, distinctLabels, exact } from "../format.js";
import { Question } from "../question.js";
import { resourceOf } from "../recording.js";
import { stampOfMoment } from "../ui/stamp.js";
import { clamp } from "../view/vec.js";

/** @import { Page } from "../page.js" */

/**
 * As from debugcore.Debugger.Grid.
 * @typedef {object} Grid
 * @property {number} rows
 * @property {number} columns
 * @property {boolean} flat
 * @property {string} field
 * @property {string[]} fields
 * @property {boolean} links
 * @property {number} block
 * @property {(number | string | null)[]} values a string is NaN or infinite
 */
/** @typedef {[row: number, column: number]} Cell */

/** Stands between a grid's path and the field of its cells, in the address. */
const FIELD_MARK = "[*].";
/** The ramp's brightness rises steadily, and it has no red, which stands for a NaN, an infinity or a dead link. */
const RAMP = [
  [68, 40, 122],
  [49, 104, 142],
  [33, 165, 133],
  [122, 209, 81],
  [253, 231, 37],
];
const LIVE_LINK = RAMP[2];
const BAD = [255, 64, 64];
const EVERY_MS = 500;

/**
 * @param {Page} page
 * @param {string} path
 */
export function addHeatMap({ settings }, path) {
  settings.set("heat", [...new Set([...settings.list("heat"), path])]);
  settings.set("plots", true);
}

/** @param {Page} page */
export function mountHeatMaps(page) {
  const maps = new Rows(byId("heat-maps"), String, (/** @type {string} */ key) => new HeatMap(page, key));
  page.watch(
    () => maps.show(page.settings.list("heat")),
    () => [page.settings.list("heat").join("\n")],
  );
}

class HeatMap {
  #canvas = el("canvas");
  #mark = el("i", { className: "cell", hidden: true });
  #box = el("div", { className: "cells", tabIndex: 0, role: "application" }, this.#canvas, this.#mark);
  #fields = el("select", { ariaLabel: "Field of the cells", hidden: true });
  #readout = el("div", { className: "readout" });
  #key = el("div", { className: "key" });
  #stamp = el("div", { className: "faint" });
  #fault = el("pre", { className: "error" });
  /** @type {Cell | undefined} the cell under the pointer, or that the arrow keys have reached */
  #pointed;

  /**
   * @param {Page} page
   * @param {string} key the path, and perhaps a field
   */
  constructor(page, key) {
    const { settings } = page;
    const [path, field = ""] = key.split(FIELD_MARK);
    this.page = page;
    this.path = path;
    /** @type {Question<{grid: Grid}>} */
    this.question = new Question(page, {
      reads: "moment",
      load: "grid",
      everyMs: EVERY_MS,
      wanted: () => settings.flag("plots"),
      params: () => ({ path, field }),
    });

    /** @param {string[]} replacement */
    const replace = (...replacement) => {
      const keys = settings.list("heat").flatMap((other) => (other === key ? replacement : [other]));
      settings.set("heat", keys);
    };
    const remove = el("button", { className: "quiet", ariaLabel: `Remove ${path}`, onclick: () => replace() }, "✕");
    this.#fields.onchange = () => replace(path + FIELD_MARK + this.#fields.value);
    const title = el("figcaption", {}, el("code", { title: path }, path), this.#fields, remove);
    const frame = el("div", { className: "frame" }, this.#box);
    this.element = el("figure", {}, title, this.#fault, frame, this.#readout, this.#key, this.#stamp);
    this.#box.ariaLabel = `Heat map of ${path}. Arrows choose a cell, and Enter lists its changes.`;
    this.#box.title = "The first index runs down. With a recording, click a cell to list its changes.";
    this.#listen();

    const unwatchers = [
      page.watch(
        () => this.#paint(),
        () => [this.question.answer],
      ),
      page.watch(() => this.#describe()),
    ];
    this.dispose = () => {
      this.question.dispose();
      for (const unwatch of unwatchers) unwatch();
    };
  }

  get #grid() {
    return this.question.answer?.grid;
  }

  #listen() {
    const box = this.#box;
    /** @param {Cell | undefined} cell */
    const point = (cell) => {
      const { rows = 1, columns = 1 } = this.#grid ?? {};
      this.#pointed = cell && [clamp(Math.floor(cell[0]), 0, rows - 1), clamp(Math.floor(cell[1]), 0, columns - 1)];
      this.#describe();
    };
    const showChanges = () => {
      const resource = resourceOf(this.page.recording, this.path);
      if (this.#pointed && resource) this.page.nav.showChanges(resource, this.#pathOf(this.#pointed));
    };
    box.onpointermove = ({ clientX, clientY }) => {
      const { left, top, width, height } = box.getBoundingClientRect();
      const { rows = 0, columns = 0 } = this.#grid ?? {};
      point([((clientY - top) / height) * rows, ((clientX - left) / width) * columns]);
    };
    box.onpointerleave = () => point(undefined);
    box.onblur = () => point(undefined);
    box.onclick = showChanges;
    box.onkeydown = (event) => {
      if (event.key === "Enter") showChanges();
      const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
      if (!move) return;
      event.preventDefault();
      const [row, column] = this.#pointed ?? this.#chosen() ?? [0, 0];
      const block = this.#grid?.block ?? 1;
      point([row + move[0] * block, column + move[1] * block]);
    };
  }

  /** @param {Cell} cell */
  #pathOf([row, column]) {
    const { flat, columns = 0, field } = this.#grid ?? {};
    const index = flat ? `[${row * columns + column}]` : `[${row}][${column}]`;
    return this.path + index + (field ? `.${field}` : "");
  }

  /**
   * Returns the cell that is the chosen field, if it is one of these.
   * @returns {Cell | undefined}
   */
  #chosen() {
    const field = this.page.settings.get("changes_in");
    const indices = field.startsWith(this.path) && /^\[(\d+)\](?:\[(\d+)\])?/.exec(field.slice(this.path.length));
    const grid = this.#grid;
    if (!indices || !grid) return undefined;
    const [first, second] = indices.slice(1).map(Number);
    if (grid.flat) return [Math.floor(first / grid.columns), first % grid.columns];
    return Number.isNaN(second) ? undefined : [first, second];
  }

  #paint() {
    const grid = this.#grid;
    this.#box.hidden = !grid?.values.length;
    this.#key.replaceChildren();
    if (!grid?.values.length) return;
    /** @type {[string, string][]} */
    const fields = grid.fields.map((name) => [name, name]);
    setOptions(this.#fields, fields, grid.field);
    this.#fields.hidden = !fields.length;

    const numbers = grid.values.filter((value) => typeof value === "number");
    const lo = numbers.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
    const hi = numbers.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
    const width = Math.ceil(grid.columns / grid.block);
    const image = new ImageData(width, grid.values.length / width);
    for (const [i, value] of grid.values.entries()) {
      if (value === null) continue;
      let color = BAD;
      if (grid.links && value === 1) {
        color = LIVE_LINK;
      } else if (!grid.links && typeof value === "number") {
        // The values are halved because their difference may overflow.
        color = rampColor((value / 2 - lo / 2) / (hi / 2 - lo / 2) || 0);
      }
      image.data.set([...color, 255], i * 4);
    }
    Object.assign(this.#canvas, { width, height: image.height });
    this.#canvas.getContext("2d")?.putImageData(image, 0, 0);
    this.#box.style.setProperty("--aspect", String(clamp(width / image.height, 1 / 8, 8)));

    /** @param {number[][]} colors */
    const swatch = (colors) => {
      const element = el("i", { className: colors.length > 1 ? "ramp" : "" });
      const stops = [...colors, ...colors.slice(-1)].slice(0, Math.max(colors.length, 2));
      element.style.background = `linear-gradient(90deg, ${stops.map((color) => `rgb(${color.join(" ")})`).join()})`;
      return element;
    };
    const hasBad = grid.values.some((value) => typeof value === "string" || (grid.links && value === -1));
    const [low, high] = distinctLabels([lo, hi]);
    if (grid.links) this.#key.append(swatch([LIVE_LINK]), "a link");
    else if (numbers.length) this.#key.append(low, swatch(RAMP), high);
    if (hasBad) this.#key.append(swatch([BAD]), grid.links ? "dead" : "not finite");
  }

  #describe() {
    const { moment, error } = this.question;
    const grid = this.#grid;
    const stamp = moment && stampOfMoment(this.page, moment);
    setText(this.#fault, error ? messageOf(error) : "");
    setText(this.#stamp, stamp?.text ?? "");
    this.element.ariaBusy = String(stamp?.other ?? false);

    const cell = this.#pointed ?? this.#chosen();
    this.#mark.hidden = !cell;
    if (!grid) return setText(this.#readout, "");
    const { rows, columns, block, values, links } = grid;
    if (!cell) {
      const blocks = block > 1 ? `; each dot is the oddest of ${block} × ${block}` : "";
      return setText(this.#readout, `${count(rows)} rows of ${count(columns)}${blocks}`);
    }
    const [row, column] = cell;
    Object.assign(this.#mark.style, {
      left: `${(100 * (column + 0.5)) / columns}%`,
      top: `${(100 * (row + 0.5)) / rows}%`,
      width: `${100 / columns}%`,
      height: `${100 / rows}%`,
    });
    const value = values[Math.floor(row / block) * Math.ceil(columns / block) + Math.floor(column / block)] ?? "none";
    let text = typeof value === "number" ? exact(value) : value;
    if (links && typeof value === "number") text = value > 0 ? "a link" : "a dead link";
    setText(this.#readout, `${block > 1 ? "near " : ""}${this.#pathOf(cell).slice(this.path.length)} = ${text}`);
  }
}

/** @param {number} fraction from 0 to 1 */
function rampColor(fraction) {
  const position = fraction * (RAMP.length - 1);
  const i = Math.min(Math.floor(position), RAMP.length - 2);
  return RAMP[i].map((from, channel) => from + (RAMP[i + 1][channel] - from) * (position - i));
}
