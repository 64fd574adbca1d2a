// What the latest frame drew and left out, its warnings, and the debugger's cost.

import { byId, el, Rows, setText } from "../dom.js";
import { count, duration, plural } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { CategoryCount, Update } from "../types.js" */

const COST_WINDOW_MS = 2000;

/** @param {Page} page */
export function mountFooter(page) {
  const footer = new Footer(page);
  page.on("update", (update) => footer.show(update));
  page.watch(() => footer.dropWhatIsOver());
}

class Footer {
  /** @type {{at: number, ms: number}[]} */
  #recent = [];
  #nonFinite = 0;
  #strays = 0;
  #tallies = new Rows(byId("drawn"), (/** @type {Tally} */ tally) => tally.verb + tally.key, tallyChip);
  #warnings = new Rows(
    byId("warnings"),
    (/** @type {string} */ text) => text,
    (text) => ({ element: el("li", {}, text) }),
  );

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {Update} update */
  show(update) {
    if (update.tick === undefined) return;
    this.#showCounts(update);
    this.#showCost(update);
  }

  /** Removes the cost once no frames come, and the counts once no moment is on show. */
  dropWhatIsOver() {
    if (this.page.answering) return;
    this.#recent = [];
    setText(byId("cost"), "");
    if (this.page.moment) return;
    this.#nonFinite = 0;
    this.#strays = 0;
    setText(byId("left-out"), "");
    this.#tallies.show([]);
    this.#warnings.show([]);
  }

  /** @param {Update} update */
  #showCounts({ frame, density, bounds, strays = 0, warnings = [] }) {
    if (this.page.settings.flag("density")) this.#nonFinite = density?.non_finite ?? this.#nonFinite;
    else this.#nonFinite = 0;
    const nonFiniteWarning = `${plural(this.#nonFinite, "entity has", "entities have")} a non-finite position.`;
    this.#warnings.show(this.#nonFinite ? [...warnings, nonFiniteWarning] : warnings);
    if (bounds) this.#strays = strays;
    if (!frame) return;

    const notes = [];
    if (this.#strays) notes.push(`${plural(this.#strays, "stray")} outside the fit`);
    if (frame.unplaced) notes.push(`${count(frame.unplaced)} without a position`);
    setText(byId("left-out"), notes.join(" · "));
    const withLayers = new Set(this.page.world?.layers.map((layer) => layer.category));
    const drawn = frame.drawn.filter((category) => withLayers.has(category.key));
    const labelled = frame.labelled.filter((category) => category.drawn);
    this.#tallies.show([
      ...drawn.map((category) => ({ ...category, verb: "drawn" })),
      ...labelled.map((category) => ({ ...category, verb: "labelled" })),
    ]);
  }

  /** @param {Update} update */
  #showCost({ state, cost, stats }) {
    if (!cost) return;
    if (state === "past") {
      this.#recent = [];
      setText(byId("cost"), `read from the recording in ${duration(cost.total)}`);
      return;
    }
    const now = performance.now();
    this.#recent = [...this.#recent.slice(-1000), { at: now, ms: cost.total }];
    while (this.#recent.length > 2 && this.#recent[0].at < now - COST_WINDOW_MS) this.#recent.shift();
    // Refresh the text only when stats arrive. Numbers that change on every frame are unreadable.
    if (!stats) return;

    const [first, ...since] = this.#recent;
    const parts = [`frame ${duration(cost.frame)}`, `stats ${duration(cost.stats)}`];
    if (cost.density && this.page.settings.flag("density")) parts.push(`density ${duration(cost.density)}`);
    const elapsedMs = now - first.at;
    if (elapsedMs > 0) {
      const share = since.reduce((sum, { ms }) => sum + ms, 0) / elapsedMs;
      const rate = (since.length * 1000) / elapsedMs;
      const fps = rate.toFixed(rate < 1 ? 1 : 0);
      parts.push(`${(share * 100).toFixed(1)}% of host time`, `${fps} fps`);
    }
    setText(byId("cost"), parts.join(" · "));
  }
}

/** @typedef {CategoryCount & {verb: string}} Tally */

/** @param {Tally} tally */
function tallyChip({ key, verb }) {
  const drawn = el("b");
  const rest = el("span");
  const element = el("li", {}, el("span", { className: "key" }, key), " ", drawn, rest);
  return {
    element,
    /** @param {Tally} tally */
    update(tally) {
      setText(drawn, count(tally.drawn));
      setText(rest, ` of ${count(tally.total)} ${verb}`);
      element.classList.toggle("cut", tally.cut);
      element.title = tally.cut ? "Cut by the budget. Zoom in, or raise it." : "";
    },
  };
}
