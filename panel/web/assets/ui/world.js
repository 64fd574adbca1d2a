// How the world was attached, and what made its recording.

import { byId, el } from "../dom.js";

/** @import { Page } from "../page.js" */
/** @import { Recording, World } from "../types.js" */
/** @typedef {{subject: string, value: string, reason?: string}} Fact */

/** @param {Page} page */
export function mountWorld(page) {
  page.watch(
    () => show("facts", page.world ? factsOfWorld(page.world) : []),
    () => [page.world],
  );
  page.watch(
    () => {
      byId("made").hidden = !page.recording;
      show("recording-facts", page.recording ? factsOfRecording(page.recording) : []);
    },
    () => [page.source, Boolean(page.recording)],
  );
}

/**
 * @param {string} id
 * @param {Fact[]} facts
 */
function show(id, facts) {
  byId(id).replaceChildren(
    ...facts.flatMap(({ subject, value, reason = "" }) => [
      el("dt", {}, subject),
      el("dd", {}, el("code", {}, value), el("div", { className: "faint" }, reason)),
    ]),
  );
}

/** @param {World} world */
function factsOfWorld({ guesses, workers, kernel }) {
  return [...guesses, { subject: "workers", value: String(workers) }, { subject: "kernel", value: kernel }];
}

/**
 * @param {Recording} recording
 * @returns {Fact[]}
 */
function factsOfRecording({ build = {}, platform, labels = {} }) {
  const facts = [
    { subject: "program", value: build.package ?? "" },
    { subject: "commit", value: build.commit ?? "", reason: build.modified ? "with uncommitted changes" : "" },
    { subject: "platform", value: [platform, build.go].filter(Boolean).join(", ") },
    ...Object.entries(labels).map(([subject, value]) => ({ subject, value })),
  ];
  return facts.filter(({ value }) => value);
}
