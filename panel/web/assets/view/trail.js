// The selected entity's earlier positions. They come from the recording, and then from live updates.

import { Question } from "../question.js";

/** @import { Page } from "../page.js" */
/** @import { Vec } from "../types.js" */
/** @typedef {{tick: string, position: Vec}} Point */

const MAX_POINTS = 200;

export class Trail {
  /** @type {Point[]} the positions that the live world has sent */
  #seen = [];
  /** @type {Question<{trail: Point[]}>} */
  #recorded;

  /**
   * @param {Page} page
   * @param {() => void} redraw
   */
  constructor(page, redraw) {
    this.page = page;
    const { settings } = page;
    // An error is not shown, as the socket reports the same cause.
    this.#recorded = new Question(page, {
      reads: "moment",
      load: "trail",
      everyMs: Number.POSITIVE_INFINITY,
      wanted: () => page.recording !== undefined && settings.flag("map"),
      params: () => (settings.get("select") ? { of: settings.get("select") } : undefined),
    });
    page.watch(redraw, () => [this.#recorded.answer]);
    page.watch(
      () => {
        this.#seen = [];
      },
      () => [page.source, settings.get("select"), page.moment?.past],
    );
    page.on("update", ({ state, tick, selection }) => {
      const position = selection?.id === settings.get("select") && selection.entity?.position;
      if (state !== "live" || !tick || !position) return;
      const earlier = this.#seen.filter((point) => BigInt(point.tick) < BigInt(tick));
      this.#seen = [...earlier.slice(1 - MAX_POINTS), { tick, position }];
    });
  }

  /** Returns the entity's positions up to the moment on show, oldest first. */
  positions() {
    const { moment } = this.page;
    if (!moment) return [];
    const isSameRun = this.#recorded.moment?.run === moment.run;
    const recorded = isSameRun ? (this.#recorded.answer?.trail ?? []) : [];
    const last = recorded.at(-1)?.tick;
    const since = this.#seen.filter(({ tick }) => !last || BigInt(tick) > BigInt(last));
    const points = [...recorded, ...since].filter(({ tick }) => BigInt(tick) <= BigInt(moment.tick));
    return points.slice(-MAX_POINTS).map(({ position }) => position);
  }
}
