// Finds the tick at which two running worlds part, from the fingerprints that each takes in its own Tick.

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
  parted = false;

  /**
   * @param {number} side
   * @param {Sample[]} samples
   */
  add(side, samples) {
    const [own, other] = [this.#waiting[side], this.#waiting[1 - side]];
    for (const { tick, fingerprint } of samples) {
      const counterpart = other.get(tick);
      if (this.parted || tick === this.latest.at(-1)?.tick) continue;
      if (counterpart === undefined) {
        own.set(tick, fingerprint);
        if (own.size > MAX_BACKLOG) own.delete(own.keys().next().value ?? "");
        continue;
      }
      other.delete(tick);
      const [ours, theirs] = side ? [counterpart, fingerprint] : [fingerprint, counterpart];
      this.latest = [...this.latest.slice(1 - PAIRS_SHOWN), { tick, ours, theirs }];
      this.compared++;
      this.parted = ours !== theirs;
    }
  }

  verdict() {
    const [last, before] = [this.latest.at(-1), this.latest.at(-2)];
    if (!last) return "Waiting for a tick that both worlds reach…";
    if (!this.parted) return `The same at tick ${count(last.tick)}, after comparing ${plural(this.compared, "tick")}.`;
    if (!before) return `Already different at tick ${count(last.tick)}, the first that was compared.`;
    if (BigInt(last.tick) - BigInt(before.tick) === 1n) return `They part at tick ${count(last.tick)}.`;
    return `They part after tick ${count(before.tick)} and by tick ${count(last.tick)}.`;
  }
}
