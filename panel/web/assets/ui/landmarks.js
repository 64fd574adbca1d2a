// The trips, panics, gaps and the divergence, along the timeline.

import { byId, el, Rows } from "../dom.js";
import { count } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { Mark, Run } from "../types.js" */

/**
 * @typedef {object} Landmark
 * @property {string} kind
 * @property {string} tick
 * @property {string} title
 * @property {number} left in percent of the track
 * @property {number} width in percent of the track
 */

const MAX_LANDMARKS = 200;

/**
 * Returns the tick at the right end of the timeline, which may be one that did not finish.
 * @param {Run} run
 */
export function endOf(run) {
  return run.unfinished ?? run.last;
}

/**
 * Returns where a mark goes. A panic has the number of the last tick that ended, so one that ended the run is moved
 * to the tick that it happened in.
 * @param {Mark} mark
 * @param {Run} run
 */
function placeOf({ kind, tick }, { last, unfinished, recorded }) {
  if (kind !== "panic") return { tick, when: "At" };
  const endedRun = !recorded || BigInt(tick) >= BigInt(last);
  return unfinished !== undefined && endedRun ? { tick: unfinished, when: "In" } : { tick, when: "After" };
}

export class Landmarks {
  /** @type {(Mark & {run: string}) | undefined} */
  #divergence;

  /** @param {Page} page */
  constructor(page) {
    page.on("divergence", (mark) => {
      this.#divergence = mark && { ...mark, run: page.run };
    });
    this.rows = new Rows(
      byId("landmarks"),
      (/** @type {Landmark} */ landmark) => landmark.title,
      ({ kind, tick, title }) => {
        const element = el(kind === "gap" ? "i" : "button", { title, ariaLabel: title });
        element.dataset.kind = kind;
        element.onclick = () => {
          page.emit("seek", { tick });
          if (kind === "panic") page.toast(title);
        };
        return {
          element,
          update({ left, width }) {
            element.style.left = `${left}%`;
            if (width) element.style.width = `${width}%`;
          },
        };
      },
    );
  }

  /** @param {Run} run */
  show(run) {
    const { first, gaps, marks } = run;
    const length = Number(endOf(run)) - Number(first) || 1;
    /** @type {(from: string, to: string) => number} */
    const percent = (from, to) => (100 * Number(BigInt(to) - BigInt(from))) / length;
    const gapLandmarks = gaps.slice(-MAX_LANDMARKS).map(({ after, before, reason }) => ({
      kind: "gap",
      tick: after,
      title: `Skipped between ticks ${count(after)} and ${count(before)}, since ${reason}`,
      left: percent(first, after),
      width: percent(after, before),
    }));

    const shownMarks = marks.slice(-MAX_LANDMARKS);
    const divergence = this.#divergence;
    if (divergence?.run === String(run.run) && percent(first, divergence.tick) >= 0) shownMarks.push(divergence);
    const markLandmarks = shownMarks.map((mark) => {
      const { tick, when } = placeOf(mark, run);
      const title = `${when} tick ${count(tick)}: ${mark.text}`;
      return { kind: mark.kind, tick, title, left: percent(first, tick), width: 0 };
    });
    this.rows.show([...gapLandmarks, ...markLandmarks]);
  }
}
