// One plot over time, with a line for each world and figure.

import { messageOf } from "../api.js";
import { el, setText, svg } from "../dom.js";
import { count, exact, shortener } from "../format.js";
import { describeMoment } from "../names.js";
import { clamp } from "../view/vec.js";
import { HEIGHT, indexAt, Scale, WIDTH } from "./scale.js";
import { setZoom } from "./zoom.js";

/** @import { Page } from "../page.js" */
/** @import { Line, Track, Values } from "./track.js" */
/** @typedef {Line & {title: string, className: string, isOwn: boolean}} Drawn isOwn marks the world on show */

/** How many colours plots.css has. */
const HUES = 8;
/** How far the pointer must be dragged to choose ticks to zoom to. */
const DRAG_PIXELS = 5;
/** The readout lists at most this many lines. */
const MAX_READOUT = 12;

export class Chart {
  #drawing = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" });
  #cursor = el("i", { className: "cursor" });
  #chosen = el("i", { className: "chosen", hidden: true });
  #area = el(
    "div",
    { className: "area", title: "Click to go there, or drag to zoom" },
    this.#drawing,
    this.#chosen,
    this.#cursor,
  );
  #readout = el("div", { className: "readout" });
  #fault = el("pre", { className: "error" });
  #leftOut = el("p", { className: "note faint" });
  #range = el("div", { className: "range" });
  #span = el("div", { className: "span" });
  /** @type {Drawn[]} */
  #lines = [];
  /** @type {Line[] | undefined} the values at the moment on show, if that is between two ticks' ends */
  #between;
  #betweenHasCome = false;
  #scale = new Scale([], [0, 0]);
  /** @type {number | undefined} the tick under the pointer */
  #pointed;

  /**
   * @param {Page} page
   * @param {string} expression
   */
  constructor(page, expression) {
    this.page = page;
    this.expression = expression;
    const remove = el("button", { className: "quiet", ariaLabel: `Remove ${expression}` }, "✕");
    remove.onclick = () => {
      for (const key of ["series", "lead"]) {
        const others = page.settings.list(key).filter((other) => other !== expression);
        page.settings.set(key, others);
      }
    };
    const title = el("figcaption", {}, el("code", { title: expression }, expression), this.#readout, remove);
    const notes = el("div", { className: "notes" }, this.#fault, this.#leftOut);
    this.element = el("figure", {}, title, notes, this.#range, this.#area, this.#span);
    this.element.dataset.expression = expression;
    this.#listenToPointer();
  }

  /**
   * @param {Track[]} tracks one for each world, starting with the one on show
   * @param {[number, number]} range the ticks to show
   * @param {Values | undefined} between the values at the moment on show, if no line has that
   */
  show(tracks, range, between) {
    const { page } = this;
    const shorten = shortener(page.worlds);
    this.#lines = tracks.flatMap((track, i) => drawnLines(track, i, tracks.length > 1 ? shorten(track.world) : ""));
    this.#betweenHasCome = Boolean(between?.ticks.length);
    this.#between = between?.lines(this.#lines[0]?.isNames);

    const faults = tracks.flatMap(({ world, error }) => {
      return error ? [(tracks.length > 1 ? `${shorten(world)}: ` : "") + messageOf(error)] : [];
    });
    setText(this.#fault, faults.join("\n"));
    const gaps = page.runInfo?.gaps ?? [];
    const notes = new Set(tracks.map(({ values }) => values.leftOut).filter(Boolean));
    if (tracks.some(({ complete, error }) => !complete && !error)) notes.add("reading…");
    else if (!this.#lines.length && !faults.length) notes.add("It has no value in these ticks.");
    else if (!notes.size && gaps.length) notes.add("The line breaks where the recorder skipped ticks.");
    setText(this.#leftOut, [...notes].join("\n"));

    const scale = new Scale([...this.#lines, ...(this.#between ?? [])], range);
    this.#scale = scale;
    /** @param {string[]} texts */
    const labels = (texts) => texts.map((text) => el("span", { title: text }, text));
    this.#range.replaceChildren(...labels(scale.labels()));
    this.#span.replaceChildren(...labels(range[0] <= range[1] ? range.map(count) : []));
    const afterGaps = new Set(gaps.map(({ before }) => Number(before)));
    const paths = this.#lines.flatMap((line) => [
      svg("path", { d: scale.path(line, line.isOwn ? afterGaps : new Set()), class: `trace ${line.className}` }),
      svg("path", { d: scale.dots(line), class: `dots ${line.className}` }),
    ]);
    const isInSight = Math.abs(scale.fraction(this.#shownTick()) - 0.5) <= 0.5;
    const dots = isInSight ? this.#between?.map((line) => scale.dot(line, this.#shownTick(), line.texts[0])) : [];
    this.#drawing.replaceChildren(
      ...paths,
      svg("path", { d: scale.nonFiniteMarks(this.#lines), class: "non-finite" }),
      svg("path", { d: dots?.join("") ?? "", class: "dots between" }),
    );
    this.#showCursor(this.#pointed);
  }

  #listenToPointer() {
    const area = this.#area;
    /** @type {PointerEvent | undefined} */
    let down;
    /** @param {PointerEvent} event */
    const isDrag = (event) => down !== undefined && Math.abs(event.clientX - down.clientX) > DRAG_PIXELS;
    /** @param {PointerEvent} event */
    const draggedOver = (event) => [down ?? event, event].map((end) => this.#tickAt(end)).sort((a, b) => a - b);

    area.onpointerdown = (event) => {
      area.setPointerCapture(event.pointerId);
      down = event;
    };
    area.onpointermove = (event) => {
      const [left, right] = draggedOver(event).map((tick) => this.#scale.fraction(tick) * 100);
      this.#chosen.hidden = !isDrag(event);
      Object.assign(this.#chosen.style, { left: `${left}%`, width: `${right - left}%` });
      this.#showCursor(this.#tickAt(event));
    };
    area.onpointerup = (event) => {
      const [from, to] = draggedOver(event);
      if (isDrag(event)) setZoom(this.page, from, to);
      else if (down) this.#goTo(from);
      down = undefined;
      this.#chosen.hidden = true;
    };
    area.onpointerleave = () => this.#showCursor(undefined);
  }

  /** @param {number} tick */
  #goTo(tick) {
    const ticks = this.#lines.find(({ isOwn }) => isOwn)?.ticks;
    if (this.page.recording && ticks) this.page.nav.go({ tick: String(ticks[Math.max(indexAt(ticks, tick), 0)]) });
  }

  /** @param {MouseEvent} event */
  #tickAt({ clientX }) {
    const { left, width } = this.#area.getBoundingClientRect();
    const { from, to } = this.#scale;
    return Math.round(from + clamp((clientX - left) / width, 0, 1) * (to - from));
  }

  /** Returns where the moment on show is. A tick's systems lie between the end of the one before and its own. */
  #shownTick() {
    const { tick = Number.NaN, step = 0, steps = [] } = this.page.moment ?? {};
    return Number(tick) - (step && steps.length ? 1 - step / steps.length : 0);
  }

  /**
   * Shows the cursor and the values at the tick under the pointer, or else at the moment on show.
   * @param {number | undefined} pointed
   */
  #showCursor(pointed) {
    this.#pointed = pointed;
    const { page } = this;
    const { moment } = page;
    const ticks = this.#lines.find(({ isOwn }) => isOwn)?.ticks ?? [];
    const isOfMoment = pointed === undefined && moment !== undefined && !moment.running;
    const tick = isOfMoment ? Number(moment.tick) : ticks[indexAt(ticks, pointed ?? Number.POSITIVE_INFINITY)];

    const fraction = this.#scale.fraction(isOfMoment ? this.#shownTick() : tick);
    this.#cursor.hidden = (pointed === undefined && !moment?.past) || !(0 <= fraction && fraction <= 1);
    this.#cursor.style.left = `${fraction * 100}%`;

    const listed = this.#lines.slice(0, MAX_READOUT);
    const when = isOfMoment ? describeMoment(page, moment) : `tick ${count(tick ?? 0)}`;
    this.#readout.replaceChildren(
      ...listed.map((line) => {
        const { text, remark = "" } = this.#valueOf(line, tick, isOfMoment);
        return el("span", { className: line.className }, `${line.title} `, el("b", { title: text }, text), remark);
      }),
      listed.length && tick !== undefined ? el("span", { className: "faint" }, `at ${when}`) : "",
    );
  }

  /**
   * Returns a line's value at a tick. A line of another world or process may lack that tick, or that moment of it.
   * It then gives an earlier value, and a remark says which.
   * @param {Drawn} line
   * @param {number} tick
   * @param {boolean} isOfMoment whether the tick is that of the moment on show
   * @returns {{text: string, remark?: string}}
   */
  #valueOf(line, tick, isOfMoment) {
    const between = isOfMoment ? this.#between : undefined;
    if (between && line.isOwn) {
      const absent = this.#betweenHasCome ? line.absent : "";
      return { text: format(line, between.find(({ key }) => key === line.key)?.texts[0] ?? absent) };
    }
    const i = indexAt(line.ticks, tick);
    if (i < 0 || (line.isOwn && line.ticks[i] !== tick)) return { text: format(line, "") };
    const text = format(line, line.texts[i]);
    if (line.ticks[i] !== tick) return { text, remark: ` (tick ${count(line.ticks[i])})` };
    return { text, remark: between ? " (tick's end)" : "" };
  }
}

/**
 * Gives a track's lines their titles and styles. Where worlds are laid over each other, each has a colour.
 * @param {Track} track
 * @param {number} index the world's
 * @param {string} world its name, or empty if it is the only one
 * @returns {Drawn[]}
 */
function drawnLines({ lines, earlier }, index, world) {
  const isSummary = lines.length === 3 && lines[0].label === "min" && lines[2].label === "max";
  const drawn = lines.map((line, i) => {
    const hue = isSummary ? index : index + (world && lines.length === 1 ? 0 : i);
    const styles = [`hue-${hue % HUES}`, isSummary && i !== 1 ? "bound" : "", index ? "overlaid" : ""];
    const title = [i === 0 ? world : "", line.label].filter(Boolean).join(" ");
    return { ...line, title, className: styles.filter(Boolean).join(" "), isOwn: index === 0 };
  });
  const before = earlier.map((line) => {
    return { ...line, title: `${line.label} before the restart`.trim(), className: "earlier", isOwn: false };
  });
  return [...drawn, ...before];
}

/**
 * @param {Line} line
 * @param {string | undefined} text
 */
function format({ isNames }, text) {
  if (!text) return "—";
  if (isNames || !Number.isFinite(Number(text))) return text;
  return /^-?\d+$/.test(text) ? count(text) : exact(Number(text));
}
