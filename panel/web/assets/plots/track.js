// The values of one expression in one world, as they arrive.

import { APIError, NO_RECORDER } from "../api.js";

/** @import { Asking } from "../question.js" */

/**
 * What the routes "plot" and "sample" send; see plot.go.
 * @typedef {object} Plot
 * @property {string} source names the world and the run
 * @property {string[] | null} ticks
 * @property {boolean} named whether each line counts the holders of one value
 * @property {{name: string, entity: string, values: string[]}[] | null} lines
 * @property {string} [next]
 * @property {string} [left_out]
 */

/**
 * A line to draw. It has a text for each tick, which is empty if there is no value.
 * @typedef {object} Line
 * @property {string} key tells it from the expression's other lines
 * @property {string} label
 * @property {number[]} ticks
 * @property {string[]} texts
 * @property {string} absent the text at a moment that has no line of this key
 * @property {boolean} isNames whether the texts are names, each of which gets a level; otherwise they are numbers
 */

const MAX_POINTS = 100_000;
const TOO_LONG = "only the last 100,000 ticks are shown";

/** Values at some ticks. */
export class Values {
  /** @type {number[]} */
  ticks = [];
  named = false;
  leftOut = "";
  /** @type {Map<string, {name: string, entity: string, values: string[]}>} */
  #columns = new Map();

  /**
   * Adds a later part of the plot, which may repeat the last tick.
   * @param {Plot} plot
   */
  append({ ticks, lines, named, left_out }) {
    if (!ticks?.length) return;
    const kept = this.ticks.length - Number(this.ticks.at(-1) === Number(ticks[0]));
    this.named = named;
    this.leftOut ||= left_out ?? "";
    this.ticks = this.ticks.slice(0, kept).concat(ticks.map(Number));
    for (const column of this.#columns.values()) column.values.length = kept;
    for (const { name, entity, values } of lines ?? []) {
      const key = `${entity}\n${name}`;
      const earlier = this.#columns.get(key)?.values ?? new Array(kept);
      this.#columns.set(key, { name, entity, values: earlier.concat(values) });
    }
    const excess = this.ticks.length - MAX_POINTS;
    if (excess <= 0) return;
    this.leftOut ||= TOO_LONG;
    this.ticks = this.ticks.slice(excess);
    for (const column of this.#columns.values()) column.values = column.values.slice(excess);
  }

  /**
   * Returns the lines to draw. Names that have one holder at a time, as the states of one entity do, make one line.
   * @param {boolean} [asNames] whether they do, if that is known from a longer plot
   * @returns {Line[]}
   */
  lines(asNames) {
    const { ticks, named } = this;
    const columns = [...this.#columns.values()];
    const entities = [...new Set(columns.map(({ entity }) => entity))];
    /** @param {string} entity */
    const labelOf = (entity) => (entities.length > 1 ? entity : "");
    if (named && (asNames ?? (entities[0] !== "" || hasOneHolder(columns, ticks.length)))) {
      return entities.map((entity) => {
        const texts = ticks.map(() => "");
        for (const column of columns.filter((other) => other.entity === entity)) {
          for (const [i, value] of column.values.entries()) {
            if (Number(value)) texts[i] = column.name || '""';
          }
        }
        return { key: entity, label: labelOf(entity), ticks, texts, absent: "", isNames: true };
      });
    }
    // Of a condition, the count of those that fail it would only flatten the other.
    const isCondition = named && columns.every(({ name }) => name === "true" || name === "false");
    const holds = columns.find(({ name }) => name === "true") ?? { name: "true", entity: "", values: [] };
    return (isCondition ? [holds] : columns).map(({ name, entity, values }) => ({
      key: entity + name,
      label: name || labelOf(entity),
      ticks,
      texts: ticks.map((_, i) => values[i] || (named ? "0" : "")),
      absent: named ? "0" : "",
      isNames: false,
    }));
  }
}

/**
 * @param {{values: string[]}[]} columns
 * @param {number} length
 */
function hasOneHolder(columns, length) {
  for (let i = 0; i < length; i++) {
    if (columns.reduce((sum, { values }) => sum + Number(values[i] ?? 0), 0) > 1) return false;
  }
  return true;
}

export class Track {
  values = new Values();
  /** @type {Line[]} */
  lines = [];
  /** @type {Line[]} the lines from before the world started again */
  earlier = [];
  /** @type {unknown} */
  error;
  /** Whether all ticks that were recorded when the track began have arrived. */
  complete = false;
  #instance = "";
  #source = "";
  #recorded = true;
  #next = "";

  /**
   * @param {string} world
   * @param {string} run empty for the latest
   * @param {string} expression
   */
  constructor(world, run, expression) {
    this.world = world;
    this.run = run;
    this.expression = expression;
  }

  /** The first and the last tick of the values, and of the earlier lines. */
  get ends() {
    const lists = [this.values.ticks, this.earlier[0]?.ticks ?? []];
    return lists.flatMap((ticks) => (ticks.length ? [ticks[0], ticks[ticks.length - 1]] : []));
  }

  /**
   * Fetches the ticks since the last call. At first that is the whole run, in parts.
   * @param {Asking<unknown>} asking
   * @param {string} instance that of the world on show
   * @param {number} lastTick the last that is known to be recorded
   */
  async extend({ call, signal, report }, instance, lastTick) {
    if (instance !== this.#instance) this.#restart(instance);
    try {
      do {
        await this.#fetch(call);
        this.complete ||= !this.#next || Number(this.#next) > lastTick;
        this.error = undefined;
        report({});
      } while (!this.complete);
    } catch (error) {
      if (!signal.aborted) this.error = error;
    }
  }

  /**
   * @param {Asking<unknown>["call"]} call
   * @returns {Promise<void>}
   */
  async #fetch(call) {
    const params = { world: this.world, value: this.expression };
    const from = this.#next || String(this.values.ticks.at(-1) ?? "");
    const range = Object.entries({ run: this.run, from }).filter(([, value]) => value);
    /** @type {{plot: Plot} | undefined} */
    let answer;
    try {
      if (this.#recorded) answer = await call("plot", { ...params, ...Object.fromEntries(range) }, this.complete);
    } catch (error) {
      if (!(error instanceof APIError && error.status === NO_RECORDER)) throw error;
      this.#recorded = false;
    }
    /** @type {{plot: Plot}} */
    const { plot } = answer ?? (await call("sample", params));
    const wentBack = Number(plot.ticks?.[0]) < Number(this.values.ticks.at(-1));
    if (wentBack || (this.#source && plot.source !== this.#source)) {
      this.#restart(this.#instance);
      return this.#fetch(call); // from the first tick
    }
    this.#source = plot.source;
    this.#next = plot.next ?? "";
    this.values.append(plot);
    this.lines = this.values.lines();
  }

  /**
   * Starts new lines, since the values of another process or run do not continue these.
   * @param {string} instance
   */
  #restart(instance) {
    if (this.lines.length) this.earlier = this.lines;
    this.values = new Values();
    this.lines = [];
    this.complete = false;
    this.#instance = instance;
    this.#source = "";
    this.#recorded = true;
    this.#next = "";
  }
}
