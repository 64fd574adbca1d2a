// One plot over time, with a line for each world and figure.

import { el, setText, svg } from "../dom.js";
import { count, distinct, exact } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { Track } from "./plots.js" */
/** @typedef {{label: string, hue: number, faint: boolean, ticks: number[], values: (number | null)[]}} Line */

/** The size of the drawing, which is stretched to its box. */
const [WIDTH, HEIGHT] = [600, 100];
/** How many colours plots.css has. */
const HUES = 5;

export class Chart {
  #drawing = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" });
  #cursor = el("i", { className: "cursor" });
  #area = el("div", { className: "area" }, this.#drawing, this.#cursor);
  #readout = el("div", { className: "readout" });
  #fault = el("pre", { className: "error" });
  #range = el("div", { className: "range" });
  #span = el("div", { className: "span" });
  /** @type {Line[]} */
  #lines = [];
  #first = 0;
  #last = 0;
  /** @type {number | undefined} the tick under the pointer */
  #pointed;

  /**
   * @param {Page} page
   * @param {string} expression
   */
  constructor(page, expression) {
    this.page = page;
    const remove = el("button", { className: "quiet", ariaLabel: `Remove ${expression}` }, "✕");
    remove.onclick = () =>
      page.settings.set(
        "series",
        page.settings.list("series").filter((one) => one !== expression),
      );
    const title = el("figcaption", {}, el("code", { title: expression }, expression), remove);
    this.element = el("figure", {}, title, this.#readout, this.#fault, this.#range, this.#area, this.#span);

    this.#area.onpointermove = (event) => this.#point(this.#tickAt(event));
    this.#area.onpointerleave = () => this.#point(undefined);
    this.#area.onclick = (event) => {
      const ticks = this.#lines[0]?.ticks ?? [];
      if (page.recording && ticks.length) page.emit("seek", String(ticks[indexAt(ticks, this.#tickAt(event))]));
    };
  }

  /** @param {Track[]} tracks one for each world */
  show(tracks) {
    this.#lines = tracks.flatMap(({ world, ticks, lines }, hue) =>
      lines.map(({ name, values }, i) => {
        const figure = lines.length > 1 ? (/^\w+/.exec(name)?.[0] ?? name) : "";
        const label = [tracks.length > 1 && i === 0 ? world : "", figure].filter(Boolean).join(" ");
        return { label, hue: hue % HUES, faint: figure === "min" || figure === "max", ticks, values };
      }),
    );
    const faults = tracks.filter(({ fault }) => fault);
    setText(
      this.#fault,
      faults.map(({ world, fault }) => (tracks.length > 1 ? `${world}: ${fault}` : fault)).join("\n"),
    );

    let [lo, hi] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (const { values } of this.#lines) {
      for (const value of values) if (value !== null) [lo, hi] = [Math.min(lo, value), Math.max(hi, value)];
    }
    this.#first = Math.min(...this.#lines.map(({ ticks }) => ticks[0]));
    this.#last = Math.max(...this.#lines.map(({ ticks }) => ticks[ticks.length - 1]));
    /** @param {string[]} texts */
    const labels = (texts) => texts.map((text) => el("span", {}, text));
    this.#range.replaceChildren(...labels(lo > hi ? [] : distinct(lo < hi ? [hi, lo] : [lo])));
    this.#span.replaceChildren(...labels(this.#lines.length ? [this.#first, this.#last].map(count) : []));
    this.#drawing.replaceChildren(
      ...this.#lines.map((line) =>
        svg("path", { d: this.#path(line, lo, hi), class: `hue-${line.hue}${line.faint ? " bound" : ""}` }),
      ),
    );
    this.#point(this.#pointed);
  }

  /**
   * Keeps the least and the greatest value of each column, so that a spike of one tick shows.
   * @param {Line} line
   * @param {number} lo
   * @param {number} hi
   */
  #path({ ticks, values }, lo, hi) {
    /** @param {number} value */
    const y = (value) => (hi > lo ? (HEIGHT * (hi / 2 - value / 2)) / (hi / 2 - lo / 2) : HEIGHT / 2).toFixed(1);
    let [path, pen] = ["", "M"];
    for (let i = 0; i < ticks.length; ) {
      const x = Math.round(this.#share(ticks[i]) * WIDTH);
      const column = [];
      for (; i < ticks.length && Math.round(this.#share(ticks[i]) * WIDTH) === x; i++) column.push(values[i]);
      const known = column.filter((value) => value !== null);
      if (known.length) {
        const turns = [Math.min(...known), Math.max(...known), known[known.length - 1]];
        path += `${pen}${x},${y(known[0])}${turns.map((value) => `V${y(value)}`).join("")}`;
      }
      pen = column.at(-1) === null ? "M" : "L";
    }
    return path;
  }

  /** @param {number} tick */
  #share(tick) {
    return (tick - this.#first) / (this.#last - this.#first || 1);
  }

  /** @param {MouseEvent} event */
  #tickAt({ clientX }) {
    const { left, width } = this.#area.getBoundingClientRect();
    return Math.round(this.#first + ((clientX - left) / width) * (this.#last - this.#first));
  }

  /**
   * Gives the values under the pointer, or else at the tick on show.
   * @param {number | undefined} pointed
   */
  #point(pointed) {
    this.#pointed = pointed;
    const past = this.page.api.past;
    const tick = pointed ?? (past ? Number(past.tick) : this.#last);
    this.#cursor.hidden = (pointed === undefined && !past) || !(this.#first <= tick && tick <= this.#last);
    this.#cursor.style.left = `${this.#share(tick) * 100}%`;
    this.#readout.replaceChildren(
      ...this.#lines.map(({ label, hue, ticks, values }) => {
        const ended = tick > ticks[ticks.length - 1] && (past || pointed !== undefined);
        const value = tick < ticks[0] || ended ? null : values[indexAt(ticks, tick)];
        return el("span", { className: `hue-${hue}` }, `${label} `, el("b", {}, value === null ? "—" : exact(value)));
      }),
      this.#lines.length ? el("span", { className: "faint" }, `at tick ${count(tick)}`) : "",
    );
  }
}

/**
 * Returns where the last tick up to one is, or 0.
 * @param {number[]} ticks
 * @param {number} tick
 */
function indexAt(ticks, tick) {
  return Math.max(
    ticks.findLastIndex((one) => one <= tick),
    0,
  );
}
