// The overlay rows. Each is a "Category:Fragment.Property" in the watch setting.

import { messageOf } from "../api.js";
import { byId, el, setOptions } from "../dom.js";
import { toast } from "../toast.js";

/** @import { Page } from "../page.js" */

/**
 * Adds a row, and switches overlays on.
 * @param {Page} page
 * @param {string} watch
 */
export function addOverlay({ settings }, watch) {
  settings.set("watch", [...settings.list("watch"), watch]);
  settings.set("overlays", true);
}

/** @param {Page} page */
export function mountOverlays(page) {
  const { settings } = page;
  const list = byId("overlay-rows");
  /** @type {ReturnType<typeof overlayRow>[]} */
  const rows = [];

  settings.watch(["watch"], () => {
    const watches = settings.list("watch");
    for (const row of rows.splice(watches.length)) row.element.remove();
    while (rows.length < watches.length) {
      const row = overlayRow(page, rows.length);
      rows.push(row);
      list.append(row.element);
    }
    for (const [i, row] of rows.entries()) row.update(watches[i]);
  });
  byId("add-overlay").onclick = () => {
    const lastWatch = settings.list("watch").at(-1);
    const category = lastWatch?.split(":")[0] ?? page.world?.categories[0]?.key;
    if (category === undefined) return;
    addOverlay(page, `${category}:`);
    list.lastElementChild?.querySelector("select")?.focus();
  };
}

/**
 * @param {Page} page
 * @param {number} index
 */
function overlayRow(page, index) {
  const { settings, api } = page;
  /** @param {string} name */
  const picker = (name) => el("select", { ariaLabel: name, title: name });
  const category = picker("Category");
  const fragment = picker("Fragment");
  const property = picker("Property");
  const remove = el("button", { className: "quiet", ariaLabel: "Remove overlay", title: "Remove" }, "✕");
  let shown = "";

  /** @param {string[]} replacement */
  const replace = (...replacement) => settings.set("watch", settings.list("watch").toSpliced(index, 1, ...replacement));
  /** @param {string | undefined} name */
  const replaceProperty = (name) => {
    const path = name ? `${fragment.value}.${name}` : fragment.value;
    replace(`${category.value}:${path}`);
  };
  /** @type {(params: Record<string, string>) => Promise<string[]>} */
  const names = (params) =>
    api.call("names", { ...params, ...page.at }).then(
      (answer) => answer.names,
      (error) => {
        toast(messageOf(error));
        return [];
      },
    );
  /** @type {(list: string[], blank: string) => [string, string][]} */
  const options = (list, blank) => ["", ...list].map((name) => [name, name || blank]);

  category.onchange = () => replace(`${category.value}:`);
  fragment.onchange = async () => {
    const [first] = fragment.value ? await names({ fragment: fragment.value }) : [];
    replaceProperty(first);
  };
  property.onchange = () => replaceProperty(property.value);
  remove.onclick = () => replace();

  return {
    element: el("div", { className: "overlay-row" }, category, remove, fragment, property),
    /** @param {string} watch */
    async update(watch) {
      if (!page.world) return;
      shown = watch;
      const [key, path = ""] = watch.split(/:(.*)/s);
      /** @type {[string, string][]} */
      const categories = page.world.categories.map(({ key, display_name }) => [key, display_name]);
      setOptions(category, categories, key);
      // A fragment's qualified name contains dots, so use the world's list of fragments to find where it ends.
      const name = page.world.fragments.find((known) => `${path}.`.startsWith(`${known}.`)) ?? path.split(".")[0];
      const [fragments, properties] = await Promise.all([
        names({ category: key }),
        name ? names({ fragment: name }) : [],
      ]);
      if (shown !== watch) return;
      setOptions(fragment, options(fragments, "UID only"), name);
      setOptions(property, options(properties, "—"), path.slice(name.length + 1));
      property.disabled = !name;
    },
  };
}
