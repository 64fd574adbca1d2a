// Finds where two worlds diverge. It compares their recordings, or else their fingerprints as they run.

import { APIError, NO_RECORDER } from "../api.js";
import { byId, Rows, setOptions, setText, textRow } from "../dom.js";
import { count, shortener, splitList } from "../format.js";
import { Question } from "../question.js";
import { divergenceOf, verdictOf } from "./divergence.js";
import { compareFingerprints } from "./fingerprints.js";

/** @import { Page } from "../page.js" */
/** @import { Diff } from "./divergence.js" */
/** @import { Fingerprints, Pair } from "./fingerprints.js" */
/** @typedef {{diff?: Diff, fingerprints?: Fingerprints}} Comparison */

/** @param {Page} page */
export function mountCompare(page) {
  const { settings } = page;
  const picker = byId("compare-with", HTMLSelectElement);
  const verdict = byId("compare-verdict");
  const rows = new Rows(byId("compare-rows"), (/** @type {Pair} */ pair) => pair.tick, pairRow);
  const question = askComparison(page);
  const ownRun = () => settings.get("compare_run") || String(page.recording?.runs.at(-1)?.run ?? "");
  const names = () => {
    const { kind, other } = otherSide(page);
    return kind === "run" ? [`run ${ownRun()}`, `run ${other}`] : [page.api.world, other].map(shortener(page.worlds));
  };
  page.partings = () =>
    (question.answer?.diff?.parting?.stretches ?? []).map(({ from }, i) => ({
      run: ownRun(),
      tick: from,
      kind: "divergence",
      text: `${names().join(" and ")} part${i ? " again" : ""}`,
    }));

  byId("compare").onclick = () => {
    settings.set("compare_with", picker.value);
    settings.set("compare_run", page.moment?.past ? page.run : "");
    settings.set("compare", true);
    question.reload();
  };
  byId("compare-stop").onclick = () => {
    if (question.answer) question.stop();
    else settings.set("compare", false);
  };
  picker.onchange = () => {
    settings.set("compare", false);
    settings.set("compare_with", picker.value);
  };

  page.watch(
    () => {
      const { diff, fingerprints } = question.answer ?? {};
      const waiting = question.pending ? "Comparing…" : "";
      if (diff) verdict.replaceChildren(...verdictOf(page, diff, ownRun()));
      else setText(verdict, fingerprints?.verdict ?? waiting);
      verdict.classList.toggle("bad", Boolean(diff?.parting || fingerprints?.diverged));
      setText(byId("compare-names"), question.asked ? names().join(" against ") : "");
      byId("divergence").replaceChildren(...(diff ? divergenceOf(page, diff, ownRun(), names()) : []));
      byId("fingerprint-note").hidden = !fingerprints;
      byId("compare-stop").hidden = !question.pending;
      rows.show(fingerprints?.latest.toReversed() ?? []);
    },
    () => [question.answer, question.pending, question.asked],
  );
  page.watch(
    () => {
      const options = optionsOf(page, question.asked ? ownRun() : page.run);
      byId("comparison").hidden = !options.length;
      byId("compare-help").hidden = options.length > 0;
      setOptions(picker, options, settings.get("compare_with") || (options[0]?.[0] ?? ""));
    },
    () => [page.worlds, page.api.world, page.recording, page.run, settings.get("compare_with")],
  );
}

/**
 * Returns what to compare with: the kind is "world" or "run", and other is its name or number.
 * @param {Page} page
 */
function otherSide({ settings }) {
  const [kind, other = ""] = settings.get("compare_with").split(/:(.*)/s);
  return { kind, other };
}

/**
 * @param {Page} page
 * @returns {Question<Comparison>}
 */
function askComparison(page) {
  const { settings } = page;
  return new Question(page, {
    tab: "compare",
    reads: "once",
    wanted: () => page.isFile || page.showing("compare"),
    params() {
      if (!settings.flag("compare") || !settings.get("compare_with")) return undefined;
      const { kind, other } = otherSide(page);
      const params = new URLSearchParams({ [kind === "run" ? "with_run" : "with"]: other });
      const exclusions = splitList(settings.get("compare_exclude")).flatMap((part) => part.split(/\s+/));
      for (const name of exclusions) params.append("exclude", name);
      for (const name of ["run", "skip", "pair_by", "tolerance"]) {
        if (settings.get(`compare_${name}`)) params.set(name, settings.get(`compare_${name}`));
      }
      return params;
    },
    span: ({ diff }) => (diff ? "the two recordings, tick by tick" : "the two worlds as they run"),
    async load({ call, params, report }) {
      const query = new URLSearchParams(params);
      try {
        return await call("diff", query);
      } catch (error) {
        const lacksRecorder = error instanceof APIError && error.status === NO_RECORDER;
        const isPlain = [...query.keys()].every((key) => key === "with" || key === "exclude");
        if (!lacksRecorder || !isPlain || page.isFile) throw error;
      }
      const worlds = [page.api.world, query.get("with") ?? ""];
      const show = (/** @type {Fingerprints} */ fingerprints) => report({ fingerprints });
      return { fingerprints: await compareFingerprints(call, worlds, query.getAll("exclude"), show) };
    },
  });
}

/**
 * Lists the other worlds, and this world's other runs.
 * @param {Page} page
 * @param {string} ownRun
 * @returns {[string, string][]}
 */
function optionsOf({ worlds, api, recording }, ownRun) {
  const shorten = shortener(worlds);
  /** @type {[string, string][]} */
  const options = worlds.filter((name) => name !== api.world).map((name) => [`world:${name}`, shorten(name)]);
  for (const { run } of recording?.runs ?? []) {
    if (String(run) !== ownRun) options.push([`run:${run}`, `run ${run}`]);
  }
  return options;
}

/** @param {Pair} first */
function pairRow(first) {
  const classes = first.ours === first.theirs ? "mono" : "mono bad";
  return textRow(["n", classes, classes], (/** @type {Pair} */ pair) => [count(pair.tick), pair.ours, pair.theirs]);
}
