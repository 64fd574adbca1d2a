// Plots of values over time. The values come from the recording, or are sampled if the world has no recorder.

import { byId, el, Rows, setText } from "../dom.js";
import { shortener } from "../format.js";
import { Question } from "../question.js";
import { endOf } from "../recording.js";
import { Chart } from "./chart.js";
import { Track, Values } from "./track.js";
import { setZoom, zoomOf } from "./zoom.js";

/** @import { Page } from "../page.js" */

const EVERY_MS = 250;

/**
 * Adds a plot, and opens the plots.
 * @param {Page} page
 * @param {string} expression
 */
export function addSeries({ settings }, expression) {
  settings.set("series", [...new Set([...settings.list("series"), expression])]);
  settings.set("plots", true);
  requestAnimationFrame(() => {
    const figures = [...byId("charts").querySelectorAll("figure")];
    figures.find((figure) => figure.dataset.expression === expression)?.scrollIntoView({ block: "nearest" });
  });
}

/** @param {Page} page */
export function mountPlots(page) {
  const { settings, api } = page;
  const input = byId("series-input", HTMLInputElement);
  /** @type {Map<string, Track>} */
  let tracks = new Map();

  /** The plot of the lead that was followed last comes first, and makes way for the next. */
  const expressions = () => [...new Set([...settings.list("lead"), ...settings.list("series")])];
  const worlds = () => [api.world, ...settings.list("series_with").filter((name) => name !== api.world)];
  /** @type {(world: string, expression: string) => [string, Track]} */
  const entryOf = (world, expression) => {
    const run = world === api.world ? page.run : "";
    const key = JSON.stringify([api.world, world, run, expression]);
    return [key, tracks.get(key) ?? new Track(world, run, expression)];
  };

  const question = new Question(page, {
    reads: "ticks",
    grows: true,
    everyMs: EVERY_MS,
    wanted: () => settings.flag("plots"),
    covers: (_, { past, tick }) => {
      const own = [...tracks.values()].filter(({ world, error }) => world === api.world && !error);
      return past && own.every(({ values }) => page.isFile || Number(tick) <= Number(values.ticks.at(-1)));
    },
    params: () => (page.index.answer ? { all: JSON.stringify([expressions(), worlds(), page.run]) } : undefined),
    async load(asking) {
      tracks = new Map(worlds().flatMap((world) => expressions().map((expression) => entryOf(world, expression))));
      const lastTick = Number(page.runInfo ? endOf(page.runInfo) : 0);
      // One at a time, to leave the browser's few connections to the rest of the page.
      for (const track of tracks.values()) await track.extend(asking, page.instance, lastTick);
      return {};
    },
  });
  const between = askBetweenTicks(page, expressions);

  /** @type {[number, number]} the ticks of all plots together */
  let whole = [0, 0];
  const charts = new Rows(byId("charts"), String, (/** @type {string} */ expression) => {
    const chart = new Chart(page, expression);
    const update = () => {
      const own = worlds().map((world) => entryOf(world, expression)[1]);
      const exact = between.current ? between.answer?.get(expression) : undefined;
      chart.show(own, zoomOf(page, whole), between.asked ? (exact ?? new Values()) : undefined);
    };
    return { element: chart.element, update };
  });
  page.watch(
    () => {
      if (!settings.flag("plots")) return;
      const ends = [...tracks.values()].flatMap((track) => track.ends);
      whole = [Math.min(...ends), Math.max(...ends)];
      charts.show(expressions());
      byId("plots-help").hidden = expressions().length + settings.list("heat").length > 0;
      byId("zoom-all", HTMLButtonElement).disabled = !settings.get("zoom");
    },
    () => [
      question.answer,
      between.current && between.answer,
      page.moment?.running || page.moment,
      ...["plots", "zoom"].map((key) => settings.get(key)),
      [...expressions(), ...worlds(), ...settings.list("heat")].join("\n"),
    ],
  );

  /** @param {number} factor */
  const zoom = (factor) => {
    const [from, to] = zoomOf(page, whole);
    const shown = Number(page.moment?.tick);
    const centre = from <= shown && shown <= to ? shown : (from + to) / 2;
    const half = ((to - from) * factor) / 2;
    const start = Math.max(Math.min(centre - half, whole[1] - 2 * half), whole[0]);
    if (2 * half >= whole[1] - whole[0]) settings.set("zoom", "");
    else setZoom(page, start, start + 2 * half);
  };
  byId("zoom-in").onclick = () => zoom(1 / 4);
  byId("zoom-out").onclick = () => zoom(4);
  byId("zoom-all").onclick = () => settings.set("zoom", "");
  byId("series-form").onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) addSeries(page, input.value.trim());
    input.value = "";
  };
  mountOtherWorlds(page);
}

/**
 * Asks for the values at the moment on show, if that is not the end of a tick and so is in no line.
 * @param {Page} page
 * @param {() => string[]} expressions
 * @returns {Question<Map<string, Values>>}
 */
function askBetweenTicks(page, expressions) {
  return new Question(page, {
    reads: "moment",
    wanted: () => page.settings.flag("plots"),
    params() {
      const { moment } = page;
      const isBetween = moment?.past && (moment.step > 0 || moment.tick === page.runInfo?.start);
      return isBetween ? { all: JSON.stringify(expressions()) } : undefined;
    },
    async load({ call }) {
      const all = new Map();
      for (const value of expressions()) {
        // The plot's own request reports an error.
        const { plot } = await call("sample", { value }).catch(() => ({ plot: {} }));
        const values = new Values();
        values.append(plot);
        all.set(value, values);
      }
      return all;
    },
  });
}

/**
 * Shows a switch for each other world, which lays its lines over these.
 * @param {Page} page
 */
function mountOtherWorlds(page) {
  const { settings } = page;
  const chosen = () => settings.list("series_with");
  const buttons = new Rows(byId("series-worlds"), String, (/** @type {string} */ name) => {
    const button = el("button", { type: "button", title: `Plot ${name} too` });
    button.onclick = () => {
      const names = chosen();
      settings.set("series_with", names.includes(name) ? names.filter((other) => other !== name) : [...names, name]);
    };
    const update = () => {
      setText(button, shortener(page.worlds)(name));
      button.ariaPressed = String(chosen().includes(name));
    };
    return { element: button, update };
  });
  page.watch(
    () => buttons.show(page.worlds.filter((name) => name !== page.api.world)),
    () => [page.worlds, page.api.world, chosen().join()],
  );
}
