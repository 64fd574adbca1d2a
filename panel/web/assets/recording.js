// What the page knows about the world's recording, which several parts show.

import { APIError, NO_RECORDER } from "./api.js";
import { count } from "./format.js";
import { Question } from "./question.js";

/** @import { Moment } from "./moment.js" */
/** @import { Page } from "./page.js" */
/** @import { Mark, Recording, Run, Suspects } from "./types.js" */

/**
 * Asks which ticks the recording has. The answer has no recording if the world has no recorder.
 * @param {Page} page
 * @returns {Question<{recording?: Recording}>}
 */
export function askIndex(page) {
  /** @type {(answer: {recording?: Recording}, moment: Moment) => boolean} */
  const covers = ({ recording }, { past, run, tick }) => {
    const known = recording?.runs.find((other) => String(other.run) === run);
    return page.isFile || !recording || (past && known !== undefined && BigInt(tick) <= BigInt(endOf(known)));
  };
  return new Question(page, {
    reads: "ticks",
    grows: true,
    wanted: () => true,
    params: () => "",
    covers,
    load: ({ call }) =>
      call("recording").catch((error) => {
        if (error instanceof APIError && error.status === NO_RECORDER) return {};
        throw error;
      }),
  });
}

/**
 * Asks for the suspects: those of a file as soon as their tab is open, and those of a live world when the user asks.
 * @param {Page} page
 * @returns {Question<{suspects: Suspects}>}
 */
export function askSuspects(page) {
  const { settings } = page;
  const isAsked = () => (settings.get("suspects") ? settings.flag("suspects") : page.isFile);
  return new Question(page, {
    reads: "once",
    tab: "suspects",
    load: "suspects",
    wanted: () => page.showing("suspects") || settings.flag("suspects") || settings.get("lead") !== "",
    params() {
      if (!page.recording || !isAsked()) return undefined;
      return settings.get("against") ? { against: settings.get("against") } : "";
    },
    span: ({ suspects }) => spanOf(suspects),
  });
}

/** @param {{from: string, to: string}} ticks */
export function spanOf({ from, to }) {
  return from === to ? `tick ${count(to)}` : `ticks ${count(from)} to ${count(to)}`;
}

/**
 * Returns the tick at the right end of the timeline, which may be one that did not finish.
 * @param {Run} run
 */
export function endOf(run) {
  return run.unfinished ?? run.last;
}

/**
 * Returns the tick that a mark is shown at. A panic has the number of the last tick that ended, so one that ended the
 * run is moved to the tick that it happened in.
 * @param {Mark} mark
 * @param {Run} run
 */
export function tickOfMark({ kind, tick }, { last, unfinished, recorded }) {
  const endedRun = kind === "panic" && (!recorded || BigInt(tick) >= BigInt(last));
  return endedRun ? (unfinished ?? tick) : tick;
}

/**
 * Returns the panic that ended a run in a tick, if there was one.
 * @param {Run | undefined} run
 * @param {string} tick
 */
export function panicIn(run, tick) {
  if (run?.unfinished !== tick) return undefined;
  return run.marks.findLast((mark) => mark.kind === "panic" && tickOfMark(mark, run) === tick);
}

/**
 * Returns the resource that a path starts at, or empty if it starts at a component.
 * @param {Recording | undefined} recording
 * @param {string} path
 */
export function resourceOf(recording, path) {
  const resource = recording?.resources?.find(({ name }) => isWithin(path, name));
  return resource?.name ?? "";
}

/**
 * Reports whether a path is another, or leads through it.
 * @param {string} path
 * @param {string} outer
 */
export function isWithin(path, outer) {
  return path.startsWith(outer) && ["", ".", "["].includes(path.charAt(outer.length));
}
