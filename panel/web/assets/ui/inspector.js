// The selected entity.

import { byId, setText } from "../dom.js";
import { valueRows } from "./values.js";

/** @import { Page } from "../page.js" */
/** @import { Value } from "../types.js" */

/**
 * @param {Page} page
 * @param {import("../view/viewport.js").Viewport} viewport
 */
export function mountInspector(page, viewport) {
  const { settings } = page;
  const panel = byId("inspector");
  const filter = byId("inspector-filter", HTMLInputElement);
  const rows = valueRows(byId("components"), { page, category: () => viewport.selectedCategory() });
  /** @type {Value[]} */
  let components = [];
  /** @type {import("../types.js").Vec | null} */
  let position = null;
  let id = "";

  const show = () => rows.show(matching(components, filter.value.trim().toLowerCase()));
  filter.oninput = show;
  byId("fly").onclick = () => position && page.emit("fly", position);
  byId("deselect").onclick = () => settings.set("select", "");

  settings.watch(["select"], () => {
    if (settings.get("select") === id) return;
    id = settings.get("select");
    panel.hidden = !id;
    panel.classList.remove("gone");
    setText(byId("entity-uid"), "Entity");
    setText(byId("entity-id"), `index ${id.replace(".", " · generation ")}`);
    if (!id) settings.set("follow", false);
    components = [];
    show();
  });

  const clear = () => {
    components = [];
    show();
  };
  page.on("leave", clear);
  page.on("update", ({ state, selection }) => {
    if (selection?.id !== id) return;
    if (selection.gone && state === "past") clear(); // they may be of a later tick
    panel.classList.toggle("gone", selection.gone ?? false);
    position = selection.entity?.position ?? null;
    for (const button of ["fly", "follow"]) byId(button, HTMLButtonElement).disabled = !position;
    if (selection.entity) setText(byId("entity-uid"), `#${selection.entity.uid}`);
    if (!selection.components) return;
    components = selection.components;
    show();
  });
}

/**
 * Keeps the values that have the word in their name, or in that of one of their fields.
 * @param {Value[]} values
 * @param {string} word
 * @returns {Value[]}
 */
function matching(values, word) {
  return values.flatMap((value) => {
    if (value.name.toLowerCase().includes(word)) return [value];
    const fields = matching(value.fields ?? [], word);
    return fields.length ? [{ ...value, fields }] : [];
  });
}
