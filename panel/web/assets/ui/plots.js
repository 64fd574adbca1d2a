// Plots of values over time. The values come from the recording, or are sampled if the world has no recorder.

import { APIError, messageOf, NO_RECORDER } from "../api.js";
import { byId, el, Rows } from "../dom.js";
import { Feed } from "../feed.js";
import { Chart } from "./chart.js";

/** @import { Call } from "../feed.js" */
/** @import { Page } from "../page.js" */
/** @typedef {number | "NaN" | "+Inf" | "-Inf" | null} Point null if the tick has no value */
/** @typedef {{ticks: string[], lines: {name: string, values: Point[]}[], left_out?: string}} Series */

const EVERY_MS = 250;
const MAX_POINTS = 100_000;

/**
 * Adds a plot, and opens the plots.
 * @param {Page} page
 * @param {string} expression as for record.Recording.Series
 */
export function addSeries({ settings }, expression) {
  settings.set("series", [...new Set([...settings.list("series"), expression])]);
  settings.set("plots", true);
}

/** One expression in one world. */
export class Track {
  /** @type {number[]} */
  ticks = [];
  /** @type {Series["lines"]} */
  lines = [];
  fault = "";
  /** What the answers so far have passed over. */
  leftOut = "";
  #recorded = true;

  /**
   * @param {string} world
   * @param {string} expression
   */
  constructor(world, expression) {
    this.world = world;
    this.expression = expression;
  }

  /**
   * Fetches and appends the ticks since the last call.
   * @param {Call} call
   * @param {string} run a run's number, or empty for the latest run
   */
  async extend(call, run) {
    const params = new URLSearchParams({ world: this.world, value: this.expression });
    if (this.#recorded && run) params.set("run", run);
    if (this.#recorded && this.ticks.length) params.set("from", String(this.ticks.at(-1)));
    try {
      const route = this.#recorded ? "series" : "sample";
      const { series } = await call(route, params);
      this.#append(series);
      // A recording is fetched in parts, so the note of an earlier part still holds.
      this.leftOut = (this.#recorded && this.leftOut) || (series.left_out ?? "");
      this.fault = "";
    } catch (error) {
      if (this.#recorded && error instanceof APIError && error.status === NO_RECORDER) {
        this.#recorded = false;
        await this.extend(call, run);
      } else {
        this.fault = messageOf(error);
      }
    }
  }

  /** @param {Series} series */
  #append({ ticks, lines }) {
    if (!ticks?.length) return;
    const firstNew = Number(ticks[0]);
    const lastOld = this.ticks.at(-1) ?? Number.NEGATIVE_INFINITY;
    let kept = this.ticks.length;
    // The answer normally repeats the last tick. If it starts earlier, the tick numbers have restarted.
    if (firstNew === lastOld) kept--;
    else if (firstNew < lastOld) kept = 0;
    /** @type {<T>(old: T[], fresh: T[]) => T[]} */
    const join = (old, fresh) => old.slice(0, kept).concat(fresh).slice(-MAX_POINTS);
    this.ticks = join(this.ticks, ticks.map(Number));
    this.lines = lines.map(({ name, values }, i) => ({ name, values: join(this.lines[i]?.values ?? [], values) }));
  }
}

/** @type {(world: string, expression: string) => string} */
const trackKey = (world, expression) => `${world}\n${expression}`;

/** @param {Page} page */
export function mountPlots(page) {
  const { settings } = page;
  const input = byId("series-input", HTMLInputElement);
  /** @type {Map<string, Track>} */
  let tracks = new Map();
  let run = "";

  const worlds = () => [page.api.world, ...settings.list("series_with").filter((name) => name !== page.api.world)];
  /** @type {(world: string, expression: string) => Track} */
  const trackOf = (world, expression) => tracks.get(trackKey(world, expression)) ?? new Track(world, expression);
  const charts = new Rows(byId("charts"), String, (/** @type {string} */ expression) => {
    const chart = new Chart(page, expression);
    return { element: chart.element, update: () => chart.show(worlds().map((world) => trackOf(world, expression))) };
  });
  const draw = () => {
    if (!settings.flag("plots")) return;
    charts.show(settings.list("series"));
    byId("plots-help").hidden = settings.list("series").length > 0;
  };

  new Feed(page, {
    wanted: () => settings.flag("plots"),
    everyMs: EVERY_MS,
    spansTicks: () => page.api.past !== undefined,
    params: () => ({
      series: JSON.stringify(settings.list("series")),
      worlds: JSON.stringify(worlds()),
      run: page.run,
    }),
    async route(call) {
      if (run !== page.run) {
        run = page.run;
        tracks = new Map();
      }
      const expressions = settings.list("series");
      const wanted = worlds().flatMap((world) => expressions.map((expression) => trackOf(world, expression)));
      tracks = new Map(wanted.map((track) => [trackKey(track.world, track.expression), track]));
      await Promise.all(wanted.map((track) => track.extend(call, track.world === page.api.world ? run : "")));
    },
    show: draw,
    fail: (error) => page.toast(messageOf(error)),
    clear: draw,
  });

  const others = new Rows(byId("series-worlds"), String, (/** @type {string} */ name) => {
    const button = el("button", { type: "button", title: `Plot ${name} too` }, name);
    const chosen = () => settings.list("series_with");
    button.onclick = () => {
      const names = chosen();
      const toggled = names.includes(name) ? names.filter((other) => other !== name) : [...names, name];
      settings.set("series_with", toggled);
    };
    return { element: button, update: () => button.setAttribute("aria-pressed", String(chosen().includes(name))) };
  });
  let cursor = "";
  page.on("update", (update) => {
    others.show(update.worlds.filter((name) => name !== page.api.world));
    const pastTick = page.api.past?.tick ?? "";
    if (cursor === pastTick) return;
    cursor = pastTick;
    draw();
  });
  page.on("leave", () => {
    tracks = new Map();
    charts.show([]);
  });
  byId("series-form").onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) addSeries(page, input.value.trim());
    input.value = "";
  };
}
