// Numbers over time: from the recording, or else as the page has seen them.

import { APIError, messageOf, NO_RECORDER } from "../api.js";
import { byId, el, Rows } from "../dom.js";
import { Feed } from "../feed.js";
import { Chart } from "./chart.js";

/** @import { Call } from "../feed.js" */
/** @import { Page } from "../page.js" */
/** @typedef {{ticks: string[], lines: {name: string, values: (number | null)[]}[]}} Series */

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
   * Adds the ticks that have come since.
   * @param {Call} call
   * @param {string} run or empty for the latest
   */
  async extend(call, run) {
    const params = new URLSearchParams({ world: this.world, value: this.expression });
    if (this.#recorded && run) params.set("run", run);
    if (this.#recorded && this.ticks.length) params.set("from", String(this.ticks.at(-1)));
    try {
      this.#append((await call(this.#recorded ? "series" : "sample", params)).series);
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
    // The last tick comes again. An earlier one means that the numbers have started again.
    const [first, last] = [Number(ticks[0]), this.ticks.at(-1) ?? Number.NEGATIVE_INFINITY];
    const kept = first < last ? 0 : this.ticks.length - Number(first === last);
    /** @type {<T>(old: T[], fresh: T[]) => T[]} */
    const join = (old, fresh) => old.slice(0, kept).concat(fresh).slice(-MAX_POINTS);
    this.ticks = join(this.ticks, ticks.map(Number));
    this.lines = lines.map(({ name, values }, i) => ({ name, values: join(this.lines[i]?.values ?? [], values) }));
  }
}

/** @param {Page} page */
export function mountPlots(page) {
  const { settings } = page;
  const input = byId("series-input", HTMLInputElement);
  /** @type {Map<string, Track>} */
  let tracks = new Map();
  let run = "";

  const worlds = () => [page.api.world, ...settings.list("series_with").filter((name) => name !== page.api.world)];
  /** @type {(world: string, expression: string) => Track} */
  const trackOf = (world, expression) => tracks.get(`${world}\n${expression}`) ?? new Track(world, expression);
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
      if (run !== page.run) [run, tracks] = [page.run, new Map()];
      const wanted = worlds().flatMap((world) => settings.list("series").map((one) => trackOf(world, one)));
      tracks = new Map(wanted.map((track) => [`${track.world}\n${track.expression}`, track]));
      await Promise.all(wanted.map((track) => track.extend(call, track.world === page.api.world ? run : "")));
    },
    show: draw,
    fail: (error) => page.toast(messageOf(error)),
    clear: draw,
  });

  const others = new Rows(byId("series-worlds"), String, (/** @type {string} */ name) => {
    const button = el("button", { type: "button", title: `Plot ${name} too` }, name);
    const chosen = () => settings.list("series_with");
    button.onclick = () =>
      settings.set(
        "series_with",
        chosen().includes(name) ? chosen().filter((one) => one !== name) : [...chosen(), name],
      );
    return { element: button, update: () => button.setAttribute("aria-pressed", String(chosen().includes(name))) };
  });
  let cursor = "";
  page.on("update", (update) => {
    others.show(update.worlds.filter((name) => name !== page.api.world));
    if (cursor === (page.api.past?.tick ?? "")) return;
    cursor = page.api.past?.tick ?? "";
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
