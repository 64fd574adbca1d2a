// Table headings that sort when they are clicked.

import { el } from "./dom.js";

/** @import { Settings } from "./settings.js" */

/**
 * A table's sort order. One setting stores it: the column's name, after a minus for descending order. If the name
 * itself starts with a sign, a plus stands for ascending order.
 */
export class Order {
  /**
   * @param {Settings} settings
   * @param {string} key
   * @param {string} [fallback] the order to use until the user chooses one
   */
  constructor(settings, key, fallback = "") {
    this.settings = settings;
    this.key = key;
    this.fallback = fallback;
  }

  get column() {
    return (this.settings.get(this.key) || this.fallback).replace(/^-|^\+(?=[-+])/, "");
  }

  get descending() {
    return (this.settings.get(this.key) || this.fallback).startsWith("-");
  }

  /**
   * @param {string} column
   * @param {string} label
   * @param {boolean} [numeric] whether the column holds numbers, which the first click sorts in descending order
   */
  heading(column, label, numeric = false) {
    const button = el("button", { className: "sort", title: `Sort by ${label}` }, label);
    const element = el("th", { className: numeric ? "n" : "" }, button);
    button.onclick = () => {
      const descending = column === this.column ? !this.descending : numeric;
      const ascending = /^[-+]/.test(column) ? `+${column}` : column;
      this.settings.set(this.key, descending ? `-${column}` : ascending);
    };
    const update = () => {
      const direction = this.descending ? "descending" : "ascending";
      element.ariaSort = column === this.column ? direction : null;
    };
    return { element, update };
  }

  /**
   * Fills a row with headings that never change.
   * @param {Element} row
   * @param {[column: string, label: string, numeric?: boolean][]} columns
   */
  head(row, columns) {
    const headings = columns.map((column) => this.heading(...column));
    row.replaceChildren(...headings.map(({ element }) => element));
    for (const { update } of headings) this.settings.watch([this.key], update);
  }

  /**
   * @template T
   * @param {T[]} list
   * @param {(row: T, column: string) => number | string | undefined} cellOf
   */
  sorted(list, cellOf) {
    const { column, descending } = this;
    const sign = descending ? -1 : 1;
    return list.toSorted((a, b) => {
      const x = cellOf(a, column) ?? 0;
      const y = cellOf(b, column) ?? 0;
      if (x < y) return -sign;
      if (x > y) return sign;
      return 0;
    });
  }
}
