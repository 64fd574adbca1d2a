// Table headings that sort when they are clicked.

import { el } from "./dom.js";

/** @import { Settings } from "./settings.js" */

/** A table's order. It is kept in one setting: a column's name, after a minus if it descends. */
export class Order {
  /**
   * @param {Settings} settings
   * @param {string} key
   * @param {string} [fallback] the order until one is chosen
   */
  constructor(settings, key, fallback = "") {
    this.settings = settings;
    this.key = key;
    this.fallback = fallback;
  }

  get column() {
    return (this.settings.get(this.key) || this.fallback).replace(/^-/, "");
  }

  get descending() {
    return (this.settings.get(this.key) || this.fallback).startsWith("-");
  }

  /**
   * @param {string} column
   * @param {string} label
   * @param {boolean} [numeric] its first click then puts the greatest first
   */
  heading(column, label, numeric = false) {
    const button = el("button", { className: "sort", title: `Sort by ${label}` }, label);
    const element = el("th", { className: numeric ? "n" : "" }, button);
    button.onclick = () => {
      const descending = column === this.column ? !this.descending : numeric;
      this.settings.set(this.key, descending ? `-${column}` : column);
    };
    const update = () => {
      element.ariaSort = column !== this.column ? null : this.descending ? "descending" : "ascending";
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
    return list.toSorted((a, b) => {
      const [x = 0, y = 0] = [cellOf(a, column), cellOf(b, column)];
      return (x < y ? -1 : Number(x > y)) * (descending ? -1 : 1);
    });
  }
}
