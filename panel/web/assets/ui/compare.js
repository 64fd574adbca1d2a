// Finds where two worlds diverge. It compares their recordings, or else their fingerprints as they run.

import { APIError, messageOf, NO_RECORDER, Poller } from "../api.js";
import { byId, Rows, setOptions, setText, textRow } from "../dom.js";
import { count, splitList } from "../format.js";
import { showDivergence } from "./divergence.js";
import { FingerprintPairs } from "./fingerprints.js";

/** @import { Page } from "../page.js" */
/** @import { Pair } from "./fingerprints.js" */

/**
 * @typedef {object} Comparison
 * @property {string} other the other world's name, or the other run's number
 * @property {string[]} exclusions
 * @property {AbortController} request
 * @property {FingerprintPairs} [pairs] is set when the comparison falls back to fingerprints
 */

/** @param {Page} page */
export function mountCompare(page) {
  const picker = byId("compare-with", HTMLSelectElement);
  const exclude = byId("compare-exclude", HTMLInputElement);
  const skip = byId("compare-skip", HTMLInputElement);
  const pairBy = byId("compare-pair", HTMLInputElement);
  const verdict = byId("compare-verdict");
  const rows = new Rows(byId("compare-rows"), (/** @type {Pair} */ pair) => pair.tick, pairRow);
  /** @type {Comparison | undefined} the comparison in progress */
  let current;

  /** @param {string[]} exclusions */
  const excluding = (exclusions) => new URLSearchParams(exclusions.map((name) => ["exclude", name]));
  const stop = () => {
    current?.request.abort();
    current = undefined;
    setText(byId("compare"), "Compare");
    for (const poller of pollers) poller.refresh();
  };
  const clear = () => {
    stop();
    for (const id of ["compare-names", "compare-verdict", "divergence"]) byId(id).replaceChildren();
    verdict.classList.remove("bad");
    byId("fingerprint-note").hidden = true;
    rows.show([]);
    page.emit("divergence", undefined);
  };
  /** @param {unknown} error */
  const fail = (error) => {
    setText(verdict, messageOf(error));
    stop();
  };

  const start = async () => {
    clear();
    const [kind, other] = picker.value.split(/:(.*)/s);
    const exclusions = splitList(exclude.value).flatMap((part) => part.split(/\s+/));
    const comparison = { other, exclusions, request: new AbortController() };
    current = comparison;
    const names = kind === "run" ? [`run ${page.run}`, `run ${other}`] : [page.api.world, other];
    setText(byId("compare-names"), names.join(" against "));
    setText(byId("compare"), "Stop");
    setText(verdict, "Comparing…");
    const params = excluding(exclusions);
    params.set(kind === "run" ? "with_run" : "with", other);
    params.set("skip", skip.value.trim());
    params.set("pair_by", pairBy.value.trim());
    try {
      const { diff } = await page.api.call("diff", params, { signal: comparison.request.signal });
      if (current !== comparison) return;
      stop();
      showDivergence(page, diff, names);
    } catch (error) {
      if (current !== comparison) return;
      const canFingerprint = !page.api.past && !params.get("skip") && !params.get("pair_by");
      const lacksRecorder = error instanceof APIError && error.status === NO_RECORDER;
      if (!canFingerprint || !lacksRecorder) return fail(error);
      current.pairs = new FingerprintPairs();
      byId("fingerprint-note").hidden = false;
      for (const poller of pollers) poller.refresh();
    }
  };

  // Side 0 is the displayed world, and side 1 is the other.
  const pollers = [0, 1].map(
    (side) =>
      new Poller({
        everyMs: 0,
        wanted: () => current?.pairs !== undefined,
        load() {
          const params = excluding(current?.exclusions ?? []);
          const other = side === 1 ? current?.other : undefined;
          params.set("world", other || page.api.world);
          params.set("ticks", "1000");
          return page.api.call("fingerprints", params);
        },
        show({ fingerprints }) {
          const pairs = current?.pairs;
          if (!pairs) return;
          pairs.add(side, fingerprints);
          rows.show(pairs.latest.toReversed());
          setText(verdict, pairs.verdict());
          verdict.classList.toggle("bad", pairs.diverged);
          if (pairs.diverged) stop();
        },
        fail,
      }),
  );

  byId("compare").onclick = () => {
    if (!current) return start();
    if (!current.pairs?.compared) return clear();
    return stop();
  };
  // Start again when an option changes. The old verdict no longer applies, and fingerprints that were
  // taken with different options always differ.
  for (const input of [exclude, skip, pairBy]) {
    input.onchange = () => {
      if (verdict.textContent) start();
    };
  }
  picker.onchange = clear;
  page.on("leave", clear);
  page.on("update", ({ state, worlds }) => {
    if (current?.pairs && state === "past") stop();
    const runs = (page.recording?.runs ?? []).map(({ run }) => String(run)).filter((run) => run !== page.run);
    /** @type {[string, string][]} */
    const options = worlds.filter((name) => name !== page.api.world).map((name) => [`world:${name}`, name]);
    for (const run of runs) options.push([`run:${run}`, `run ${run}`]);
    byId("comparison").hidden = !options.length;
    byId("compare-help").hidden = options.length > 0;
    const chosen = options.find(([value]) => value === picker.value) ?? options[0];
    setOptions(picker, options, chosen?.[0] ?? "");
  });
}

/** @param {Pair} first */
function pairRow(first) {
  const classes = first.ours === first.theirs ? "mono" : "mono bad";
  return textRow(["n", classes, classes], (/** @type {Pair} */ pair) => [count(pair.tick), pair.ours, pair.theirs]);
}
