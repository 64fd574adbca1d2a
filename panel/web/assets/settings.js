// The page's state. It lives in the URL's fragment, as its differences from the host's defaults.

/** The format of the fragment. Links are kept by users: never change what a key means. */
const VERSION = "2";
/** Format 1 has the same keys, but starts from the library's defaults, and not from the opening. */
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
  #ofHost = "";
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
   * @param {string} opening what suits this world, over those
   */
  setDefaults(defaults, opening) {
    [this.#ofHost, this.#opening] = [defaults, new URLSearchParams(opening)];
    this.#replace(this.#values);
  }

  get #version() {
    return this.#values.get("v") === FIRST_VERSION ? FIRST_VERSION : VERSION;
  }

  /** Returns the part of the opening that applies. */
  #opened() {
    return this.#version === FIRST_VERSION ? [] : [...this.#opening];
  }

  /** @param {string} key */
  get(key) {
    return this.#values.get(key) ?? this.#defaults.get(key) ?? "";
  }

  /** @param {string} key */
  list(key) {
    return (this.#values.has(key) ? this.#values : this.#defaults).getAll(key).filter(Boolean);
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
    const values = [typeof value === "boolean" ? String(Number(value)) : value].flat().filter(Boolean);
    const joined = values.join("\n");
    if (joined === this.list(key).join("\n")) return;
    this.#values.delete(key);
    if (joined !== this.#defaults.getAll(key).join("\n")) {
      for (const one of values.length ? values : [""]) this.#values.append(key, one);
    }
    this.#saveSoon();
    for (const { keys, listener } of this.#watchers) if (!keys.length || keys.includes(key)) listener();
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
   * Calls the listener now, and whenever one of the keys may have changed. No keys means any.
   * @param {string[]} keys
   * @param {() => void} listener
   */
  watch(keys, listener) {
    this.#watchers.push({ keys, listener });
    listener();
  }

  /** Returns what the server needs to know. */
  forServer() {
    const all = [...this.#opened().filter(([key]) => !this.#values.has(key)), ...this.#values];
    const params = new URLSearchParams(all.filter(([key]) => SERVER_KEYS.includes(key)));
    params.set("where", this.flag("filter") ? this.get("find") : "");
    if (["highest", "lowest"].includes(this.get("rank")) && !this.get("by")) params.set("rank", "uid"); // not yet typed
    return params;
  }

  /** @param {URLSearchParams} values */
  #replace(values) {
    this.#values = values;
    const opened = new URLSearchParams(this.#opened());
    const others = [...new URLSearchParams(`${this.#ofHost}&${PAGE_DEFAULTS}`)].filter(([key]) => !opened.has(key));
    this.#defaults = new URLSearchParams([...opened, ...others]);
    for (const { listener } of this.#watchers) listener();
  }

  // Browsers limit how often the address may change, and a drag changes it on every frame.
  #saveSoon() {
    this.#saveTimer ||= window.setTimeout(() => {
      this.#saveTimer = 0;
      const params = new URLSearchParams([["v", this.#version], ...[...this.#values].filter(([key]) => key !== "v")]);
      history.replaceState(null, "", `#${params.toString().replace(/%2C|%3A/g, decodeURIComponent)}`);
    }, SAVE_AFTER_MS);
  }
}
