// How the world was attached, what made its recording, and what that cost.

import { byId, el, Rows, setText, textRow } from "../dom.js";
import { bytes, duration, plural } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { Recording, TypeCost, World } from "../types.js" */
/** @typedef {{subject: string, value: string, reason?: string}} Fact */

/** @param {Page} page */
export function mountWorld(page) {
  const worldFacts = factRows("facts");
  const recordingFacts = factRows("recording-facts");
  const costs = new Rows(
    byId("cost-rows"),
    (/** @type {TypeCost} */ type) => type.name,
    () =>
      textRow(["name", "n", "n"], (/** @type {TypeCost} */ type) => [
        type.resource ? `${type.name} (resource)` : type.name,
        bytes(type.bytes),
        timePerTick(type.time_ns, page.recording?.cost.ticks ?? 0),
      ]),
  );
  page.watch(
    () => worldFacts.show(page.world ? factsOfWorld(page.world) : []),
    () => [page.world],
  );
  page.watch(
    () => {
      const { recording } = page;
      const types = recording?.cost.ticks ? (recording.cost.types ?? []) : [];
      byId("made").hidden = !recording;
      recordingFacts.show(recording ? factsOfRecording(recording) : []);
      byId("costs").hidden = !types.length;
      costs.show(types);
    },
    () => [page.showing("world") && page.recording],
  );
}

/**
 * @param {string} id that of a description list
 * @returns {Rows<Fact>}
 */
function factRows(id) {
  return new Rows(
    byId(id),
    (/** @type {Fact} */ fact) => fact.subject,
    ({ subject }) => {
      const value = el("code");
      const reason = el("div", { className: "faint" });
      return {
        element: el("div", { className: "pair" }, el("dt", {}, subject), el("dd", {}, value, reason)),
        update(fact) {
          setText(value, fact.value);
          setText(reason, fact.reason ?? "");
        },
      };
    },
  );
}

/**
 * @param {number} nanoseconds
 * @param {number} ticks
 */
function timePerTick(nanoseconds, ticks) {
  return duration(nanoseconds / 1e6 / ticks);
}

/** @param {World} world */
function factsOfWorld({ guesses, workers, kernel }) {
  return [...guesses, { subject: "workers", value: String(workers) }, { subject: "kernel", value: kernel }];
}

/**
 * @param {Recording} recording
 * @returns {Fact[]}
 */
function factsOfRecording({ build = {}, platform, labels = {}, cost }) {
  const facts = [
    { subject: "program", value: build.package ?? "" },
    { subject: "commit", value: build.commit ?? "", reason: build.modified ? "with uncommitted changes" : "" },
    { subject: "platform", value: [platform, build.go].filter(Boolean).join(", ") },
    ...Object.entries(labels).map(([subject, value]) => ({ subject, value })),
    {
      subject: "cost",
      value: cost.ticks ? `${timePerTick(cost.time_ns, cost.ticks)} per tick` : "",
      reason: `the mean of the first ${plural(cost.ticks, "tick")}`,
    },
  ];
  return facts.filter(({ value }) => value);
}
