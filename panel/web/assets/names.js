// How the page names entities and moments.

import { count } from "./format.js";
import { panicIn } from "./recording.js";

/** @import { Moment } from "./moment.js" */
/** @import { Page } from "./page.js" */
/** @import { Entity } from "./types.js" */

/**
 * Returns a lasting ID for an entity. The index alone can pass to a new entity, and a pool reuses the
 * generation too, so the ID also has the UID, if the entity has one.
 * @param {Entity} entity
 */
export function idOf(entity) {
  const handle = `${entity.index}.${entity.generation}`;
  return entity.lacks_uid ? handle : `${handle}:${entity.uid}`;
}

/**
 * Returns the name by which an expression means just the entity of an ID, whoever else has had its UID.
 * @param {string} id
 */
export function refOf(id) {
  const [handle, uid] = id.split(":");
  return uid ? `#${uid} (entity ${handle})` : `entity ${handle}`;
}

/**
 * Returns an entity's short name: its UID, or else its index and generation.
 * @param {Entity} entity
 */
export function labelOf(entity) {
  return entity.lacks_uid ? `entity ${idOf(entity)}` : `#${entity.uid}`;
}

/**
 * Returns text such as "tick 7, after Move". It names the run if that is not the one on show.
 * @param {Page} page
 * @param {Moment} moment
 */
export function describeMoment(page, moment) {
  const run = moment.past && moment.run !== page.run ? ` of run ${moment.run}` : "";
  return `tick ${count(moment.tick)}${run}${describeStep(page, moment)}`;
}

/**
 * Returns the words that follow a moment's tick, such as ", after Move".
 * @param {Page} page
 * @param {Moment} moment
 */
export function describeStep({ recording }, { run, tick, step, steps, past }) {
  const info = recording?.runs.find((other) => String(other.run) === run);
  const isLastOfTick = past && (!step || step === steps.length);
  const panic = isLastOfTick ? panicIn(info, tick) : undefined;
  if (panic) return panic.system ? `, at the panic in ${panic.system}` : ", at the panic";
  if (isLastOfTick && tick === info?.start) return ", the starting state";
  return step ? `, after ${steps[step - 1] || "a system"}` : "";
}
