// Finds the tick at which two running worlds diverge, from the fingerprints that each takes in its own Tick.

import { count, plural } from "../format.js";

/** @typedef {{tick: string, fingerprint: string}} Sample */
/** @typedef {{tick: string, ours: string, theirs: string}} Pair */

/** How many ticks of one world may wait for the other to reach them. */
const MAX_BACKLOG = 100_000;
const PAIRS_SHOWN = 12;

/** Pairs up the fingerprints of two worlds by tick, whichever of them runs ahead. */
export class FingerprintPairs {
  /** @type {Map<string, string>[]} */
  #waiting = [new Map(), new Map()];
  /** @type {Pair[]} */
  latest = [];
  compared = 0;
  diverged = false;

  /**
   * @param {number} side 0 for the displayed world, or 1 for the other
   * @param {Sample[]} samples
   */
  add(side, samples) {
    const own = this.#waiting[side];
    const other = this.#waiting[1 - side];
    for (const { tick, fingerprint } of samples) {
      const counterpart = other.get(tick);
      if (this.diverged || tick === this.latest.at(-1)?.tick) continue;
      if (counterpart === undefined) {
        own.set(tick, fingerprint);
        if (own.size > MAX_BACKLOG) {
          const oldest = own.keys().next().value ?? "";
          own.delete(oldest);
        }
        continue;
      }
      other.delete(tick);
      const ours = side === 0 ? fingerprint : counterpart;
      const theirs = side === 0 ? counterpart : fingerprint;
      this.latest = [...this.latest.slice(1 - PAIRS_SHOWN), { tick, ours, theirs }];
      this.compared++;
      this.diverged = ours !== theirs;
    }
  }

  verdict() {
    const last = this.latest.at(-1);
    const before = this.latest.at(-2);
    if (!last) return "Waiting for a tick that both worlds reach…";
    if (!this.diverged)
      return `The same at tick ${count(last.tick)}, after comparing ${plural(this.compared, "tick")}.`;
    if (!before) return `Already different at tick ${count(last.tick)}, the first that was compared.`;
    if (BigInt(last.tick) - BigInt(before.tick) === 1n) return `They part at tick ${count(last.tick)}.`;
    return `They part after tick ${count(before.tick)} and by tick ${count(last.tick)}.`;
  }
}
