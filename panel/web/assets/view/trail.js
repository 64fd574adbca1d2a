// The selected entity's earlier positions. They come from the recording, and then from live updates.

import { Feed } from "../feed.js";

/** @import { Page } from "../page.js" */
/** @import { Vec } from "../types.js" */
/** @typedef {{tick: string, position: Vec}} Point */

const MAX_POINTS = 200;

export class Trail {
  /** @type {Point[]} */
  #points = [];
  #entityID = "";

  /**
   * @param {Page} page
   * @param {() => void} redraw
   */
  constructor(page, redraw) {
    this.page = page;
    const { settings } = page;
    new Feed(page, {
      route: "trail",
      everyMs: Number.POSITIVE_INFINITY,
      wanted: () => page.recording !== undefined && settings.flag("map"),
      params: () => (settings.get("select") ? { of: settings.get("select") } : undefined),
      /** @param {{trail: Point[]}} answer */
      show: ({ trail }) => {
        const last = trail.at(-1)?.tick;
        const since = page.api.past ? [] : this.#points.filter(({ tick }) => !last || BigInt(tick) > BigInt(last));
        this.#points = [...trail, ...since];
        redraw();
      },
      fail() {}, // the socket reports the same cause
      clear() {},
    });
    settings.watch(["select"], () => {
      if (settings.get("select") === this.#entityID) return;
      this.#entityID = settings.get("select");
      this.#points = [];
    });
    page.on("leave", () => {
      this.#points = [];
    });
    page.on("update", ({ state, tick, selection }) => {
      if (selection?.id !== this.#entityID) return;
      const position = selection.entity?.position;
      if (state !== "live" || !tick || !position) return;
      const earlier = this.#points.filter((point) => BigInt(point.tick) < BigInt(tick));
      this.#points = [...earlier.slice(1 - MAX_POINTS), { tick, position }];
    });
  }

  /** Returns the entity's positions up to the displayed tick, oldest first. */
  positions() {
    const shown = BigInt(this.page.tick || 0);
    return this.#points.filter(({ tick }) => BigInt(tick) <= shown).map(({ position }) => position);
  }
}
