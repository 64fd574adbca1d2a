// The page's settings. The URL's fragment stores those that differ from the host's defaults.

/** The version of the fragment's format. Users keep links, so never change what a key means. */
const VERSION = "2";
/** Version 1 has the same keys, but its defaults are the library's, without the world's opening settings. */
const FIRST_VERSION = "1";
const SAVE_AFTER_MS = 150;

/** The keys that the server reads; view.go parses them. */
const SERVER_KEYS = `shapes on off budget distance thickness pooled rank by color color_by
  overlays watch labels label_distance label_step uids density select share tick run step`.split(/\s+/);

const PAGE_DEFAULTS = `mode=top from=centre grid=1 tab=stats theme=auto filter=0 follow=0 left=1 right=1
  in_view=0 color=layers map=1 plots=0 whole_run=0`.replace(/\s+/g, "&");

export class Settings {
  #values = new URLSearchParams(location.hash.slice(1));
  #defaults = new URLSearchParams(PAGE_DEFAULTS);
  #hostDefaults = "";
  #opening = new URLSearchParams();
  /** @type {{keys: string[], listener: () => void}[]} */
  #watchers = [];
  #saveTimer = 0;

  constructor() {
    addEventListener("hashchange", () => this.#replace(new URLSearchParams(location.hash.slice(1))));
  }

  /** Whether the link was made by a later release, whose keys this one may not know. */
  get fromLaterRelease() {
    return Number(this.#values.get("v")) > Number(VERSION);
  }

  /**
   * @param {string} defaults the host's settings
   * @param {string} opening settings that suit this world, which override the host's
   */
  setDefaults(defaults, opening) {
    this.#hostDefaults = defaults;
    this.#opening = new URLSearchParams(opening);
    this.#replace(this.#values);
  }

  get #version() {
    return this.#values.get("v") === FIRST_VERSION ? FIRST_VERSION : VERSION;
  }

  /** Returns the opening settings, or none for a version 1 link. */
  #openingEntries() {
    return this.#version === FIRST_VERSION ? [] : [...this.#opening];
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
    params.set("where", this.flag("filter") ? this.get("find") : "");
    // Rank by UID until the user has typed the field to rank by.
    const ranksByField = ["highest", "lowest"].includes(this.get("rank"));
    if (ranksByField && !this.get("by")) params.set("rank", "uid");
    return params;
  }

  /** @param {URLSearchParams} values */
  #replace(values) {
    this.#values = values;
    const opening = new URLSearchParams(this.#openingEntries());
    const base = new URLSearchParams(`${this.#hostDefaults}&${PAGE_DEFAULTS}`);
    const notOverridden = [...base].filter(([key]) => !opening.has(key));
    this.#defaults = new URLSearchParams([...opening, ...notOverridden]);
    for (const { listener } of this.#watchers) listener();
  }

  /** Saves after a delay. Browsers limit how often the URL may change, and a drag changes a setting on every frame. */
  #saveSoon() {
    if (this.#saveTimer) return;
    this.#saveTimer = window.setTimeout(() => {
      this.#saveTimer = 0;
      const entries = [...this.#values].filter(([key]) => key !== "v");
      const params = new URLSearchParams([["v", this.#version], ...entries]);
      const fragment = params.toString().replace(/%2C|%3A/g, decodeURIComponent); // keeps "," and ":" readable
      history.replaceState(null, "", `#${fragment}`);
    }, SAVE_AFTER_MS);
  }
}
