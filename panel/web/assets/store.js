// Tells the parts of the page when its state has changed, or an event has happened.

/** @import { Update } from "./types.js" */

/**
 * One-off events, which leave nothing in the state.
 * @typedef {object} Events
 * @property {Update} update a message has arrived, with a frame to draw
 * @property {void} hurry something changed that the server should hear of now
 * @property {void} fly move the camera to the selected entity
 */

export class Store {
  /** @type {Set<() => void>} */
  #watchers = new Set();
  #scheduled = false;
  /** @type {Map<string, ((value: any) => void)[]>} */
  #listeners = new Map();

  /**
   * Calls draw soon, and after every change of the state. With inputs, it calls draw only if one of those has
   * changed. It returns a function that ends this.
   * @param {() => void} draw
   * @param {() => unknown[]} [inputs]
   */
  watch(draw, inputs) {
    /** @type {unknown[] | undefined} */
    let last;
    const watcher = () => {
      const now = inputs?.();
      if (now?.every((input, i) => last && Object.is(input, last[i]))) return;
      last = now;
      draw();
    };
    this.#watchers.add(watcher);
    this.changed();
    return () => this.#watchers.delete(watcher);
  }

  /** Draws the page again, once the present batch of changes is complete. */
  changed() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      for (const watcher of this.#watchers) {
        try {
          watcher();
        } catch (error) {
          reportError(error); // the parts after it must not go on showing an earlier moment
        }
      }
    });
  }

  /**
   * @template {keyof Events} K
   * @param {K} name
   * @param {(value: Events[K]) => void} listener
   */
  on(name, listener) {
    const earlier = this.#listeners.get(name) ?? [];
    this.#listeners.set(name, [...earlier, listener]);
  }

  /**
   * @template {keyof Events} K
   * @param {K} name
   * @param {Events[K]} [value]
   */
  emit(name, value) {
    for (const listener of this.#listeners.get(name) ?? []) listener(value);
  }
}
