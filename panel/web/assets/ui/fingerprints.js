// Finds the tick at which two running worlds diverge, from the fingerprints that each takes in its own Tick.

import { count, plural } from "../format.js";

/** @import { Asking } from "../question.js" */
/** @typedef {{verdict: string, diverged: boolean, latest: Pair[]}} Fingerprints */
/** @typedef {{tick: string, fingerprint: string}} Sample */
/** @typedef {{tick: string, ours: string, theirs: string}} Pair */

/** How many ticks of one world may wait for the other to reach them. */
const MAX_BACKLOG = 100_000;
const PAIRS_SHOWN = 12;

/**
 * Takes the fingerprints of two worlds until they differ, or the request is given up.
 * @param {Asking<unknown>["call"]} call
 * @param {string[]} worlds
 * @param {string[]} exclusions
 * @param {(fingerprints: Fingerprints) => void} report
 * @returns {Promise<Fingerprints>}
 */
export async function compareFingerprints(call, worlds, exclusions, report) {
  const pairs = new FingerprintPairs();
  /** The tick at which each world is paused, or empty while it runs. */
  const pausedAt = ["", ""];
  let isOver = false;
  const result = () => {
    const paused = worlds.flatMap((name, side) =>
      pausedAt[side] ? [`${name} is paused at tick ${count(pausedAt[side])}`] : [],
    );
    const isStuck = paused.length > 0 && !pairs.diverged && pausedAt[0] !== pausedAt[1];
    const why = isStuck ? ` Only ticks that both reach can be compared, and ${paused.join(" and ")}.` : "";
    return { verdict: pairs.verdict() + why, diverged: pairs.diverged, latest: pairs.latest };
  };
  /** @type {(world: string, side: number) => Promise<void>} */
  const follow = async (world, side) => {
    const params = new URLSearchParams([...exclusions.map((name) => ["exclude", name]), ["world", world]]);
    params.set("ticks", "1000");
    while (!isOver) {
      const { fingerprints, paused } = await call("fingerprints", params);
      if (isOver) return;
      pausedAt[side] = paused ? fingerprints.at(-1).tick : "";
      pairs.add(side, fingerprints);
      report(result());
      isOver = pairs.diverged;
    }
  };
  report(result());
  try {
    await Promise.race(worlds.map(follow));
  } finally {
    isOver = true;
  }
  return result();
}

/** Pairs up the fingerprints of two worlds by tick, whichever of them runs ahead. */
class FingerprintPairs {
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
