// Finds the tick at which two worlds part, from the fingerprints that each takes in its own Tick.

import { messageOf, Poller } from "../api.js";
import { byId, Rows, setOptions, setText, textRow } from "../dom.js";
import { count, plural } from "../format.js";

/** @import { Page } from "../page.js" */
/** @typedef {{tick: string, fingerprint: string}} Sample */
/** @typedef {{tick: string, ours: string, theirs: string}} Pair */

/** How many ticks of one world may wait for the other to reach them. */
const MAX_BACKLOG = 100_000;
const PAIRS_SHOWN = 12;

/** Pairs up the fingerprints of two worlds by tick, whichever of them runs ahead. */
class Race {
  /** @type {Map<string, string>[]} */
  #waiting = [new Map(), new Map()];
  /** @type {Pair[]} */
  latest = [];
  compared = 0;
  parted = false;

  /**
   * @param {number} side
   * @param {Sample[]} samples
   */
  add(side, samples) {
    const [own, other] = [this.#waiting[side], this.#waiting[1 - side]];
    for (const { tick, fingerprint } of samples) {
      const rival = other.get(tick);
      if (this.parted || tick === this.latest.at(-1)?.tick) continue;
      if (rival === undefined) {
        own.set(tick, fingerprint);
        if (own.size > MAX_BACKLOG) own.delete(own.keys().next().value ?? "");
        continue;
      }
      other.delete(tick);
      const [ours, theirs] = side ? [rival, fingerprint] : [fingerprint, rival];
      this.latest = [...this.latest.slice(1 - PAIRS_SHOWN), { tick, ours, theirs }];
      this.compared++;
      this.parted = ours !== theirs;
    }
  }

  verdict() {
    const [last, before] = [this.latest.at(-1), this.latest.at(-2)];
    if (!last) return "Waiting for a tick that both worlds reach…";
    if (!this.parted) return `The same at tick ${count(last.tick)}, after comparing ${plural(this.compared, "tick")}.`;
    if (!before) return `Already different at tick ${count(last.tick)}, the first that was compared.`;
    if (BigInt(last.tick) - BigInt(before.tick) === 1n) return `They part at tick ${count(last.tick)}.`;
    return `They part after tick ${count(before.tick)} and by tick ${count(last.tick)}.`;
  }
}

/** @param {Page} page */
export function mountCompare(page) {
  const picker = byId("compare-with", HTMLSelectElement);
  const button = byId("compare", HTMLButtonElement);
  const verdict = byId("compare-verdict");
  const rows = new Rows(
    byId("compare-rows"),
    (/** @type {Pair} */ pair) => pair.tick,
    (first) => {
      const print = first.ours === first.theirs ? "mono" : "mono bad";
      return textRow(["n", print, print], (/** @type {Pair} */ pair) => [count(pair.tick), pair.ours, pair.theirs]);
    },
  );
  /** @type {Race | undefined} */
  let race;

  /** @param {Race | undefined} next */
  const run = (next) => {
    race = next;
    setText(button, race ? "Stop" : "Compare");
    for (const poller of pollers) poller.refresh();
  };
  const pollers = [0, 1].map(
    (side) =>
      new Poller({
        route: "fingerprints",
        everyMs: 0,
        wanted: () => race !== undefined,
        load() {
          const params = new URLSearchParams({ world: side ? picker.value : page.api.world, ticks: "1000" });
          const excluded = byId("compare-exclude", HTMLInputElement).value.split(/[\s,]+/);
          for (const name of excluded.filter(Boolean)) params.append("exclude", name);
          return page.api.call("fingerprints", params);
        },
        show({ fingerprints }) {
          if (!race) return;
          race.add(side, fingerprints);
          rows.show(race.latest.toReversed());
          setText(verdict, race.verdict());
          verdict.classList.toggle("bad", race.parted);
          if (race.parted) run(undefined);
        },
        fail(error) {
          setText(verdict, messageOf(error));
          run(undefined);
        },
      }),
  );

  button.onclick = () => run(race ? undefined : new Race());
  picker.onchange = () => run(undefined);
  page.on("leave", () => run(undefined));
  page.on("update", ({ state, worlds }) => {
    if (race && state === "past") run(undefined);
    const others = worlds.filter((name) => name !== page.api.world);
    byId("comparison").hidden = others.length === 0;
    setOptions(
      picker,
      others.map((name) => [name, name]),
      others.includes(picker.value) ? picker.value : (others[0] ?? ""),
    );
  });
}
