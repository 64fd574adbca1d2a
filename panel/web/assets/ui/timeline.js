// The timeline chooses which tick the page shows. Its controls only change the `tick`, `run` and `step` settings.

import { APIError, apiURL, NO_RECORDER, Poller } from "../api.js";
import { byId, setOptions, setText } from "../dom.js";
import { count, parseWhole } from "../format.js";
import { endOf, Landmarks } from "./landmarks.js";

/** @import { Page } from "../page.js" */
/** @import { Recording, Run, Update } from "../types.js" */

export class Timeline {
  /** Whether there is a running world to go back to. */
  #hasLive = false;
  /** @type {Pick<Update, "tick" | "run" | "step" | "steps">} what the server last showed */
  #shown = {};
  /** @type {Run | undefined} the run as it was when a drag began, so that the slider's range stays fixed */
  #draggedRun;
  /** A queue that keeps moves in order, because a move may have to ask the server for the nearest recorded tick. */
  #moves = Promise.resolve();
  #drags = 0;
  #slider = byId("tick-slider", HTMLInputElement);
  #box = byId("tick-box", HTMLInputElement);
  #runs = byId("run", HTMLSelectElement);
  #systems = byId("system", HTMLSelectElement);
  #playing = false;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    const poller = new Poller({
      wanted: () => page.hasWorld,
      load: (options) => page.api.call("recording", { world: this.#world() }, options),
      show: ({ recording, live }) => this.#setRecording(recording, live),
      fail: (error) => {
        if (error instanceof APIError && error.status === NO_RECORDER) this.#setRecording(undefined, true);
      },
    });
    this.landmarks = new Landmarks(page);
    page.on("seek", (place) => {
      const run = place.run ? { run: place.run } : this.#run();
      this.#playing = false;
      if (run) this.#go(run, BigInt(place.tick), place.step);
      poller.refresh(); // the tick may be newer than the timeline
    });
    page.on("update", (update) => this.#onUpdate(update));
    page.on("hasWorldChanged", () => poller.refresh());
    page.on("leave", () => this.#draw());
    page.settings.watch(["tick", "run", "step"], () => this.#draw());

    this.#slider.onpointerdown = () => {
      this.#draggedRun = this.#run();
      this.#playing = false;
    };
    for (const ending of ["pointerup", "pointercancel"]) {
      addEventListener(ending, () => {
        this.#draggedRun = undefined;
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
      const run = this.page.recording?.runs.find(({ run }) => String(run) === this.#runs.value);
      if (run) this.#go(run, BigInt(endOf(run)));
    };
    byId("tick-back").onclick = () => this.step(-1n);
    byId("tick-on").onclick = () => this.step(1n);
    byId("system-back").onclick = () => this.stepSystem(-1);
    byId("system-on").onclick = () => this.stepSystem(1);
    this.#systems.onchange = () => {
      const run = this.#run();
      if (run) this.#go(run, this.#tick(run), Number(this.#systems.value));
    };
    byId("play").onclick = () => this.togglePlay();
    byId("go-live").onclick = () => this.goLive();
    byId("no-tick-leave").onclick = () => this.#leave();
  }

  /**
   * Moves to the next or the previous recorded tick.
   * @param {1n | -1n} by
   * @param {number} [step] how many of that tick's systems should have run, or 0 for all
   */
  step(by, step = 0) {
    this.#move(async () => {
      const run = this.#run();
      if (!run || (by > 0 && this.#isLive())) return;
      const { before, after } = await this.#nearest(run, this.#tick(run) + by);
      const next = by > 0 ? after : before;
      if (next !== undefined) this.#go(run, next, step);
      else this.#playing = false;
      this.#draw();
    });
  }

  /**
   * Moves to the next or the previous system, which may be in another tick.
   * @param {1 | -1} by
   */
  stepSystem(by) {
    const run = this.#run();
    if (!run || !this.page.recording?.each_system) return;
    const systems = this.#shown.steps?.length ?? 0;
    const currentStep = Number(this.page.settings.get("step")) || systems; // step 0 is the end of the tick
    const step = currentStep + by;
    if (this.#isLive() || step < 1) this.step(by > 0 ? 1n : -1n);
    else if (step > systems) this.step(1n, 1);
    else this.#go(run, this.#tick(run), step % systems);
  }

  /** Starts or stops playing. It plays from the displayed tick, or from the first tick if there is no later one. */
  togglePlay() {
    const run = this.#run();
    if (!run) return;
    this.#playing = !this.#playing;
    if (this.#playing) {
      const atEnd = this.#isLive() || this.#tick(run) >= BigInt(endOf(run));
      if (atEnd) this.#go(run, BigInt(run.first));
      else this.step(1n);
    }
    this.#draw();
  }

  goLive() {
    if (this.#hasLive) this.#leave();
  }

  /** Clears the chosen tick, so that the server shows its default. */
  #leave() {
    this.#playing = false;
    this.#move(async () => {
      for (const key of ["tick", "run", "step"]) this.page.settings.set(key, "");
    });
  }

  #drag() {
    const run = this.#run();
    if (!run) return;
    const tick = BigInt(run.first) + BigInt(this.#slider.valueAsNumber);
    this.#drags++;
    const drag = this.#drags;
    const forwards = tick > this.#tick(run);
    this.#move(async () => {
      if (drag !== this.#drags) return; // the slider has moved again
      const { before, after } = await this.#nearest(run, tick);
      // An arrow key rounds in its own direction, so that it gets past missing ticks. A pointer always
      // rounds down, so that the tick does not jump back and forth.
      const roundUp = forwards && !this.#draggedRun;
      const found = roundUp ? (after ?? before) : (before ?? after);
      if (found !== undefined) this.#go(run, found);
    });
  }

  /** @param {string} text */
  #enter(text) {
    const run = this.#run();
    const tick = parseWhole(text);
    if (tick === undefined) this.page.toast("Type a tick's number, such as 300.");
    else if (run) this.#go(run, tick); // if the tick was not recorded, the server says which ticks were
    this.#box.blur();
  }

  /** @param {() => Promise<void>} move */
  #move(move) {
    this.#moves = this.#moves.then(() => this.page.attempt(move));
  }

  /**
   * @param {Pick<Run, "run">} run
   * @param {bigint} tick
   * @param {number} [step]
   */
  #go(run, tick, step = 0) {
    this.page.settings.set("step", step ? String(step) : "");
    this.page.settings.set("run", String(run.run));
    this.page.settings.set("tick", String(tick));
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
    if (hasAll && first <= tick && tick <= last) return { before: tick, after: tick };
    if (String(tick) === run.unfinished) return { before: tick, after: tick };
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
    const runs = this.page.recording?.runs ?? [];
    const wanted = Number(this.page.settings.get("run")) || this.#shown.run;
    return this.#draggedRun ?? runs.find((run) => run.run === wanted) ?? runs.at(-1);
  }

  /**
   * Returns the tick in the settings, or else the displayed tick.
   * @param {Run} run
   */
  #tick(run) {
    const asked = this.page.settings.get("tick");
    if (/^-?\d+$/.test(asked)) return BigInt(asked);
    return BigInt(this.#shown.tick ?? endOf(run));
  }

  /** @param {Update} update */
  #onUpdate({ state, tick, run, step, steps }) {
    this.#shown = { tick, run, step, steps };
    if (state === "no_tick") this.#playing = false;
    // Playback asks for the next tick once this one has arrived. So it runs as fast as ticks can be read
    // and drawn, and skips none.
    if (this.#playing && tick === this.page.settings.get("tick")) this.step(1n);
    this.#draw();
  }

  /**
   * @param {Recording | undefined} recording
   * @param {boolean} hasLive
   */
  #setRecording(recording, hasLive) {
    this.page.recording = recording;
    this.#hasLive = hasLive;
    byId("no-recorder").hidden = recording !== undefined;
    this.#draw();
  }

  #draw() {
    const run = this.#run();
    const live = this.#isLive();
    byId("timeline").hidden = !run;
    byId("no-tick-leave").hidden = !this.page.settings.get("tick") && !this.page.settings.get("run");
    setText(byId("no-tick-leave"), this.#hasLive ? "Back to live" : "Back to the recording");
    if (!run) return;

    const first = BigInt(run.first);
    const last = BigInt(endOf(run));
    const tick = this.#tick(run);
    this.#slider.max = String(last - first);
    if (!this.#draggedRun) this.#slider.value = String((live ? last : tick) - first);
    this.#slider.ariaValueText = `tick ${tick}`;
    if (document.activeElement !== this.#box) this.#box.value = count(String(tick));
    setText(byId("tick-first"), count(run.first));
    setText(byId("tick-last"), count(endOf(run)));
    byId("tick-back", HTMLButtonElement).disabled = tick <= first;
    byId("tick-on", HTMLButtonElement).disabled = live || (tick >= last && !this.#hasLive);
    byId("go-live").hidden = !this.#hasLive;
    byId("go-live").ariaPressed = String(live);

    const runs = this.page.recording?.runs ?? [];
    this.#runs.hidden = runs.length < 2;
    /** @type {[string, string][]} */
    const runOptions = runs.map(({ run }) => [String(run), `run ${run}`]);
    setOptions(this.#runs, runOptions, String(run.run));
    const damage = this.page.recording?.damage;
    byId("damage").hidden = !damage;
    byId("damage").title = damage ?? "";
    this.landmarks.show(run);
    byId("play").ariaLabel = this.#playing ? "Stop playing" : "Play";
    byId("play").classList.toggle("paused", !this.#playing);
    byId("save").hidden = !this.#hasLive;
    byId("save", HTMLAnchorElement).href = apiURL("recording.mdrec", { world: this.#world() }).href;
    this.#drawSystems(String(tick) === run.unfinished);
  }

  /** @param {boolean} unfinished whether the run ends in the middle of the displayed tick */
  #drawSystems(unfinished) {
    byId("system-steps").hidden = !this.page.recording?.each_system;
    // The last system is left out, because "end of tick" stands for it, unless the server shows it as a step.
    const steps = this.#shown.steps ?? [];
    const systems = this.#shown.step === steps.length ? steps : steps.slice(0, -1);
    /** @type {[string, string][]} */
    const options = systems.map((name, i) => [String(i + 1), `after ${name || "?"}`]);
    options.push(["0", unfinished ? "last moment" : "end of tick"]);
    const { settings } = this.page;
    const step = settings.get("tick") ? settings.get("step") : String(this.#shown.step ?? 0);
    const isListed = options.some(([value]) => value === step);
    setOptions(this.#systems, options, isListed ? step : "0");
  }
}
