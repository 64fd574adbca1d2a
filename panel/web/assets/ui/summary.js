// Plots one field over a category.

import { breakable, byId, el, Rows, setOptions, setText } from "../dom.js";
import { count, distinctLabels, exact, plural } from "../format.js";
import { addSeries } from "../plots/plots.js";
import { Question } from "../question.js";

/** @import { Page } from "../page.js" */

/**
 * @typedef {object} Summary
 * @property {number} count
 * @property {number} non_finite
 * @property {number} min
 * @property {number} max
 * @property {number} mean
 * @property {{lo: number, hi: number, count: number}[] | null} bins
 * @property {{name: string, count: number}[] | null} values
 * @property {number} [strays]
 * @property {string} [unit]
 * @property {string} [left_out]
 */
/** @typedef {{label: string, count: number, share: number}} Bar */

/** How much text fits under the histogram. */
const AXIS_CHARACTERS = 32;

/** @param {Page} page */
export function mountSummary(page) {
  const { settings } = page;
  const picker = byId("plot-category", HTMLSelectElement);
  const category = () => settings.get("plot_in");
  const columns = new Rows(byId("plot-columns"), () => "", column);
  const bars = new Rows(byId("plot-values"), (/** @type {Bar} */ entry) => entry.label, bar);

  /** @param {{label: string, count: number}[]} list */
  const scaled = (list) => {
    const scale = settings.flag("plot_log") ? Math.log1p : Number;
    const tallest = scale(Math.max(1, ...list.map((entry) => entry.count)));
    return list.map((entry) => ({ ...entry, share: scale(entry.count) / tallest }));
  };

  /** @param {{summary: Summary}} answer */
  const show = ({ summary }) => {
    const values = summary.values ?? [];
    const bins = values.length ? [] : (summary.bins ?? []);
    const hasRange = bins.length > 0;
    setText(byId("plot-note"), summary.left_out ?? "");
    byId("plot-histogram").hidden = !hasRange;
    setText(byId("plot-count"), count(summary.count));
    setText(byId("plot-non-finite"), count(summary.non_finite));
    byId("plot-non-finite").classList.toggle("bad", summary.non_finite > 0);
    const { min, mean, max, unit, strays = 0 } = summary;
    const figures = { min: exact(min, unit), mean: distinctLabels([mean, min, max], unit)[0], max: exact(max, unit) };
    for (const [key, text] of Object.entries(figures)) setText(byId(`plot-${key}`), hasRange ? text : "—");
    setText(byId("plot-strays"), strays ? `The end bins are wide, to hold ${plural(strays, "stray")}.` : "");
    bars.show(scaled(values.map((value) => ({ label: value.name, count: value.count }))));
    const { names, axis } = labelsOf(bins, summary);
    columns.show(scaled(bins.map((bin, i) => ({ label: names[i], count: bin.count }))));
    if (!hasRange) return;
    setText(byId("plot-peak"), count(Math.max(...bins.map((bin) => bin.count))));
    byId("plot-axis").classList.toggle("each", axis === names);
    byId("plot-axis").replaceChildren(...axis.map((text) => el("span", {}, text)));
  };

  /** @type {Question<{summary: Summary}>} */
  const question = new Question(page, {
    tab: "plot",
    reads: "moment",
    load: "summary",
    params: () => (settings.get("plot") ? { category: category(), field: settings.get("plot") } : undefined),
    expression: () => settings.get("plot"),
    subject: () => settings.get("plot") + (category() ? ` in ${category()}` : ""),
  });
  page.watch(
    () => {
      byId("plot").hidden = !question.answer;
      if (question.answer) show(question.answer);
    },
    () => [question.answer, settings.get("plot_log")],
  );
  picker.onchange = () => settings.set("plot_in", picker.value);
  byId("plot-series").onclick = () => {
    if (settings.get("plot")) addSeries(page, inCategory(settings.get("plot"), category()));
  };
  settings.watch(["plot", "plot_in"], () => {
    const categories = page.world?.categories ?? [];
    /** @type {[string, string][]} */
    const options = categories.map(({ key, display_name }) => [key, display_name]);
    setOptions(picker, [["", "Every entity"], ...options], category());
    byId("plot-help").hidden = settings.get("plot") !== "";
  });
}

/**
 * Returns a name for each bin, and the labels of the axis.
 * @param {NonNullable<Summary["bins"]>} bins
 * @param {Summary} summary
 */
function labelsOf(bins, { max, unit }) {
  const last = bins.at(-1);
  if (!last) return { names: [], axis: [] };
  // Only bins of integers extend past the maximum. Such a bin excludes its upper edge.
  const integers = last.hi > max;
  const edges = distinctLabels([...bins.map(({ lo }) => lo), last.hi], unit);
  const names = bins.map(({ lo, hi }, i) => {
    if (integers) return distinctLabels([...new Set([lo, hi - 1])], unit).join(" to ");
    return lo === hi ? edges[i] : `${edges[i]} to ${edges[i + 1]}`;
  });
  const singleValueWidth = integers ? 1 : 0;
  const oneValuePerBin = bins.every(({ lo, hi }) => hi - lo === singleValueWidth);
  if (oneValuePerBin && names.join("").length <= AXIS_CHARACTERS) return { names, axis: names };
  const end = integers ? distinctLabels([last.hi - 1], unit)[0] : edges[bins.length];
  const hasMiddleEdge = !integers && bins.length % 2 === 0;
  const axis = hasMiddleEdge ? [edges[0], edges[bins.length / 2], end] : [edges[0], end];
  return { names, axis };
}

/**
 * Limits an expression to the entities of a category.
 * @param {string} expression
 * @param {string} category
 */
function inCategory(expression, category) {
  if (!category) return expression;
  const test = `category(${/^[A-Z]\w*$/.test(category) ? category : JSON.stringify(category)})`;
  const [, value, filter] = /^(.*)\swhere\s(.*)$/s.exec(expression) ?? [];
  const isOutermost = filter !== undefined && filter.split("(").length === filter.split(")").length;
  return isOutermost ? `${value} where (${filter}) && ${test}` : `${expression} where ${test}`;
}

function column() {
  const fill = el("i");
  const element = el("div", {}, fill);
  return {
    element,
    /** @param {Bar} bin */
    update(bin) {
      fill.style.height = bin.count ? `max(${bin.share * 100}%, 2px)` : "0";
      element.title = `${bin.label}: ${count(bin.count)}`;
    },
  };
}

/** @param {Bar} first */
function bar({ label }) {
  const fill = el("i");
  const tally = el("span", { className: "n" });
  return {
    element: el("div", { className: "bar" }, el("span", {}, ...breakable(label)), el("span", {}, fill), tally),
    /** @param {Bar} value */
    update(value) {
      fill.style.width = value.count ? `max(${value.share * 100}%, 2px)` : "0";
      setText(tally, count(value.count));
    },
  };
}
