// Follows a lead: goes to its moment, selects its entity, and plots its field.

import { idOf, refOf } from "../names.js";
import { addHeatMap } from "../plots/heat.js";
import { resourceOf } from "../recording.js";

/** @import { Page } from "../page.js" */
/** @import { Lead } from "../types.js" */

/** How many ticks the plot shows on each side of the lead. */
const TICKS_AROUND = 60n;

/**
 * @param {Page} page
 * @param {Lead} lead
 */
export function followLead(page, lead) {
  const { settings } = page;
  const resource = resourceOf(page.recording, lead.field);
  page.nav.go(lead, () => {
    if (lead.entity) page.nav.select(lead.entity, true);
    else page.nav.setSelection("");
    page.nav.setField(resource, lead.field.replace(/\[\*\].*/s, ""));

    const plotted = plotOf(lead, resource);
    settings.set("lead", plotted);
    if (!plotted) return;
    const tick = BigInt(lead.tick);
    // What a leak does shows only over the rest of the run.
    settings.set("zoom", lead.rule === "leak" ? "" : `${tick - TICKS_AROUND},${tick + TICKS_AROUND}`);
    settings.set("plots", true);
    const grid = resource && /^([^[]+)\[\d+\]\[\d+\]/.exec(lead.field)?.[1];
    if (grid) addHeatMap(page, grid);
  });
}

/**
 * Reports whether a lead's moment is on show.
 * @param {Page} page
 * @param {Lead} lead
 */
export function isAtLead({ moment }, { run, tick, step }) {
  if (!moment?.past || moment.tick !== tick) return false;
  return (!run || String(run) === moment.run) && step === (moment.step || moment.steps.length);
}

/**
 * Returns the expression that shows a lead over time, or empty for a panic.
 * @param {Lead} lead
 * @param {string} resource
 */
function plotOf({ entity, field, action, search }, resource) {
  if (!field) return "";
  if (field.includes("[*]")) return search;
  if (resource) return field;
  if (!entity) return field.includes(".") ? field : `count(has(${field}))`;
  const isOfComponent = action !== "write" && !field.includes(".");
  return `${refOf(idOf(entity))} ${isOfComponent ? `has(${field})` : field}`;
}
