// The suspects, trips, panics, doubts, gaps and divergences, along the timeline.

import { byId, el, Rows } from "../dom.js";
import { count } from "../format.js";
import { endOf, tickOfMark } from "../recording.js";
import { followLead } from "./lead.js";

/** @import { Page } from "../page.js" */
/** @import { Travel } from "../travel.js" */
/** @import { Run } from "../types.js" */

/**
 * @typedef {object} Landmark
 * @property {string} kind
 * @property {string} title
 * @property {string} tick
 * @property {string} [until] the end of a gap
 * @property {string} [text]
 * @property {() => void} [onclick]
 */

const MAX_LANDMARKS = 200;

/**
 * @param {Page} page
 * @param {Travel} travel
 */
export function mountLandmarks(page, travel) {
  /** @param {string} tick */
  const percent = (tick) => {
    const { run } = travel;
    const length = run ? Number(BigInt(endOf(run)) - BigInt(run.first)) : 0;
    return (100 * Number(BigInt(tick) - BigInt(run?.first ?? 0))) / (length || 1);
  };
  const rows = new Rows(
    byId("landmarks"),
    (/** @type {Landmark} */ landmark) => landmark.title,
    ({ kind, title, text = "" }) => {
      const element = el(kind === "gap" ? "i" : "button", { title, ariaLabel: title }, text);
      element.dataset.kind = kind;
      return {
        element,
        update({ tick, until, onclick }) {
          element.onclick = onclick ?? null;
          element.hidden = percent(tick) < 0;
          element.style.left = `${percent(tick)}%`;
          if (until) element.style.width = `${percent(until) - percent(tick)}%`;
        },
      };
    },
  );
  page.watch(
    () => rows.show(travel.run ? landmarksOf(page, travel.run) : []),
    () => [travel.run, page.suspects.answer, page.questions.get("compare")?.answer],
  );
}

/**
 * @param {Page} page
 * @param {Run} run
 * @returns {Landmark[]}
 */
function landmarksOf(page, run) {
  const gaps = run.gaps.slice(-MAX_LANDMARKS).map(({ after, before, reason }) => ({
    kind: "gap",
    title: `Skipped between ticks ${count(after)} and ${count(before)}, since ${reason}`,
    tick: after,
    until: before,
  }));

  const partings = page.partings().filter((parting) => parting.run === String(run.run));
  const marks = [...run.marks.slice(-MAX_LANDMARKS), ...partings.slice(0, MAX_LANDMARKS)].map((mark) => {
    const tick = tickOfMark(mark, run);
    const isPanic = mark.kind === "panic";
    const when = tick === run.unfinished ? "In" : "After";
    const onclick = () =>
      page.nav.go({ run: run.run, tick }, () => {
        if (isPanic) page.nav.show("suspects");
      });
    return { kind: mark.kind, title: `${isPanic ? when : "At"} tick ${count(tick)}: ${mark.text}`, tick, onclick };
  });

  const suspects = (page.suspects.answer?.suspects.suspects ?? []).flatMap((suspect, i) => {
    if ((suspect.run && suspect.run !== run.run) || suspect.rule === "panic") return [];
    const onclick = () =>
      page.settings.visit(() => {
        followLead(page, suspect);
        page.nav.show("suspects");
      });
    const title = `Suspect ${i + 1}, at tick ${count(suspect.tick)}: ${suspect.text}`;
    return [{ kind: "suspect", title, tick: suspect.tick, text: String(i + 1), onclick }];
  });
  return [...gaps, ...marks, ...suspects.reverse()]; // the best is drawn on top
}
