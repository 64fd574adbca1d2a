// The search box. It takes an expression, or a UID to inspect.

import { APIError, messageOf, Poller } from "../api.js";
import { byId, el, Rows, setText } from "../dom.js";
import { count, plural, short } from "../format.js";
import { idOf } from "../page.js";

/** @import { Page } from "../page.js" */
/** @import { Entity } from "../types.js" */

const LIMIT = 100;

/** @param {Page} page */
export function mountFind(page) {
  const { settings, api } = page;
  const box = byId("search", HTMLInputElement);
  const rows = entityRows(page, byId("matches"), (/** @type {Entity} */ entity) => entity, placeOf);
  let shown = "";

  /**
   * @param {string} headline
   * @param {Entity[]} entities
   */
  const show = (headline, entities, problem = "") => {
    setText(byId("find-count"), headline);
    setText(byId("find-error"), problem);
    box.ariaInvalid = String(problem !== "");
    rows.show(entities);
    page.emit("matches", entities);
  };
  const poller = new Poller({
    route: "find",
    wanted: () => page.showing("find") && settings.get("find") !== "",
    load: () => api.call("find", { where: settings.get("find"), limit: String(LIMIT) }),
    /** @param {{matched: number, entities: Entity[], left_out?: string}} found */
    show({ matched, entities, left_out }) {
      const part = matched > entities.length ? `, first ${count(entities.length)} by UID` : "";
      show(plural(matched, "match", "matches") + part, entities);
      setText(byId("find-error"), left_out ?? "");
    },
    fail: (error) => show("", [], explain(error, settings.get("find"))),
  });

  byId("search-form").onsubmit = (event) => {
    event.preventDefault();
    const text = box.value.trim();
    const uid = /^#?(-?\d+)$/.exec(text)?.[1];
    if (uid) {
      page.attempt(async () => page.select((await api.call(`uid/${uid}`)).entity, true));
      return;
    }
    settings.set("find", text);
    if (text) page.show("find");
  };
  box.addEventListener("input", () => box.value === "" && settings.set("find", ""));
  byId("find-tripwire").onclick = () => {
    byId("tripwire-where", HTMLInputElement).value = settings.get("find");
    page.show("tripwires");
    byId("tripwire-name").focus();
  };

  settings.watch(["find", "tab", "right"], () => {
    const where = settings.get("find");
    byId("find-help").hidden = where !== "";
    byId("find-tools").hidden = where === "";
    if (where !== shown) {
      box.value = shown = where;
      show("", []);
    }
    // Marks that are no longer refreshed would point at the wrong places.
    if (!page.showing("find")) page.emit("matches", []);
    poller.refresh();
  });
  page.on("wake", () => poller.refresh());
  page.on("leave", () => show("", []));
}

/**
 * Returns an error's message, under the expression and a caret if it has a column.
 * @param {unknown} error
 * @param {string} expression
 */
export function explain(error, expression) {
  if (!(error instanceof APIError) || !error.column) return messageOf(error);
  const characters = [...expression];
  const start = Math.max(error.column - 36, 0);
  return `${characters.slice(start, start + 56).join("")}\n${"^".padStart(error.column - start)}\n${error.message}`;
}

/**
 * Makes a list of entities that can be clicked and flown to.
 * @template T
 * @param {Page} page
 * @param {Element} list
 * @param {(data: T) => Entity} entityOf
 * @param {(data: T) => string} detailOf
 * @returns {Rows<T>}
 */
export function entityRows(page, list, entityOf, detailOf) {
  /** @param {T} first */
  const create = (first) => {
    let entity = entityOf(first);
    const detail = el("span", { className: "detail" });
    const element = el("button", { className: "entity" }, el("b", {}, `#${entity.uid}`), detail);
    element.onclick = () => {
      // The list may be a second old, or far older for a tripwire: fly to where the entity is now.
      page.select(entity, false);
      const params = { generation: String(entity.generation) };
      page.attempt(async () => page.select((await page.api.call(`entity/${entity.index}`, params)).entity, true));
    };
    return {
      element,
      /** @param {T} data */
      update(data) {
        entity = entityOf(data);
        setText(detail, detailOf(data));
      },
    };
  };
  return new Rows(list, (data) => idOf(entityOf(data)), create);
}

/** @param {Entity} entity */
function placeOf({ position }) {
  return position ? `at ${position.map((x) => short(x, 6)).join(", ")}` : "no finite position";
}
