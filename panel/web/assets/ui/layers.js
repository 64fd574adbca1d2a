// A switch for each layer, under its category.

import { byId, el, Rows, setText } from "../dom.js";
import { count } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { CategoryCount, World } from "../types.js" */
/** @typedef {World["layers"][number]} Layer */

/** @param {Page} page */
export function mountLayers(page) {
  const { settings } = page;
  /** @type {CategoryCount[]} */
  let drawn = [];

  /** @param {Layer} layer */
  const isOn = ({ name, on }) => (on || settings.list("on").includes(name)) && !settings.list("off").includes(name);

  /**
   * Switches every layer on or off. It stores only the differences from the defaults, so it also drops the
   * settings of layers that this world lacks.
   * @param {(layer: Layer) => boolean} wanted
   */
  const choose = (wanted) => {
    const changed = (page.world?.layers ?? []).filter((layer) => wanted(layer) !== layer.on);
    const switchedOn = changed.filter((layer) => !layer.on).map((layer) => layer.name);
    const switchedOff = changed.filter((layer) => layer.on).map((layer) => layer.name);
    settings.set("on", switchedOn);
    settings.set("off", switchedOff);
  };

  /** @param {Layer} layer */
  const layerRow = ({ name, category }) => {
    const box = el("input", { type: "checkbox", ariaLabel: name });
    box.onchange = () => choose((layer) => (layer.name === name ? box.checked : isOn(layer)));
    // Under the category Agent, the layer AgentTrace is shown as Trace.
    const suffix = name.slice(category.length);
    const label = name.startsWith(category) && /^[A-Z]/.test(suffix) ? suffix : name;
    return {
      element: el("label", { className: "check", title: name }, box, label),
      /** @param {Layer} layer */
      update(layer) {
        box.checked = isOn(layer);
      },
    };
  };

  const groups = new Rows(
    byId("layers"),
    /** @param {World["categories"][number]} category */
    (category) => category.key,
    ({ key }) => {
      const title = el("span");
      const tally = el("span", { className: "tally" });
      const list = el("div", { className: "checks" });
      const rows = new Rows(list, (/** @type {Layer} */ layer) => layer.name, layerRow);
      return {
        element: el("div", { className: "group" }, el("h3", {}, title, tally), list),
        update({ display_name }) {
          setText(title, display_name);
          setText(tally, count(drawn.find((category) => category.key === key)?.drawn ?? 0));
          rows.show((page.world?.layers ?? []).filter((layer) => layer.category === key));
        },
      };
    },
  );
  const show = () => {
    const { categories = [], layers = [] } = page.world ?? {};
    groups.show(categories.filter(({ key }) => layers.some((layer) => layer.category === key)));
  };

  page.on("update", ({ frame }) => {
    drawn = frame?.drawn ?? drawn;
  });
  page.watch(show, () => [page.world, page.stats, settings.list("on").join(), settings.list("off").join()]);
  byId("layers-all").onclick = () => choose(() => true);
  byId("layers-none").onclick = () => choose(() => false);
  byId("layers-default").onclick = () => choose((layer) => layer.on);
}
