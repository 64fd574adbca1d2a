// The page's state. It lives in the URL's fragment, as its differences from the host's defaults.

/** The format of the fragment. Links are kept by users: never change what a key means. */
const VERSION = "1";
const SAVE_AFTER_MS = 150;

/** The keys that the server reads; view.go parses them. */
const SERVER_KEYS = `shapes on off budget distance thickness pooled rank by
  overlays watch labels label_distance label_step uids density select share tick run`.split(/\s+/);

const PAGE_DEFAULTS = "mode=top&from=centre&grid=1&tab=stats&theme=auto&filter=0&follow=0&left=1&right=1";

export class Settings {
  #values = new URLSearchParams(location.hash.slice(1));
  #defaults = new URLSearchParams(PAGE_DEFAULTS);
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

  /** @param {string} query the host's defaults */
  setDefaults(query) {
    this.#defaults = new URLSearchParams(`${query}&${PAGE_DEFAULTS}`);
    this.#replace(this.#values);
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
   */
  reset(keep) {
    this.#replace(new URLSearchParams([...this.#values].filter(([key]) => keep.includes(key))));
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
    const params = new URLSearchParams([...this.#values].filter(([key]) => SERVER_KEYS.includes(key)));
    params.set("where", this.flag("filter") ? this.get("find") : "");
    if (["highest", "lowest"].includes(this.get("rank")) && !this.get("by")) params.set("rank", "uid"); // not yet typed
    return params;
  }

  /** @param {URLSearchParams} values */
  #replace(values) {
    this.#values = values;
    for (const { listener } of this.#watchers) listener();
  }

  // Browsers limit how often the address may change, and a drag changes it on every frame.
  #saveSoon() {
    this.#saveTimer ||= window.setTimeout(() => {
      this.#saveTimer = 0;
      const params = new URLSearchParams([["v", VERSION], ...[...this.#values].filter(([key]) => key !== "v")]);
      history.replaceState(null, "", `#${params.toString().replace(/%2C|%3A/g, decodeURIComponent)}`);
    }, SAVE_AFTER_MS);
  }
}
