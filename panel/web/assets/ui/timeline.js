// The timeline: which tick the page shows. Every control here only sets `tick` and `run` in the address.

import { Poller } from "../api.js";
import { byId, el, Rows, setOptions, setText } from "../dom.js";
import { count } from "../format.js";

/** @import { Page } from "../page.js" */
/** @import { Recording, Run, Update } from "../types.js" */
/** @typedef {{kind: string, from: bigint, to: bigint, title: string}} Landmark a mark or a gap */

const MAX_LANDMARKS = 200;

export class Timeline {
  /** @type {Recording | undefined} */
  #recording;
  /** Whether there is a running world to go back to. */
  #hasLive = false;
  /** @type {{tick?: string, run?: number}} what the server last showed */
  #shown = {};
  /** @type {Run | undefined} the slider's range, which holds still under the pointer */
  #held;
  /** Moves are made in order, since one may have to ask the server where it lands. */
  #moves = Promise.resolve();
  #drags = 0;
  #slider = byId("tick-slider", HTMLInputElement);
  #box = byId("tick-box", HTMLInputElement);
  #runs = byId("run", HTMLSelectElement);
  #landmarks = new Rows(
    byId("landmarks"),
    (/** @type {Landmark} */ one) => `${one.from} ${one.title}`,
    (one) => this.#landmark(one),
  );

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    const poller = new Poller({
      route: "recording",
      wanted: () => page.hasWorld,
      load: () => page.api.call("recording", { world: this.#world() }),
      show: ({ recording, live }) => this.#describe(recording, live),
      fail: () => this.#describe(undefined, true),
    });
    page.on("update", (update) => this.#take(update));
    page.on("listed", () => poller.refresh());
    page.settings.watch(["world"], () => poller.refresh());
    page.settings.watch(["tick", "run"], () => this.#draw());

    this.#slider.onpointerdown = () => {
      this.#held = this.#run();
    };
    for (const ending of ["pointerup", "pointercancel"]) {
      addEventListener(ending, () => {
        this.#held = undefined;
      });
    }
    this.#slider.oninput = () => this.#drag();
    byId("tick-form").onsubmit = (event) => {
      event.preventDefault();
      this.#enter(this.#box.value.trim());
    };
    this.#box.onfocus = () => this.#box.select();
    this.#box.onblur = () => this.#draw();
    this.#runs.onchange = () => {
      const run = this.#recording?.runs.find((one) => String(one.run) === this.#runs.value);
      if (run) this.#go(run, BigInt(run.last));
    };
    byId("tick-back").onclick = () => this.step(-1n);
    byId("tick-on").onclick = () => this.step(1n);
    byId("go-live").onclick = () => this.goLive();
    byId("no-tick-leave").onclick = () => this.#leave();
  }

  /** @param {1n | -1n} by one recorded tick */
  step(by) {
    this.#move(async () => {
      const run = this.#run();
      if (!run || (by > 0 && this.#isLive())) return;
      const { before, after } = await this.#nearest(run, this.#tick(run) + by);
      const next = by > 0 ? after : before;
      if (next !== undefined) this.#go(run, next);
    });
  }

  goLive() {
    if (this.#hasLive) this.#leave();
  }

  /** Goes back to what the server shows unasked. */
  #leave() {
    this.#move(async () => {
      for (const key of ["tick", "run"]) this.page.settings.set(key, "");
    });
  }

  #drag() {
    const run = this.#run();
    if (!run) return;
    const [tick, drag] = [BigInt(run.first) + BigInt(this.#slider.valueAsNumber), ++this.#drags];
    const forwards = tick > this.#tick(run);
    this.#move(async () => {
      if (drag !== this.#drags) return;
      const { before, after } = await this.#nearest(run, tick);
      // An arrow key must get past the ticks that are missing. A pointer must not jump to and fro.
      const found = forwards && !this.#held ? (after ?? before) : (before ?? after);
      if (found !== undefined) this.#go(run, found);
    });
  }

  /** @param {string} text */
  #enter(text) {
    const run = this.#run();
    if (!/^-?(\d+|\d{1,3}([,_]\d{3})+)$/.test(text)) this.page.toast("Type a tick's number, such as 300.");
    else if (run) this.#go(run, BigInt(text.replace(/[,_]/g, ""))); // if it is not there, the server says what is
    this.#box.blur();
  }

  /** @param {() => Promise<void>} move */
  #move(move) {
    this.#moves = this.#moves.then(() => this.page.attempt(move));
  }

  /**
   * @param {Run} run
   * @param {bigint} tick
   */
  #go(run, tick) {
    this.page.settings.set("run", String(run.run));
    this.page.settings.set("tick", String(tick));
  }

  /**
   * Returns the recorded ticks on either side of one, which are both that one if it was recorded.
   * @param {Run} run
   * @param {bigint} tick
   * @returns {Promise<{before?: bigint, after?: bigint}>}
   */
  async #nearest(run, tick) {
    const [first, last] = [BigInt(run.first), BigInt(run.last)];
    const hasAll = last - first + 1n === BigInt(run.recorded);
    if (hasAll && first <= tick && tick <= last) return { before: tick, after: tick };
    const params = { world: this.#world(), run: String(run.run), tick: String(tick) };
    const { before, after } = await this.page.api.call("nearest", params);
    return { before: before ? BigInt(before) : undefined, after: after ? BigInt(after) : undefined };
  }

  #world() {
    return this.page.settings.get("world") || this.page.api.world;
  }

  #isLive() {
    return this.#hasLive && !this.page.settings.get("tick") && !this.page.settings.get("run");
  }

  #run() {
    const runs = this.#recording?.runs ?? [];
    const wanted = Number(this.page.settings.get("run")) || this.#shown.run;
    return this.#held ?? runs.find((run) => run.run === wanted) ?? runs.at(-1);
  }

  /**
   * Returns the tick that is asked for, or else the one on show.
   * @param {Run} run
   */
  #tick(run) {
    const asked = this.page.settings.get("tick");
    return BigInt(/^-?\d+$/.test(asked) ? asked : (this.#shown.tick ?? run.last));
  }

  /** @param {Update} update */
  #take({ tick, run }) {
    this.#shown = { tick, run };
    this.#draw();
  }

  /**
   * @param {Recording | undefined} recording
   * @param {boolean} hasLive
   */
  #describe(recording, hasLive) {
    [this.#recording, this.#hasLive] = [recording, hasLive];
    this.#draw();
  }

  #draw() {
    const [run, live] = [this.#run(), this.#isLive()];
    byId("timeline").hidden = !run;
    byId("no-tick-leave").hidden = !this.page.settings.get("tick") && !this.page.settings.get("run");
    setText(byId("no-tick-leave"), this.#hasLive ? "Back to live" : "Back to the recording");
    if (!run) return;

    const [first, last, tick] = [BigInt(run.first), BigInt(run.last), this.#tick(run)];
    this.#slider.max = String(last - first);
    if (!this.#held) this.#slider.value = String((live ? last : tick) - first);
    this.#slider.ariaValueText = `tick ${tick}`;
    if (document.activeElement !== this.#box) this.#box.value = count(String(tick));
    setText(byId("tick-first"), count(run.first));
    setText(byId("tick-last"), count(run.last));
    byId("tick-back", HTMLButtonElement).disabled = tick <= first;
    byId("tick-on", HTMLButtonElement).disabled = live || (tick >= last && !this.#hasLive);
    byId("go-live").hidden = !this.#hasLive;
    byId("go-live").ariaPressed = String(live);

    const runs = this.#recording?.runs ?? [];
    this.#runs.hidden = runs.length < 2;
    setOptions(
      this.#runs,
      runs.map((one) => [String(one.run), `run ${one.run}`]),
      String(run.run),
    );
    const damage = this.#recording?.damage;
    byId("damage").hidden = !damage;
    byId("damage").title = damage ?? "";
    this.#landmarks.show(landmarksOf(run));
  }

  /** @param {Landmark} landmark */
  #landmark({ kind, from, to, title }) {
    const element = el(kind === "gap" ? "i" : "button", { title, ariaLabel: title });
    element.dataset.kind = kind;
    element.onclick = () => {
      const run = this.#run();
      if (run) this.#go(run, from);
    };
    return {
      element,
      update: () => {
        const { first, last } = this.#run() ?? { first: 0, last: 0 };
        const percent = (/** @type {bigint} */ ticks) =>
          `${(100 * Number(ticks)) / (Number(last) - Number(first) || 1)}%`;
        element.style.left = percent(from - BigInt(first));
        if (to > from) element.style.width = percent(to - from);
      },
    };
  }
}

/**
 * @param {Run} run
 * @returns {Landmark[]}
 */
function landmarksOf({ gaps, marks }) {
  return [
    ...gaps.slice(-MAX_LANDMARKS).map(({ after, before }) => ({
      kind: "gap",
      from: BigInt(after),
      to: BigInt(before),
      title: `Skipped between ticks ${count(after)} and ${count(before)}, since the disk was behind`,
    })),
    ...marks.slice(-MAX_LANDMARKS).map(({ kind, tick, text }) => ({
      kind,
      from: BigInt(tick),
      to: BigInt(tick),
      title: `${kind === "panic" ? "After" : "At"} tick ${count(tick)}: ${text}`,
    })),
  ];
}
