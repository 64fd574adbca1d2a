// A tree of components or resources and their fields, updated in place.

import { el, Rows, setText } from "../dom.js";

/** @import { Page } from "../page.js" */
/** @import { Entity, Value } from "../types.js" */

/**
 * @typedef {object} Tree
 * @property {Page} page
 * @property {Action[]} actions
 */

/**
 * A button that a field shows under the pointer.
 * @typedef {object} Action
 * @property {string} label
 * @property {string} title
 * @property {boolean} [includesRoot] whether the button is also offered for a whole component or resource
 * @property {(path: string, root: string) => void} run root is the name of the field's component or resource
 */

/**
 * @param {Element} parent
 * @param {Tree} tree
 * @param {string} [prefix] the path of the value whose fields these are
 * @param {string} [root] the first part of that path
 * @returns {Rows<Value>}
 */
export function valueRows(parent, tree, prefix = "", root = "") {
  return new Rows(
    parent,
    (/** @type {Value} */ value) => `${value.name} ${Boolean(value.fields?.length)}`,
    (value) => {
      const path = prefix && !value.name.startsWith("[") ? `${prefix}.${value.name}` : prefix + value.name;
      return valueRow(value, tree, path, root || path);
    },
  );
}

/**
 * @param {Value} first
 * @param {Tree} tree
 * @param {string} path
 * @param {string} root
 */
function valueRow(first, tree, path, root) {
  const isRoot = path === root;
  const text = el("span", { className: "text" });
  const link = el("button", { className: "link", hidden: true, title: "Inspect this entity" });
  const line = [el("span", { className: "name", title: first.type }, first.name), link, text];
  const isWhole = isRoot && Boolean(first.fields?.length);
  const offered = tree.actions.filter((action) => action.includesRoot || !isWhole);
  // A row named "…" stands for the elements that were left out, so it has no actions.
  if (first.name !== "…") {
    const buttons = offered.map((action) => actionButton(action, path, root));
    line.push(el("span", { className: "actions" }, ...buttons));
  }
  const className = isRoot ? "value root" : "value";
  /** @type {Entity | undefined} */
  let target;
  /** The index and generation of a dead target. The recording may show how it was removed. */
  let dead = "";
  link.onclick = () => {
    if (target) tree.page.select(target, false);
    else tree.page.showHistory(dead);
  };

  /** @param {Value} value */
  const showLine = (value) => {
    target = value.link ?? undefined;
    const deadMatch = tree.page.recording ? /^(\d+\.\d+) \(dead\)$/.exec(value.text) : null;
    dead = deadMatch?.[1] ?? "";
    link.hidden = !target && !dead;
    if (target) setText(link, target.lacks_uid ? "inspect" : `#${target.uid}`);
    else setText(link, dead ? "history" : "");
    text.classList.toggle("changed", text.textContent !== "" && text.textContent !== value.text);
    text.classList.toggle("bad", /\b(NaN|Inf)\b/.test(value.text));
    const leftOut = /^<(private|behind a lock|possibly shared|closed|not recorded)>$/.test(value.text);
    text.classList.toggle("left-out", leftOut);
    text.title = leftOut
      ? "This is not read, as another goroutine may be writing it. See debugcore.WithOpen and WithClosed."
      : "";
    setText(text, value.text);
    text.hidden = isRoot && value.text === "{}"; // a tag
  };
  if (!first.fields?.length) return { element: el("div", { className }, ...line), update: showLine };

  const children = el("div", { className: "fields" });
  const rows = valueRows(children, tree, path, root);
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
 * @param {Action} action
 * @param {string} path
 * @param {string} root
 */
function actionButton({ label, title, run }, path, root) {
  return el("button", { title, tabIndex: -1, onclick: () => run(path, root) }, label);
}

/**
 * Returns the values whose name contains text. A value that matches only through its fields keeps just those fields.
 * @param {Value[]} values
 * @param {string} text
 * @returns {Value[]}
 */
export function matching(values, text) {
  return values.flatMap((value) => {
    if (value.name.toLowerCase().includes(text.trim().toLowerCase())) return [value];
    const fields = matching(value.fields ?? [], text);
    return fields.length ? [{ ...value, fields }] : [];
  });
}
