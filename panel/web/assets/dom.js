// Helpers that build elements. The page never parses a string as HTML, so text from the world cannot inject markup.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
export function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/**
 * Makes the browser download a file.
 * @param {Blob} content
 * @param {string} name
 */
export function saveFile(content, name) {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Finds an element of index.html.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`index.html lacks #${id}`);
  return /** @type {T} */ (element);
}

/**
 * Sets an element's text. It does nothing if the text is unchanged, so that the user's selection survives.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Fills a picker and selects a value. A value that is not among the options is added, so that it is always visible.
 * @param {HTMLSelectElement} select
 * @param {[value: string, label: string][]} options
 * @param {string} value
 */
export function setOptions(select, options, value) {
  const isListed = options.some(([known]) => known === value);
  const all = isListed ? options : [...options, [value, value]];
  const signature = JSON.stringify(all);
  if (select.dataset.options !== signature) {
    select.dataset.options = signature;
    select.replaceChildren(...all.map(([key, label]) => new Option(label, key)));
  }
  if (select.value !== value) select.value = value;
}

/**
 * @template T
 * @typedef {object} Row
 * @property {Element} element
 * @property {(data: T) => void} [update]
 * @property {() => void} [dispose] is called when the row has left the list
 */

/**
 * Shows a list of data as the children of an element. A row's element is reused while its key stays in
 * the list, so focus, hover and open state survive live updates.
 * @template T
 */
export class Rows {
  /** @type {Map<string, Row<T>>} */
  #rows = new Map();

  /**
   * @param {Element} parent
   * @param {(data: T) => string} keyOf
   * @param {(data: T) => Row<T>} create
   */
  constructor(parent, keyOf, create) {
    this.parent = parent;
    this.keyOf = keyOf;
    this.create = create;
  }

  /** @param {T[]} list */
  show(list) {
    const old = this.#rows;
    this.#rows = new Map();
    for (const data of list) {
      let key = this.keyOf(data);
      while (this.#rows.has(key)) key += "'"; // makes a duplicate key unique
      const row = old.get(key) ?? this.create(data);
      old.delete(key);
      this.#rows.set(key, row);
      row.update?.(data);
    }
    for (const row of old.values()) {
      row.element.remove();
      row.dispose?.();
    }
    // Move only the elements that are out of order.
    let next = this.parent.firstElementChild;
    if (next?.tagName === "THEAD") next = next.nextElementSibling;
    for (const { element } of this.#rows.values()) {
      if (element === next) next = element.nextElementSibling;
      else this.parent.insertBefore(element, next);
    }
  }
}

/**
 * Makes a table row whose cells are text.
 * @template T
 * @param {string[]} classes one for each cell
 * @param {(data: T) => (string | null)[]} texts returns each cell's text, or null to leave that cell alone
 */
export function textRow(classes, texts) {
  const cells = classes.map((className) => el("td", { className }));
  return {
    element: el("tr", {}, ...cells),
    cells,
    /** @param {T} data */
    update(data) {
      for (const [i, text] of texts(data).entries()) {
        if (text !== null) setText(cells[i], text);
      }
    },
  };
}

/**
 * Lets a long path, or a combination of flags, wrap between its parts.
 * @param {string} text
 */
export function breakable(text) {
  return text.split(/(?<=[|,])|(?<=\.)(?=\D)/).flatMap((part) => [part, el("wbr")]);
}

/**
 * Makes a table cell for a path or a value. It shows a few lines, and has the rest in its tip.
 * @param {string} text
 */
export function longCell(text) {
  return el("td", { className: "mono long", title: text }, el("div", {}, ...breakable(text)));
}
