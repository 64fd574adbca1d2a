// The address: the world, the moment, the selection and the user's work. The URL's fragment stores the settings that
// differ from the defaults. A switch is 0 or 1, and a key with … is repeatable. Besides the keys that the picture routes
// take (docs/reference/routes.md#settings), it has these:
//
//   v                                the format, which chooses the defaults; see opening.go
//   world, tick, run, step           the moment on show
//   select                           index.generation:uid; without the UID, whichever that entity has
//   tab, theme                       the open tab; auto, light or dark
//   left, right, grid, map, plots    switches for the parts of the page
//   density, in_view                 switches for the density map, and to spend the budget on what is in view
//   share                            the percentage of the host's time, from 1 to 100
//   hues                             which name has which colour; see hues.go
//   mode, look                       top or orbit; the target's X, Y and Z, the span, yaw, pitch and ground height
//   from, follow                     centre or eye, for distances; a switch to follow the selection
//   placed, doubt_seen               a search for the entities of one position; a switch that hides their warning
//   find, filter, first              the search; switches to draw only its matches, and to find its first tick
//   columns, offset                  the columns and the first row of Find
//   sort, archetypes_by, systems_by  the order of Find, Archetypes and Systems; see sorting.js
//   suspects, against, lead          a switch to look for them; the healthy world; the plot of the last one clicked
//   compare, compare_with            a switch; world:NAME or run:N
//   compare_run                      this world's run
//   compare_exclude, compare_skip, compare_pair_by, compare_tolerance    as for the route diff
//   fields, resources                the filters of the inspector and of Resources
//   series…, series_with…, zoom      a plot over time; a world to lay over it; the first and the last tick
//   heat…                            a heat map's path, or path[*].Field
//   changes_of, changes_in           the resource and the field in Changes
//   whole_run, writes                a switch for Systems; the field whose writers it lists
//   plot, plot_in, plot_log          the field in Plot, its category, and a switch for logarithmic counts

/** @import { World } from "./types.js" */

/** The version of the fragment's format. Users keep links, so never change what a key means. */
const VERSION = "3";
/** Earlier versions have the same keys, and other defaults; see opening.go. */
const EARLIER_VERSIONS = ["1", "2"];
const SAVE_EVERY_MS = 350;
/** A window that is narrower than this opens without the left panel. */
const NARROW_PIXELS = 1000;

/** The keys that the server reads; view.go parses them. */
const SERVER_KEYS = `shapes on off budget distance thickness pooled rank by color color_by hues
  overlays watch labels label_distance label_step uids density select share tick run step`.split(/\s+/);

/** The keys that Back leaves alone, since the user would not expect to lose plots, columns or the layout. */
const LASTING_KEYS = `series series_with heat plots columns watch theme left right share`.split(" ");

const PAGE_DEFAULTS = `mode=top from=centre grid=1 tab=stats theme=auto filter=0 follow=0 left=1 right=1
  in_view=0 color=layers map=1 plots=0 whole_run=0`.replace(/\s+/g, "&");

export class Settings {
  #values = new URLSearchParams(location.hash.slice(1));
  #defaults = new URLSearchParams(PAGE_DEFAULTS);
  /** @type {Pick<World, "defaults" | "opening" | "first_screen">} */
  #ofWorld = { defaults: "", opening: "", first_screen: "" };
  #isNarrow = innerWidth < NARROW_PIXELS;
  /** @type {{keys: string[], listener: () => void}[]} */
  #watchers = [];
  #saveTimer = 0;
  #savedAt = Number.NEGATIVE_INFINITY;
  #visiting = false;
  /** @type {Map<string, string[]>} the lasting keys that the user has set in this world, and their values */
  #lasting = new Map();
  /** The place of the address among this page's entries in the browser's history, and that of the last entry. */
  #depth = Number(history.state?.depth ?? 0);
  #lastDepth = this.#depth;

  constructor() {
    this.#replace(this.#values);
    addEventListener("popstate", ({ state }) => {
      clearTimeout(this.#saveTimer);
      this.#saveTimer = 0;
      this.#depth = state?.depth ?? this.#depth + 1; // without a state, the user has typed the address
      this.#lastDepth = state ? Math.max(this.#lastDepth, this.#depth) : this.#depth;
      history.replaceState({ depth: this.#depth }, "");
      const values = new URLSearchParams(location.hash.slice(1));
      const isSameWorld = values.get("world") === this.#values.get("world");
      if (!state || !isSameWorld) this.#lasting.clear();
      for (const [key, list] of this.#lasting) {
        values.delete(key);
        for (const item of list) values.append(key, item);
      }
      this.#replace(values);
      if (this.#lasting.size) this.#saveSoon();
    });
    history.replaceState({ depth: this.#depth }, "");
  }

  get canGoBack() {
    return this.#depth > 0;
  }

  get canGoForward() {
    return this.#depth < this.#lastDepth;
  }

  /**
   * Makes some changes as one step in the browser's history, so that Back undoes them.
   * @param {() => void} change
   */
  visit(change) {
    if (this.#visiting) return change();
    if (this.#saveTimer) this.#save();
    const before = this.#fragment();
    this.#visiting = true;
    try {
      change();
    } finally {
      this.#visiting = false;
    }
    if (this.#fragment() === before) return;
    this.#depth++;
    this.#lastDepth = this.#depth;
    history.pushState({ depth: this.#depth }, "", this.#fragment());
  }

  /** Whether the link was made by a later release, whose keys this one may not know. */
  get fromLaterRelease() {
    return Number(this.#values.get("v")) > Number(VERSION);
  }

  /** @param {World} world */
  setDefaults(world) {
    this.#ofWorld = world;
    this.#replace(this.#values);
  }

  get #version() {
    const given = this.#values.get("v") ?? "";
    return EARLIER_VERSIONS.includes(given) ? given : VERSION;
  }

  /** Returns the settings that suit this world, which override the host's. Version 1 has none. */
  #openingEntries() {
    if (this.#version === "1") return [];
    if (this.#version === "2") return [...new URLSearchParams(this.#ofWorld.opening)];
    const opening = new URLSearchParams(this.#ofWorld.first_screen);
    if (this.#isNarrow) opening.set("left", "0");
    return [...opening];
  }

  /** @param {string} key */
  get(key) {
    return this.#values.get(key) ?? this.#defaults.get(key) ?? "";
  }

  /** @param {string} key */
  list(key) {
    const source = this.#values.has(key) ? this.#values : this.#defaults;
    return source.getAll(key).filter(Boolean);
  }

  /** @param {string} key */
  flag(key) {
    return this.get(key) === "1";
  }

  /** @param {string} key */
  toggle(key) {
    this.set(key, !this.flag(key));
  }

  /**
   * @param {string} key
   * @param {string | boolean | string[]} value
   */
  set(key, value) {
    const encoded = typeof value === "boolean" ? String(Number(value)) : value;
    const values = [encoded].flat().filter(Boolean);
    const joined = values.join("\n");
    if (joined === this.list(key).join("\n")) return;
    this.#values.delete(key);
    const isDefault = joined === this.#defaults.getAll(key).join("\n");
    if (!isDefault) {
      if (!values.length) this.#values.append(key, ""); // an empty value overrides the default
      for (const item of values) this.#values.append(key, item);
    }
    // Back undoes all of a visit, so a key that a visit sets does not last.
    if (this.#visiting) this.#lasting.delete(key);
    else if (LASTING_KEYS.includes(key)) this.#lasting.set(key, this.#values.getAll(key));
    this.#saveSoon();
    for (const { keys, listener } of this.#watchers) {
      if (!keys.length || keys.includes(key)) listener();
    }
  }

  /**
   * Goes back to the defaults.
   * @param {string[]} keep
   * @param {Record<string, string>} [fresh] values to start with
   */
  reset(keep, fresh = {}) {
    this.#lasting.clear();
    const kept = [...this.#values].filter(([key]) => keep.includes(key));
    this.#replace(new URLSearchParams([...kept, ...Object.entries(fresh)]));
    this.#saveSoon();
  }

  /**
   * Calls the listener now, and whenever one of the keys may have changed. An empty list watches every key.
   * @param {string[]} keys
   * @param {() => void} listener
   */
  watch(keys, listener) {
    this.#watchers.push({ keys, listener });
    listener();
  }

  /** Returns what the server needs to know. */
  forServer() {
    const opening = this.#openingEntries().filter(([key]) => !this.#values.has(key));
    const all = [...opening, ...this.#values];
    const params = new URLSearchParams(all.filter(([key]) => SERVER_KEYS.includes(key)));
    const filters = [this.flag("filter") ? this.get("find") : "", this.get("placed")].filter(Boolean);
    params.set("where", filters.length > 1 ? filters.map((filter) => `(${filter})`).join(" && ") : filters.join());
    // Rank by UID until the user has typed the field to rank by.
    const ranksByField = ["highest", "lowest"].includes(this.get("rank"));
    if (ranksByField && !this.get("by")) params.set("rank", "uid");
    return params;
  }

  /** @param {URLSearchParams} values */
  #replace(values) {
    this.#values = values;
    const opening = new URLSearchParams(this.#openingEntries());
    const base = new URLSearchParams(`${this.#ofWorld.defaults}&${PAGE_DEFAULTS}`);
    const notOverridden = [...base].filter(([key]) => !opening.has(key));
    this.#defaults = new URLSearchParams([...opening, ...notOverridden]);
    for (const { listener } of this.#watchers) listener();
  }

  /** Saves soon. Browsers limit how often the URL may change, and a drag changes a setting on every frame. */
  #saveSoon() {
    const wait = this.#savedAt + SAVE_EVERY_MS - performance.now();
    this.#saveTimer ||= window.setTimeout(() => this.#save(), Math.max(wait, 0));
  }

  #save() {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = 0;
    this.#savedAt = performance.now();
    history.replaceState({ depth: this.#depth }, "", this.#fragment());
  }

  #fragment() {
    const entries = [...this.#values].filter(([key]) => key !== "v");
    const params = new URLSearchParams([["v", this.#version], ...entries]);
    return `#${params.toString().replace(/%2C|%3A/g, decodeURIComponent)}`; // keeps "," and ":" readable
  }
}
