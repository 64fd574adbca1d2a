// The status that is always visible: the connection, how much is drawn, warnings and the debugger's cost.

import { byId, el, Rows, setText } from "../dom.js";
import { count, duration, plural } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { CategoryCount, Update } from "../types.js" */

const COST_WINDOW_MS = 2000;

export class Status {
  /** @type {{at: number, ms: number}[]} */
  #recent = [];
  #nonFinite = 0;
  #strays = 0;
  #tallies = new Rows(byId("drawn"), (/** @type {Tally} */ tally) => tally.verb + tally.key, tallyChip);
  #warnings = new Rows(
    byId("warnings"),
    (/** @type {string} */ text) => text,
    (text) => ({ element: el("li", {}, text), update() {} }),
  );

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    page.on("update", (update) => this.#show(update));
  }

  /** @param {string} reason */
  disconnected(reason) {
    const banner = reason ? `The server refused: ${reason}.` : "The connection is lost. Trying again…";
    this.#setState("down", "Reconnecting", banner);
  }

  /** Shows that the page is waiting for a newly picked world to answer. */
  switching() {
    this.#showNothing("Waiting");
    byId("state").dataset.state = "waiting";
  }

  /** @param {Update} update */
  #show(update) {
    byId("no-world").hidden = update.state !== "no_world";
    byId("no-tick").hidden = update.state !== "no_tick";
    document.body.classList.toggle("past", update.state === "past");
    if (update.state === "no_world") {
      const others = update.worlds.length > 0;
      setText(byId("no-world-title"), others ? "That world is not running" : "No world is running");
      byId("no-world-others").hidden = !others;
      this.#showNothing("No world");
      return;
    }
    if (update.state === "no_tick") {
      const [cause = ""] = update.warnings ?? [];
      setText(byId("no-tick-cause"), `${cause.charAt(0).toUpperCase()}${cause.slice(1)}.`);
      this.#showNothing("No tick");
      return;
    }
    if (update.state === "waiting") {
      const shown = this.page.world ? "This is the last frame." : "Call it once in each pass of your loop.";
      this.#setState("waiting", "Waiting", `The simulation is not calling Tick. ${shown}`);
      return;
    }
    if (update.state === "past") this.#setState("past", "Past", "");
    else if (update.ended) this.#setState("past", "Ended", "");
    else if (update.paused) this.#setState("paused", "Paused", "");
    else this.#setState("live", "Live", "");
    byId("no-position").hidden = this.page.world?.position !== "";
    this.#showCounts(update);
    this.#showCost(update);
  }

  /** @param {string} label */
  #showNothing(label) {
    byId("no-position").hidden = true;
    this.#setState("down", label, "");
    this.#nonFinite = 0;
    this.#strays = 0;
    setText(byId("left-out"), "");
    this.#tallies.show([]);
    this.#warnings.show([]);
    setText(byId("cost"), "");
  }

  /**
   * @param {string} name
   * @param {string} label
   * @param {string} banner
   */
  #setState(name, label, banner) {
    byId("state").dataset.state = name;
    setText(byId("state"), label);
    setText(byId("banner"), banner);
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
      const fps = Math.round((since.length * 1000) / elapsedMs);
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
