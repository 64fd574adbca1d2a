// A moment is one state of one world. The page shows one, and every answer says which it is of.

/**
 * @typedef {object} Moment
 * @property {string} source the world's name and instance
 * @property {boolean} past whether it was read from a recording
 * @property {boolean} running whether the world has moved on by the time that the moment is seen
 * @property {string} run empty for a live world
 * @property {string} tick
 * @property {number} step how many of the tick's systems have run, or 0 for all
 * @property {string[]} steps the tick's systems, if each was recorded
 */

/**
 * Where to go in a recording.
 * @typedef {object} Place
 * @property {string} tick
 * @property {number | string} [run] the default is the run on show
 * @property {number} [step] as in a Moment
 */

/**
 * Returns text that is equal for the same moment. All moments of a running world count as one, since no two
 * requests would ever meet the same tick.
 * @param {Moment | undefined} moment
 */
export function keyOf(moment) {
  if (!moment) return "";
  const { source, running, run, tick, step } = moment;
  return running ? source : `${source} ${run} ${tick} ${step}`;
}

/**
 * Returns the parameters with which a route reads a moment.
 * @param {Moment | undefined} moment
 * @returns {Record<string, string>}
 */
export function paramsOf(moment) {
  return moment?.past ? { run: moment.run, tick: moment.tick, step: String(moment.step) } : {};
}

/**
 * Orders two places of one run. It returns a negative number if a is earlier, and 0 if they are the same.
 * @param {Place} a
 * @param {Place} b
 */
export function compare(a, b) {
  if (a.tick !== b.tick) return BigInt(a.tick) < BigInt(b.tick) ? -1 : 1;
  return (a.step || Number.MAX_SAFE_INTEGER) - (b.step || Number.MAX_SAFE_INTEGER);
}
