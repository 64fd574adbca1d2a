// How the recording ended, at the top of the Suspects tab: a panic with its system and its stack, any doubt
// that the recording is complete, and the trips.

import { byId, el } from "../dom.js";
import { count, plural, sentence } from "../format.js";
import { endOf, tickOfMark } from "../recording.js";
import { remark, tickLink } from "./links.js";

/** @import { Page } from "../page.js" */
/** @import { Mark, Recording, Run } from "../types.js" */

/** How many of the other panics and trips are listed, the latest first. */
const MAX_MARKS = 4;

/** @param {Page} page */
export function mountEnding(page) {
  const signature = () => {
    const runs = page.showing("suspects") ? (page.recording?.runs ?? []) : [];
    return JSON.stringify(runs.map((run) => [run.run, run.marks.length, run.unfinished]));
  };
  page.watch(
    () => byId("ending").replaceChildren(...(page.recording ? endingOf(page, page.recording) : [])),
    () => [page.source, signature()],
  );
}

/**
 * @param {Page} page
 * @param {Recording} recording
 */
function endingOf(page, { runs, damage }) {
  const lastRun = runs.at(-1);
  if (!lastRun) return [];
  /** @type {(run: Run, tick: string) => HTMLElement} */
  const linkTo = (run, tick) =>
    tickLink(page, { run: run.run, tick }, `tick ${count(tick)}${runs.length > 1 ? ` of run ${run.run}` : ""}`);
  const marks = runs.flatMap((run) => run.marks.map((mark) => ({ mark, run }))).reverse();
  const panic = marks.find(({ mark }) => mark.kind === "panic");
  const parts = [];

  const isFinal = panic?.run === lastRun && tickOfMark(panic.mark, lastRun) === endOf(lastRun);
  if (panic) {
    const { mark, run } = panic;
    const tick = tickOfMark(mark, run);
    const heading = el(
      "h2",
      {},
      isFinal ? "The run ended in a panic" : "It went on after a panic",
      mark.system ? ` in ${mark.system}` : "",
      tick === run.unfinished ? ", in " : ", after ",
      linkTo(run, tick),
    );
    parts.push(el("div", { className: "panic" }, heading, el("code", {}, mark.text), stackOf(mark)));
  }
  if (page.isFile && !isFinal) {
    const isCut = lastRun.unfinished !== undefined;
    const end = [isCut ? "in the middle of " : "after ", linkTo(lastRun, endOf(lastRun))];
    const why = isCut ? ", as after a crash or a kill." : ".";
    const noPanic = panic ? "" : " No panic is recorded.";
    parts.push(el("p", { className: "note" }, "The recording ends ", ...end, why, noPanic));
  }
  parts.push(remark(damage && `It ends early. ${sentence(damage)}`));

  const doubt = marks.find(({ mark }) => mark.kind === "doubt"); // the latest covers the ticks of any other
  if (doubt) {
    const { mark, run } = doubt;
    parts.push(
      el("p", { className: "note doubt" }, "The recorder warned at ", linkTo(run, mark.tick), `: ${mark.text}`),
    );
  }

  const others = marks.filter((other) => other !== panic && other !== doubt);
  for (const { mark, run } of others.slice(0, MAX_MARKS)) {
    parts.push(el("p", { className: "note" }, "At ", linkTo(run, tickOfMark(mark, run)), `: ${mark.text}`));
  }
  const more = others.length - MAX_MARKS;
  parts.push(remark(more > 0 ? `The timeline marks ${plural(more, "earlier event")}.` : ""));
  return parts;
}

/**
 * Shows a panic's stack, folded under its first call that is the program's own.
 * @param {Mark} mark
 */
function stackOf({ stack }) {
  if (!stack) return "";
  const calls = [...stack.matchAll(/^(\S.*?)(?:\([^()]*\))?\n\t(\S.*:\d+)/gm)].map(([, name, file]) => ({
    name,
    file,
  }));
  const own = calls.find(({ name, file }) => /^(main\.|[^/]*\.[^/]*\/)/.test(name) && !file.includes("@v"));
  const where = own ? `${own.file.split("/").at(-1)}, in ${own.name.split("/").at(-1)}` : "The stack";
  return el("details", {}, el("summary", { title: "Show the whole stack" }, where), el("pre", {}, stack));
}
