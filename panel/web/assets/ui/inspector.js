// The selected entity.

import { byId, setText } from "../dom.js";
import { idOf, labelOf } from "../page.js";
import { showChanges } from "./changes.js";
import { addOverlay } from "./overlays.js";
import { addSeries } from "./plots.js";
import { matching, valueRows } from "./values.js";

/** @import { Page } from "../page.js" */
/** @import { Selection, Value } from "../types.js" */

/** @param {Page} page */
export function mountInspector(page) {
  const { settings } = page;
  const panel = byId("inspector");
  const filter = byId("inspector-filter", HTMLInputElement);
  /** @type {Selection} */
  let selected = { id: "" };
  /** @type {Value[]} */
  let components = [];
  const visits = new Visits(page);
  const rows = valueRows(byId("components"), { page, actions: fieldActions(page, () => selected.category ?? "") });

  const show = (values = components) => {
    components = values;
    rows.show(matching(components, filter.value));
  };
  filter.oninput = () => show();
  byId("fly").onclick = () => page.emit("fly");
  byId("show-changes").onclick = () => showChanges(page, "", "");
  byId("successor").onclick = () => {
    if (selected.successor) page.select(selected.successor, false);
  };
  byId("deselect").onclick = () => page.setSelection("");

  settings.watch(["select"], () => {
    const id = settings.get("select");
    if (id === selected.id) return;
    selected = { id };
    const [handle, uid] = id.split(":");
    panel.hidden = !id;
    panel.classList.remove("gone");
    setText(byId("entity-uid"), uid ? `#${uid}` : "Entity");
    setText(byId("entity-id"), `index ${handle.replace(".", " · generation ")}`);
    if (id) visits.add(id);
    else settings.set("follow", false);
    show([]);
  });

  page.on("leave", () => show([]));
  page.on("update", ({ state, selection }) => {
    if (selection?.id !== selected.id) return;
    // An ID from a link may lack the UID. Add it, so that an entity that later takes the same index and
    // generation is not mistaken for this one.
    if (selection.entity && !selection.entity.lacks_uid && !selection.id.includes(":")) {
      visits.dropLast();
      settings.set("select", idOf(selection.entity));
      return;
    }
    selected = { ...selection, category: selection.category ?? selected.category };
    panel.classList.toggle("gone", selection.gone ?? false);
    for (const id of ["fly", "follow"]) byId(id, HTMLButtonElement).disabled = !selection.entity?.position;
    byId("replaced").hidden = !selection.successor;
    setText(byId("successor"), selection.successor ? labelOf(selection.successor) : "");
    if (selection.gone && state === "past") show([]); // the components on screen may be from a later tick
    if (selection.components) show(selection.components);
  });
}

/**
 * @param {Page} page
 * @param {() => string} category returns the selected entity's category
 * @returns {import("./values.js").Action[]}
 */
function fieldActions(page, category) {
  const { settings } = page;
  return [
    { label: "label", title: "Show it above each entity", run: (path) => addOverlay(page, `${category()}:${path}`) },
    {
      label: "plot",
      title: "Plot it over the category",
      run(path) {
        settings.set("plot_in", category());
        settings.set("plot", path);
        page.show("plot");
      },
    },
    {
      label: "colour",
      title: "Colour the view by it",
      run(path) {
        settings.set("color_by", path);
        settings.set("color", "field");
      },
    },
    {
      label: "over time",
      title: "Plot it over time",
      run(path) {
        const [handle, uid] = settings.get("select").split(":");
        addSeries(page, uid ? `#${uid} ${path}` : `${handle} ${path}`);
      },
    },
    {
      label: "who changed this?",
      title: "List its changes",
      includesRoot: true,
      run: (path) => showChanges(page, "", path),
    },
  ];
}

/** The entities that have been inspected, for going back and forward. */
class Visits {
  /** @type {string[]} */
  #ids = [];
  #at = -1;
  #world = "";

  /** @param {Page} page */
  constructor(page) {
    /** @param {1 | -1} direction */
    const go = (direction) => {
      this.#at += direction;
      page.setSelection(this.#ids[this.#at]);
    };
    byId("entity-back").onclick = () => go(-1);
    byId("entity-on").onclick = () => go(1);
    page.on("world", ({ name }) => {
      if (this.#world && this.#world !== name) {
        this.#ids = [];
        this.#at = -1;
        if (page.settings.get("select")) this.add(page.settings.get("select"));
      }
      this.#world = name;
    });
  }

  /** @param {string} id */
  add(id) {
    if (id !== this.#ids[this.#at]) {
      // A new visit replaces the forward history.
      this.#at++;
      this.#ids.splice(this.#at, this.#ids.length, id);
    }
    byId("entity-back", HTMLButtonElement).disabled = this.#at < 1;
    byId("entity-on", HTMLButtonElement).disabled = this.#at === this.#ids.length - 1;
  }

  dropLast() {
    this.#at = Math.max(this.#at - 1, -1);
  }
}
