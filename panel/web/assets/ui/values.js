// A tree of components or resources and their fields, updated in place.

import { el, Rows, setText } from "../dom.js";
import { addOverlay } from "./overlays.js";

/** @import { Page } from "../page.js" */
/** @import { Entity, Value } from "../types.js" */

/**
 * @typedef {object} Tree
 * @property {Page} page
 * @property {() => string} [category] of the entity on show; with it, fields can be labelled and plotted
 */

/**
 * @param {Element} parent
 * @param {Tree} tree
 * @param {string} [prefix] the path of the value whose fields these are
 * @returns {Rows<Value>}
 */
export function valueRows(parent, tree, prefix = "") {
  return new Rows(
    parent,
    (/** @type {Value} */ value) => `${value.name} ${Boolean(value.fields?.length)}`,
    (value) => {
      const path = prefix && !value.name.startsWith("[") ? `${prefix}.${value.name}` : prefix + value.name;
      return valueRow(value, tree, path, !prefix);
    },
  );
}

/**
 * @param {Value} first
 * @param {Tree} tree
 * @param {string} path
 * @param {boolean} isRoot
 */
function valueRow(first, tree, path, isRoot) {
  const text = el("span", { className: "text" });
  const link = el("button", { className: "link", hidden: true, title: "Inspect this entity" });
  const line = [el("span", { className: "name", title: first.type }, first.name), link, text];
  const className = isRoot ? "value root" : "value";
  /** @type {Entity | undefined} */
  let target;
  link.onclick = () => target && tree.page.select(target, false);

  /** @param {Value} value */
  const showLine = (value) => {
    target = value.link ?? undefined;
    link.hidden = !target;
    setText(link, target ? `#${target.uid}` : "");
    text.classList.toggle("changed", text.textContent !== "" && text.textContent !== value.text);
    text.classList.toggle("bad", /\b(NaN|Inf)\b/.test(value.text));
    const leftOut = /^<(private|behind a lock|closed|not recorded)>$/.test(value.text);
    text.classList.toggle("left-out", leftOut);
    text.title = leftOut
      ? "This is not read, as another goroutine may be writing it. See debugcore.WithOpen and WithClosed."
      : "";
    setText(text, value.text);
    text.hidden = isRoot && value.text === "{}"; // a tag
  };
  if (!first.fields?.length) {
    const actions = tree.category && !isRoot ? [fieldActions(tree.page, tree.category, path)] : [];
    return { element: el("div", { className }, ...line, ...actions), update: showLine };
  }

  const children = el("div", { className: "fields" });
  const rows = valueRows(children, tree, path);
  const element = el("details", { open: isRoot }, el("summary", { className }, ...line), children);
  let fields = first.fields;
  element.ontoggle = () => rows.show(element.open ? fields : []);
  return {
    element,
    /** @param {Value} value */
    update(value) {
      showLine(value);
      fields = value.fields ?? [];
      if (element.open) rows.show(fields);
    },
  };
}

/**
 * @param {Page} page
 * @param {() => string} category
 * @param {string} path
 */
function fieldActions(page, category, path) {
  const label = el("button", { title: `Show ${path} above each entity`, tabIndex: -1 }, "label");
  const plot = el("button", { title: `Plot ${path} over the category`, tabIndex: -1 }, "plot");
  label.onclick = () => addOverlay(page, `${category()}:${path}`);
  plot.onclick = () => {
    page.settings.set("plot_in", category());
    page.settings.set("plot", path);
    page.show("plot");
  };
  return el("span", { className: "actions" }, label, plot);
}
