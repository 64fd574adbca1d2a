// What the server sends. The Go side is in update.go and in package debugcore.

/** @typedef {[number, number, number]} Vec */

/**
 * @typedef {object} Axes
 * @property {Vec} right in the plan view
 * @property {Vec} forward towards the top of the plan view
 * @property {Vec} up out of the ground
 * @property {Vec} ground_u where a yaw of 0 points
 * @property {Vec} ground_v where it turns to
 */

/**
 * @typedef {object} World
 * @property {string} name
 * @property {Axes} axes
 * @property {boolean} flat
 * @property {number} unit world units in a metre
 * @property {Vec} origin what positions are measured from
 * @property {string} position
 * @property {string} uid
 * @property {{subject: string, value: string, reason: string}[]} guesses
 * @property {{key: string, display_name: string}[]} categories
 * @property {{name: string, category: string, on: boolean}[]} layers
 * @property {string[]} fragments
 * @property {number} workers
 * @property {string} kernel
 * @property {boolean} controls whether it can be paused
 * @property {string} defaults the host's settings, as a query
 * @property {string} opening the settings that suit this world, over those
 */

/** @typedef {{key: string, drawn: number, total: number, cut: boolean}} CategoryCount */

/**
 * @typedef {object} Frame
 * @property {number[]} shapes how many items there are of each
 * @property {number} text_bytes
 * @property {import("./items.js").Items} items
 * @property {CategoryCount[]} drawn
 * @property {CategoryCount[]} labelled
 * @property {number} unplaced entities that a layer would draw, if they had a position
 * @property {Legend} [legend] unless the shapes have their layers' colours
 */

/** @typedef {{name: string, color: number[], count: number}} Group */
/** @typedef {{lo: number, hi: number, unit: string, colors: number[][]}} Ramp */
/** @typedef {{groups: Group[], ramp?: Ramp, rest?: Group, shared?: string[]}} Legend */

/**
 * @typedef {object} Density
 * @property {[number, number, number, number]} area its corner and size, in plan coordinates
 * @property {number} columns
 * @property {number} rows
 * @property {number} full the count that gets the brightest colour
 * @property {number} non_finite entities that are nowhere
 * @property {Uint8Array} levels
 */

/**
 * @typedef {object} StatsRow
 * @property {string} key
 * @property {string} display_name
 * @property {number} total
 * @property {number} active
 * @property {number} pooled
 * @property {number | null} hosted_objects
 * @property {number | null} from_pool
 * @property {number | null} fresh
 * @property {string} note
 */

/** @typedef {{index: number, generation: number, uid: string, position: Vec | null}} Entity */
/** @typedef {{name: string, type: string, text: string, link?: Entity, fields?: Value[]}} Value */
/** @typedef {{id: string, gone?: boolean, entity?: Entity, category?: string, successor?: Entity, components?: Value[]}} Selection */
/** @typedef {{entity: Entity, values: Value[], system?: string}} Offender */
/** @typedef {{name: string, where: string, fault?: string, left_out?: string, trip?: {tick: string, matched: number, offenders: Offender[], system?: string, values?: Value[]}}} Tripwire */

/**
 * @typedef {object} Run
 * @property {number} run
 * @property {string} first
 * @property {string} last
 * @property {number} recorded
 * @property {{after: string, before: string}[]} gaps
 * @property {Mark[]} marks
 */
/** @typedef {{tick: string, kind: string, text: string}} Mark */
/** @typedef {{runs: Run[], each_system: boolean, damage?: string}} Recording */

/**
 * One message. A part that is absent has not changed.
 * @typedef {object} Update
 * @property {"live" | "waiting" | "no_world" | "past" | "no_tick"} state waiting means that the host is not
 *   calling Tick; with no_tick, the one warning says why
 * @property {string[]} worlds
 * @property {World} [world]
 * @property {string} [tick]
 * @property {number} [run] of a past tick
 * @property {string[]} [steps] the systems of a past tick, if each was recorded
 * @property {number} [step] how many of them have run, unless all have
 * @property {boolean} [ended] the run is over, and the host only answers
 * @property {boolean} [paused]
 * @property {Frame} [frame]
 * @property {string[]} [warnings]
 * @property {{rows: StatsRow[], tripwires: Tripwire[]}} [stats]
 * @property {Density} [density]
 * @property {[Vec, Vec]} [bounds]
 * @property {number} [strays] entities outside the bounds
 * @property {Selection} [selection]
 * @property {{frame: number, stats: number, density: number, total: number}} [cost] milliseconds inside Tick
 */

export {};
