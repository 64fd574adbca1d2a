// What the server sends. The Go side is in update.go and in package debugcore.

/** @typedef {[number, number, number]} Vec */

/**
 * @typedef {object} Axes
 * @property {Vec} right points right in the plan view
 * @property {Vec} forward points towards the top of the plan view
 * @property {Vec} up points out of the ground
 * @property {Vec} ground_u the direction of a yaw of 0
 * @property {Vec} ground_v the direction of a yaw of a quarter turn
 */

/**
 * @typedef {object} World
 * @property {string} name
 * @property {Axes} axes
 * @property {boolean} flat
 * @property {number} unit world units per metre
 * @property {Vec} origin the point that positions are relative to
 * @property {string} position
 * @property {string[]} other_positions for the entities that lack the first
 * @property {string} position_doubt why the positions may not go together, or empty
 * @property {string} uid
 * @property {{subject: string, value: string, reason: string}[]} guesses
 * @property {{key: string, display_name: string}[]} categories
 * @property {{name: string, category: string, on: boolean}[]} layers
 * @property {string[]} fragments
 * @property {number} workers
 * @property {string} kernel
 * @property {boolean} controls whether it can be paused
 * @property {string} defaults the host's settings, as a query
 * @property {string} opening settings that suit this world, which override the host's in an address of version 2
 * @property {string} first_screen the same for version 3
 */

/** @typedef {{key: string, drawn: number, total: number, cut: boolean}} CategoryCount */

/**
 * @typedef {object} Frame
 * @property {number[]} shapes the number of items of each shape
 * @property {number} text_bytes
 * @property {import("./items.js").Items} items
 * @property {CategoryCount[]} drawn
 * @property {CategoryCount[]} labelled
 * @property {string[]} overlay_names the name to print on each overlay's labels
 * @property {number} unplaced entities that a layer would draw, if they had a position
 * @property {Legend} [legend] absent if the shapes have their layers' colours
 */

/** @typedef {{name: string, color: number[], count: number}} Group */
/** @typedef {{lo: number, hi: number, unit: string, colors: number[][]}} Ramp */
/** @typedef {{groups: Group[], ramp?: Ramp, rest?: Group, shared?: string[], hues?: string}} Legend */

/**
 * @typedef {object} Density
 * @property {[number, number, number, number]} area its corner and size, in plan coordinates
 * @property {number} columns
 * @property {number} rows
 * @property {number} full the count that gets the brightest colour
 * @property {number} non_finite the number of entities whose position is not finite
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

/** @typedef {{index: number, generation: number, uid: string, lacks_uid?: boolean, position: Vec | null}} Entity */
/** @typedef {{name: string, type: string, text: string, link?: Entity, fields?: Value[]}} Value */

/**
 * @typedef {object} Selection
 * @property {string} id
 * @property {boolean} [gone]
 * @property {Entity} [entity]
 * @property {string} [category]
 * @property {Entity} [successor]
 * @property {Value[]} [components]
 */

/** @typedef {{entity: Entity, values: Value[], system?: string}} Offender */
/** @typedef {{tick: string, matched: number, offenders: Offender[], system?: string, values?: Value[]}} Trip */
/** @typedef {{name: string, where: string, fault?: string, left_out?: string, trip?: Trip}} Tripwire */

/**
 * @typedef {object} Run
 * @property {number} run
 * @property {string} first
 * @property {string} last the last tick that ended
 * @property {string} [start] the tick that stands for the starting state, if the recording has that
 * @property {string} [unfinished] a tick that the run ends in the middle of, as at a panic
 * @property {number} recorded
 * @property {{after: string, before: string, reason: string}[]} gaps
 * @property {Mark[]} marks
 */
/** @typedef {{tick: string, kind: string, text: string, system?: string, stack?: string}} Mark */

/**
 * @typedef {object} Recording
 * @property {Run[]} runs
 * @property {boolean} each_system
 * @property {string} [damage]
 * @property {{name: string}[] | null} components
 * @property {{name: string}[] | null} resources
 * @property {string} platform
 * @property {{package?: string, version?: string, commit?: string, modified?: boolean, go?: string}} [build]
 * @property {Record<string, string>} [labels]
 * @property {{ticks: number, time_ns: number, types: TypeCost[] | null}} cost
 */
/** @typedef {{name: string, resource?: boolean, bytes: number, time_ns: number}} TypeCost */

/**
 * The lines of the program that can have made a change.
 * @typedef {object} Statements
 * @property {string} system
 * @property {string} action
 * @property {string} [field]
 * @property {{file: string, line: number, text: string}[] | null} lines
 * @property {string} [note]
 */

/**
 * @typedef {object} Lead
 * @property {string} tick
 * @property {number} [run]
 * @property {number} step
 * @property {string} system
 * @property {Entity} [entity]
 * @property {string} field
 * @property {string} action
 * @property {string} rule
 * @property {string} text
 * @property {string} search
 */

/**
 * @typedef {Lead & {
 *   statements?: Statements, weak?: boolean, also?: Lead[], symptoms?: Lead[], other_symptoms?: number
 * }} Suspect
 */

/**
 * @typedef {object} Suspects
 * @property {string} from
 * @property {string} to
 * @property {Suspect[]} suspects
 * @property {number} unlisted
 * @property {string} [source_warning]
 * @property {string} [left_out]
 */

/**
 * One message. A part that is absent has not changed.
 * @typedef {object} Update
 * @property {"live" | "waiting" | "no_world" | "past" | "no_tick"} state "waiting" means that the host is not
 *   calling Tick. With "no_tick", the only warning says why the tick cannot be shown.
 * @property {string[]} worlds
 * @property {string} [instance] tells the world from another of the same name; absent if there is no world
 * @property {boolean} [file] whether the world is a recording, with no host
 * @property {World} [world]
 * @property {string} [tick]
 * @property {number} [run] the run of a past tick
 * @property {string[]} [steps] the systems of a past or a paused tick, if each was recorded
 * @property {number} [step] how many of those systems have run; absent if all have
 * @property {boolean} [ended] whether the run is over, so that the host only answers requests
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
