// What is always in sight: the connection, how much is drawn, warnings and the debugger's cost.

import { byId, el, Rows, setText } from "../dom.js";
import { count, duration, plural } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { CategoryCount, Update } from "../types.js" */

const COST_WINDOW_MS = 2000;

export class Status {
  /** @type {{at: number, ms: number}[]} */
  #recent = [];
  #nowhere = 0;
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
    this.#state(
      "down",
      "Reconnecting",
      reason ? `The server refused: ${reason}.` : "The connection is lost. Trying again…",
    );
  }

  /** Marks the time from when a world is picked until it first answers. */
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
      this.#state("waiting", "Waiting", `The simulation is not calling Tick. ${shown}`);
      return;
    }
    if (update.state === "past") this.#state("past", "Past", "");
    else if (update.ended) this.#state("past", "Ended", "");
    else this.#state(update.paused ? "paused" : "live", update.paused ? "Paused" : "Live", "");
    byId("no-position").hidden = this.page.world?.position !== "";
    this.#showCounts(update);
    this.#showCost(update);
  }

  /** @param {string} label */
  #showNothing(label) {
    byId("no-position").hidden = true;
    this.#state("down", label, "");
    this.#nowhere = this.#strays = 0;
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
  #state(name, label, banner) {
    byId("state").dataset.state = name;
    setText(byId("state"), label);
    setText(byId("banner"), banner);
  }

  /** @param {Update} update */
  #showCounts({ frame, density, bounds, strays = 0, warnings = [] }) {
    this.#nowhere = this.page.settings.flag("density") ? (density?.non_finite ?? this.#nowhere) : 0;
    const nowhere = `${plural(this.#nowhere, "entity has", "entities have")} a non-finite position.`;
    this.#warnings.show(this.#nowhere ? [...warnings, nowhere] : warnings);
    if (bounds) this.#strays = strays;
    if (!frame) return;

    const notes = [
      this.#strays && `${plural(this.#strays, "stray")} outside the fit`,
      frame.unplaced && `${count(frame.unplaced)} without a position`,
    ];
    setText(byId("left-out"), notes.filter(Boolean).join(" · "));
    const layered = new Set(this.page.world?.layers.map((layer) => layer.category));
    this.#tallies.show([
      ...frame.drawn.filter((one) => layered.has(one.key)).map((one) => ({ ...one, verb: "drawn" })),
      ...frame.labelled.filter((one) => one.drawn).map((one) => ({ ...one, verb: "labelled" })),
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
    if (!stats) return; // numbers that change on every frame cannot be read

    const [first, ...since] = this.#recent;
    const parts = [`frame ${duration(cost.frame)}`, `stats ${duration(cost.stats)}`];
    if (cost.density && this.page.settings.flag("density")) parts.push(`density ${duration(cost.density)}`);
    if (now > first.at) {
      const share = since.reduce((sum, { ms }) => sum + ms, 0) / (now - first.at);
      parts.push(
        `${(share * 100).toFixed(1)}% of host time`,
        `${Math.round((since.length * 1000) / (now - first.at))} fps`,
      );
    }
    setText(byId("cost"), parts.join(" · "));
  }
}

/** @typedef {CategoryCount & {verb: string}} Tally */

/** @param {Tally} tally */
function tallyChip({ key, verb }) {
  const [drawn, rest] = [el("b"), el("span")];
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
