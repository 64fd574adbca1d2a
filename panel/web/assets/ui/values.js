// A tree of components or resources and their fields, updated in place.

import { el, Rows, setText } from "../dom.js";
import { isWithin } from "../recording.js";
import { openMenu } from "./menu.js";

/** @import { Page } from "../page.js" */
/** @import { Entity, Value } from "../types.js" */

/**
 * @typedef {object} Tree
 * @property {Page} page
 * @property {Action[]} actions
 * @property {() => string} marked returns the path of the field to point out, or empty
 */

/**
 * An entry in a field's menu.
 * @typedef {object} Action
 * @property {string} label
 * @property {(value: Value) => boolean} [offered] whether it suits a value; by default it does
 * @property {boolean} [includesRoot] whether it is also offered for a whole component or resource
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
  // A row named "…" stands for the elements that were left out, so it has no actions.
  if (first.name !== "…") line.push(menuButton(tree, first, isWhole, path, root));
  const className = isRoot ? "value root" : "value";
  /** @type {Entity | undefined} */
  let target;
  /** The index and generation of a dead target. The recording may show how it was removed. */
  let dead = "";
  link.onclick = () => {
    if (target) tree.page.nav.select(target, false);
    else tree.page.nav.showHistory(dead);
  };

  const row = el(first.fields?.length ? "summary" : "div", { className }, ...line);

  /** @param {Value} value */
  const showLine = (value) => {
    const isMarked = tree.marked() === path;
    if (isMarked && !row.classList.contains("marked")) {
      requestAnimationFrame(() => row.scrollIntoView({ block: "nearest" }));
    }
    row.classList.toggle("marked", isMarked);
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
  if (!first.fields?.length) return { element: row, update: showLine };

  const children = el("div", { className: "fields" });
  const rows = valueRows(children, tree, path, root);
  const element = el("details", { open: isRoot }, row, children);
  let fields = first.fields;
  let openedFor = "";
  element.ontoggle = () => rows.show(element.open ? fields : []);
  return {
    element,
    /** @param {Value} value */
    update(value) {
      showLine(value);
      fields = value.fields ?? [];
      if (openedFor !== tree.marked() && tree.marked() !== path && isWithin(tree.marked(), path)) element.open = true;
      openedFor = tree.marked();
      if (element.open) rows.show(fields);
    },
  };
}

/**
 * Makes the button that opens a field's menu. The up and down arrows move between the buttons of a tree.
 * @param {Tree} tree
 * @param {Value} value
 * @param {boolean} isWhole whether the value is a whole component or resource that has fields
 * @param {string} path
 * @param {string} root
 */
function menuButton({ actions }, value, isWhole, path, root) {
  const button = el("button", { className: "actions", ariaLabel: `Actions for ${path}`, ariaHasPopup: "menu" });
  button.onclick = () => {
    const suitable = actions.filter(
      ({ includesRoot, offered }) => (includesRoot || !isWhole) && (offered?.(value) ?? true),
    );
    const entries = suitable.map(({ label, run }) => ({ label, run: () => run(path, root) }));
    openMenu(button, entries);
  };
  button.onkeydown = (event) => {
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const all = [...(button.closest(".tree")?.querySelectorAll("button") ?? [])].filter((other) =>
      other.matches(".actions"),
    );
    all[all.indexOf(button) + direction]?.focus();
  };
  return button;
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
