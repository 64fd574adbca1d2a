// Plots one field over a category.

import { messageOf, Poller } from "../api.js";
import { byId, el, Rows, setOptions, setText } from "../dom.js";
import { count, short } from "../format.js";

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
 */
/** @typedef {{label: string, count: number, share: number}} Bar */

/** @param {Page} page */
export function mountSummary(page) {
  const { settings, api } = page;
  const picker = byId("plot-category", HTMLSelectElement);
  const category = () => settings.get("plot_in");
  const columns = new Rows(byId("plot-columns"), () => "", column);
  const bars = new Rows(byId("plot-values"), (/** @type {Bar} */ one) => one.label, bar);

  /** @param {{label: string, count: number}[]} list */
  const scaled = (list) => {
    const scale = settings.flag("plot_log") ? Math.log1p : Number;
    const most = scale(Math.max(1, ...list.map((one) => one.count)));
    return list.map((one) => ({ ...one, share: scale(one.count) / most }));
  };

  /** @param {{summary: Summary}} answer */
  const show = ({ summary }) => {
    const values = summary.values ?? [];
    const bins = values.length ? [] : (summary.bins ?? []);
    const hasRange = bins.length > 0;
    setText(byId("plot-error"), "");
    byId("plot").hidden = false;
    byId("plot-histogram").hidden = !hasRange;
    setText(byId("plot-count"), count(summary.count));
    setText(byId("plot-non-finite"), count(summary.non_finite));
    byId("plot-non-finite").classList.toggle("bad", summary.non_finite > 0);
    for (const key of /** @type {const} */ (["min", "mean", "max"])) {
      setText(byId(`plot-${key}`), hasRange ? short(Number(summary[key])) : "—");
    }
    bars.show(scaled(values.map((one) => ({ label: one.name, count: one.count }))));
    columns.show(scaled(bins.map((one) => ({ label: `${short(one.lo)} to ${short(one.hi)}`, count: one.count }))));
    if (!hasRange) return;
    const [lo, hi] = [bins[0].lo, bins[bins.length - 1].hi];
    setText(byId("plot-peak"), count(Math.max(...bins.map((one) => one.count))));
    byId("plot-axis").replaceChildren(...[lo, lo / 2 + hi / 2, hi].map((x) => el("span", {}, short(x, 4))));
  };

  const poller = new Poller({
    route: "summary",
    wanted: () => page.showing("plot") && settings.get("plot") !== "",
    load: () => api.call("summary", { category: category(), field: settings.get("plot") }),
    show,
    fail(error) {
      byId("plot").hidden = true;
      setText(byId("plot-error"), messageOf(error));
    },
  });
  picker.onchange = () => settings.set("plot_in", picker.value);
  settings.watch(["plot", "plot_in", "plot_log", "tab", "right"], () => {
    const categories = page.world?.categories ?? [];
    /** @type {[string, string][]} */
    const options = categories.map((one) => [one.key, one.display_name]);
    setOptions(picker, [["", "Every entity"], ...options], category());
    byId("plot-help").hidden = settings.get("plot") !== "";
    if (!settings.get("plot")) byId("plot").hidden = true;
    poller.refresh();
  });
  page.on("wake", () => poller.refresh());
  page.on("leave", () => {
    byId("plot").hidden = true;
  });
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
  const [fill, tally] = [el("i"), el("span", { className: "n" })];
  return {
    element: el("div", { className: "bar" }, el("span", { title: label }, label), el("span", {}, fill), tally),
    /** @param {Bar} value */
    update(value) {
      fill.style.width = value.count ? `max(${value.share * 100}%, 2px)` : "0";
      setText(tally, count(value.count));
    },
  };
}
