// One plot over time, with a line for each world and figure.

import { el, setText, svg } from "../dom.js";
import { count, distinctLabels, exact } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { Point, Track } from "./plots.js" */
/** @typedef {{label: string, hue: number, faint: boolean, ticks: number[], values: Point[]}} Line */

/** The size of the drawing, which is stretched to its box. */
const WIDTH = 600;
const HEIGHT = 100;
/** How many colours plots.css has. */
const HUES = 5;

export class Chart {
  #drawing = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" });
  #cursor = el("i", { className: "cursor" });
  #area = el("div", { className: "area" }, this.#drawing, this.#cursor);
  #readout = el("div", { className: "readout" });
  #fault = el("pre", { className: "error" });
  #leftOut = el("p", { className: "note faint" });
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
    remove.onclick = () => {
      const others = page.settings.list("series").filter((other) => other !== expression);
      page.settings.set("series", others);
    };
    const title = el("figcaption", {}, el("code", { title: expression }, expression), remove);
    const notes = el("div", { className: "notes" }, this.#fault, this.#leftOut);
    this.element = el("figure", {}, title, this.#readout, notes, this.#range, this.#area, this.#span);

    this.#area.onpointermove = (event) => this.#showCursor(this.#tickAt(event));
    this.#area.onpointerleave = () => this.#showCursor(undefined);
    this.#area.onclick = (event) => {
      const ticks = this.#lines[0]?.ticks ?? [];
      if (!page.recording || !ticks.length) return;
      const index = indexAt(ticks, this.#tickAt(event));
      page.emit("seek", { tick: String(ticks[index]) });
    };
  }

  /** @param {Track[]} tracks one for each world */
  show(tracks) {
    this.#lines = tracks.flatMap(({ world, ticks, lines }, hue) =>
      lines.map(({ name, values }, i) => {
        const figure = lines.length > 1 ? (/^\w+/.exec(name)?.[0] ?? name) : "";
        const worldName = tracks.length > 1 && i === 0 ? world : "";
        const label = [worldName, figure].filter(Boolean).join(" ");
        const faint = figure === "min" || figure === "max";
        return { label, hue: hue % HUES, faint, ticks, values };
      }),
    );
    const failed = tracks.filter(({ fault }) => fault);
    const messages = failed.map(({ world, fault }) => (tracks.length > 1 ? `${world}: ${fault}` : fault));
    setText(this.#fault, messages.join("\n"));
    const omissions = new Set(tracks.map(({ leftOut }) => leftOut).filter(Boolean));
    setText(this.#leftOut, [...omissions].join("\n"));

    let lo = Number.POSITIVE_INFINITY;
    let hi = Number.NEGATIVE_INFINITY;
    for (const { values } of this.#lines) {
      for (const value of values) {
        if (typeof value !== "number") continue;
        lo = Math.min(lo, value);
        hi = Math.max(hi, value);
      }
    }
    this.#first = Math.min(...this.#lines.map(({ ticks }) => ticks[0]));
    this.#last = Math.max(...this.#lines.map(({ ticks }) => ticks[ticks.length - 1]));
    /** @param {string[]} texts */
    const labels = (texts) => texts.map((text) => el("span", {}, text));
    const hasValues = lo <= hi;
    const extremes = lo < hi ? [hi, lo] : [lo];
    this.#range.replaceChildren(...labels(hasValues ? distinctLabels(extremes) : []));
    const tickLabels = this.#lines.length ? [count(this.#first), count(this.#last)] : [];
    this.#span.replaceChildren(...labels(tickLabels));
    const paths = this.#lines.map((line) => {
      const className = `hue-${line.hue}${line.faint ? " bound" : ""}`;
      return svg("path", { d: this.#path(line, lo, hi), class: className });
    });
    this.#drawing.replaceChildren(...paths, svg("path", { d: this.#nonFiniteMarks(), class: "non-finite" }));
    this.#showCursor(this.#pointed);
  }

  /**
   * Returns the SVG path of a line. Where several ticks share an x, the path visits their minimum and
   * maximum, so that a spike of one tick stays visible.
   * @param {Line} line
   * @param {number} lo
   * @param {number} hi
   */
  #path({ ticks, values }, lo, hi) {
    /** @param {number} tick */
    const xOf = (tick) => Math.round(this.#fraction(tick) * WIDTH);
    /** @param {number} value */
    const yOf = (value) => {
      const y = hi > lo ? (HEIGHT * (hi / 2 - value / 2)) / (hi / 2 - lo / 2) : HEIGHT / 2;
      return y.toFixed(1);
    };
    let path = "";
    let command = "M";
    let i = 0;
    while (i < ticks.length) {
      const x = xOf(ticks[i]);
      const column = [];
      while (i < ticks.length && xOf(ticks[i]) === x) {
        column.push(values[i]);
        i++;
      }
      const known = column.filter((value) => typeof value === "number");
      if (known.length) {
        path += `${command}${x},${yOf(known[0])}`;
        const stops = [Math.min(...known), Math.max(...known), known[known.length - 1]];
        for (const value of stops) path += `V${yOf(value)}`;
      }
      command = typeof column.at(-1) === "number" ? "L" : "M"; // any other value breaks the line
    }
    return path;
  }

  /** Returns an SVG path with an upright stroke wherever a line is NaN or infinite. */
  #nonFiniteMarks() {
    const marked = new Set();
    for (const { ticks, values } of this.#lines) {
      for (const [i, value] of values.entries()) {
        if (typeof value === "string") marked.add(Math.round(this.#fraction(ticks[i]) * WIDTH));
      }
    }
    return [...marked].map((x) => `M${x},0V${HEIGHT}`).join("");
  }

  /**
   * Returns how far along the plot a tick is, from 0 to 1.
   * @param {number} tick
   */
  #fraction(tick) {
    return (tick - this.#first) / (this.#last - this.#first || 1);
  }

  /** @param {MouseEvent} event */
  #tickAt({ clientX }) {
    const { left, width } = this.#area.getBoundingClientRect();
    const fraction = (clientX - left) / width;
    return Math.round(this.#first + fraction * (this.#last - this.#first));
  }

  /**
   * Shows the cursor and the values at the tick under the pointer, or else at the displayed tick.
   * @param {number | undefined} pointed
   */
  #showCursor(pointed) {
    this.#pointed = pointed;
    const past = this.page.api.past;
    const tick = pointed ?? (past ? Number(past.tick) : this.#last);
    const hasCursor = pointed !== undefined || past !== undefined;
    const inRange = this.#first <= tick && tick <= this.#last;
    this.#cursor.hidden = !hasCursor || !inRange;
    this.#cursor.style.left = `${this.#fraction(tick) * 100}%`;
    this.#readout.replaceChildren(
      ...this.#lines.map(({ label, hue, ticks, values }) => {
        const ended = hasCursor && tick > ticks[ticks.length - 1];
        const value = tick < ticks[0] || ended ? null : values[indexAt(ticks, tick)];
        const text = typeof value === "number" ? exact(value) : (value ?? "—");
        return el("span", { className: `hue-${hue}` }, `${label} `, el("b", {}, text));
      }),
      this.#lines.length ? el("span", { className: "faint" }, `at tick ${count(tick)}`) : "",
    );
  }
}

/**
 * Returns the index of the last entry that is not after tick, or 0 if there is none.
 * @param {number[]} ticks
 * @param {number} tick
 */
function indexAt(ticks, tick) {
  const index = ticks.findLastIndex((other) => other <= tick);
  return Math.max(index, 0);
}
