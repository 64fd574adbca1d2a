// Moves through the recorded moments: by tick, by system, or playing. It changes only the address.

import { count } from "./format.js";
import { endOf } from "./recording.js";

/** @import { Page } from "./page.js" */
/** @import { Recording, Run } from "./types.js" */

/** On a recorder that is forgetting ticks, playing starts this share of the way in, so that its tick still exists. */
const HEAD_START = 10n;

export class Travel {
  /** A queue that keeps moves in order, because a move may have to ask the server about a tick. */
  #moves = Promise.resolve();
  #queued = 0;
  #drags = 0;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    // Playing asks for the next tick once this one has arrived. So it runs as fast as ticks can be read
    // and drawn, and skips none that still exist.
    page.on("update", ({ state, tick }) => {
      if (!page.playing || this.#queued) return;
      if (state === "no_tick" && page.isFile) page.playing = false;
      else if (state === "no_tick") this.#move(() => this.#rewind(true));
      else if (tick === page.settings.get("tick")) this.step(1n);
    });
  }

  /** Whether the address asks for the running world. */
  get isLive() {
    const { isFile, settings } = this.page;
    return !isFile && !settings.get("tick") && !settings.get("run");
  }

  /** The run that the address asks for. */
  get run() {
    const { recording, settings, moment } = this.page;
    const runs = recording?.runs ?? [];
    const wanted = Number(settings.get("run") || (this.isLive ? 0 : moment?.run));
    return runs.find(({ run }) => run === wanted) ?? runs.at(-1);
  }

  /** The tick that the address asks for, or else the one on show. */
  get tick() {
    const asked = this.page.settings.get("tick");
    if (/^-?\d+$/.test(asked)) return BigInt(asked);
    return BigInt(this.page.moment?.tick ?? (this.run ? endOf(this.run) : 0));
  }

  /**
   * Moves to the next or the previous recorded tick.
   * @param {1n | -1n} by
   */
  step(by) {
    this.#move(() => this.#stepTick(by));
  }

  /**
   * Moves to the next or the previous system, which may be in another tick. At the newest moment of a paused
   * world, the next is in a tick that has yet to run, so that tick is run.
   * @param {1 | -1} by
   */
  stepSystem(by) {
    const { page } = this;
    this.#move(async () => {
      const { run, tick } = this;
      if (!run || !page.recording?.each_system) return;
      const { steps } = await this.#ask(run, tick);
      const shown = page.settings.get("tick") ? Number(page.settings.get("step")) : page.moment?.step;
      const step = (shown || steps.length) + by;
      if (step < 1) return this.#stepTick(-1n);
      if (step <= steps.length) return this.#set(run, tick, step % steps.length);
      const { after } = await this.#ask(run, tick + 1n);
      if (after !== undefined) return this.#set(run, after, 1);
      if (page.isFile || page.ended || run.run !== page.recording.runs.at(-1)?.run) return;
      const { paused } = await page.api.call("world");
      if (!paused) return;
      const answer = await page.api.call("step", { ticks: "1" }, { method: "POST" });
      this.#set(run, BigInt(answer.tick), 1);
    });
  }

  /** Starts or stops playing. It plays from the tick on show, or from the start if there is no later one. */
  togglePlay() {
    const { page, run } = this;
    if (!run) return;
    page.playing = !page.playing;
    page.changed();
    if (!page.playing) return;
    const atEnd = this.isLive || !page.moment || this.tick >= BigInt(endOf(run));
    if (atEnd) this.#move(() => this.#rewind(false));
    else this.step(1n);
  }

  /** Goes to the running world, or to the moment that a file was opened on. */
  leave() {
    const { page } = this;
    page.playing = false;
    this.#move(async () => page.settings.visit(() => page.nav.setPlace(undefined)));
  }

  /**
   * Goes to a tick that the user has typed. If that was not recorded, the page stays where it is.
   * @param {bigint} tick
   */
  enter(tick) {
    this.#move(async () => {
      const { run } = this;
      if (!run) return;
      const { before, after } = await this.#nearest(run, tick);
      if (before === tick) return this.page.nav.go({ run: run.run, tick: String(tick) });
      const nearest = [before, after].flatMap((other) => (other === undefined ? [] : [count(String(other))]));
      const hint = nearest.length ? `; the nearest ${nearest.length > 1 ? "are" : "is"} ${nearest.join(" and ")}` : "";
      throw new Error(`Tick ${count(String(tick))} is not in the recording${hint}.`);
    });
  }

  /**
   * Goes to the recorded tick that is nearest to one, unless another call follows first.
   * @param {bigint} tick
   * @param {boolean} roundUp
   */
  approach(tick, roundUp) {
    this.#drags++;
    const drag = this.#drags;
    this.page.playing = false;
    this.#move(async () => {
      const { run } = this;
      if (!run || drag !== this.#drags) return;
      const { before, after } = await this.#nearest(run, tick);
      const found = roundUp ? (after ?? before) : (before ?? after);
      if (found !== undefined) this.#set(run, found, 0);
    });
  }

  /** @param {1n | -1n} by */
  async #stepTick(by) {
    const { run } = this;
    if (!run || (by > 0 && this.isLive)) return;
    const { before, after } = await this.#nearest(run, this.tick + by);
    const next = by > 0 ? after : before;
    if (next !== undefined) this.#set(run, next, 0);
    else this.page.playing = false;
  }

  /**
   * Goes to the first tick that the recording has now.
   * @param {boolean} overtaken whether the recorder has just forgotten the tick that was to be played
   */
  async #rewind(overtaken) {
    /** @type {{recording: Recording}} */
    const { recording } = await this.page.api.call("recording");
    const run = recording.runs.find((other) => other.run === this.run?.run) ?? recording.runs[0];
    if (!run || !this.page.playing) return;
    const first = BigInt(run.first);
    const forgets = overtaken || (!this.page.isFile && !this.page.paused && run.start === undefined);
    const headStart = forgets ? (BigInt(run.last) - first) / HEAD_START : 0n;
    const { after } = await this.#ask(run, first + headStart);
    if (after === undefined) this.page.playing = false;
    else if (this.page.playing) this.#set(run, after, 0);
  }

  /** @param {() => Promise<void>} move */
  #move(move) {
    const { page } = this;
    this.#queued++;
    const attempt = () =>
      move().catch((error) => {
        page.playing = false;
        throw error;
      });
    this.#moves = this.#moves
      .then(() => page.attempt(attempt))
      .then(() => {
        this.#queued--;
        page.changed();
      });
  }

  /**
   * Small moves replace the address in the browser's history. Only the one that leaves the present adds to it.
   * @param {Run} run
   * @param {bigint} tick
   * @param {number} step
   */
  #set(run, tick, step) {
    const { page } = this;
    const set = () => page.nav.setPlace({ run: run.run, tick: String(tick), step });
    if (page.settings.get("tick")) set();
    else page.settings.visit(set);
  }

  /**
   * Returns the nearest recorded ticks before and after a tick. If that tick was recorded, both equal it.
   * @param {Run} run
   * @param {bigint} tick
   * @returns {Promise<{before?: bigint, after?: bigint}>}
   */
  async #nearest(run, tick) {
    const first = BigInt(run.first);
    const last = BigInt(run.last);
    const hasAll = last - first + 1n === BigInt(run.recorded);
    const isKnown = (hasAll && first <= tick && tick <= last) || [run.start, run.unfinished].includes(String(tick));
    return isKnown ? { before: tick, after: tick } : this.#ask(run, tick);
  }

  /**
   * @param {Run} run
   * @param {bigint} tick
   * @returns {Promise<{before?: bigint, after?: bigint, steps: string[]}>}
   */
  async #ask(run, tick) {
    const { before, after, steps } = await this.page.api.call("nearest", { run: String(run.run), tick: String(tick) });
    return { before: before ? BigInt(before) : undefined, after: after ? BigInt(after) : undefined, steps };
  }
}
