// Keeps a part of the page in step with the world, the tick and what the user has asked.

import { POLL_MS } from "./api.js";
import { byId, setText } from "./dom.js";
import { count } from "./format.js";

/** @import { Params } from "./api.js" */
/** @import { Page } from "./page.js" */
/** @typedef {(route: string, params?: Params) => Promise<any>} Call */

/**
 * @typedef {object} Job
 * @property {string} [tab] that shows it; the feed runs while that is open, and says which tick it has
 * @property {() => boolean} [wanted] for a part that is not a tab
 * @property {HTMLElement} [element] is marked as busy while it lacks the answer; by default the tab
 * @property {() => Params | undefined} params the question, if there is one
 * @property {string | ((call: Call, params: Params) => Promise<any>)} route or a way to call several
 * @property {(answer: any) => void} show
 * @property {(error: unknown) => void} fail
 * @property {() => void} clear removes the answer to an earlier question
 * @property {number} [everyMs] how often to ask a running world; Infinity is once
 * @property {() => boolean} [spansTicks] whether the answer is the same at whichever tick is on show
 */

/** A tab that must rest for longer than this says so. */
const COSTLY_MS = 2500;

/** Makes one request at a time, and rests after each for as long as the server says. */
export class Feed {
  #question = "";
  /** @type {string | undefined} the page's moment when it was last answered */
  #moment;
  #tick = "";
  #answeredAt = 0;
  #restMs = 0;
  /** @type {AbortController | undefined} */
  #request;
  #timer = 0;

  /**
   * @param {Page} page
   * @param {Job} job
   */
  constructor(page, job) {
    this.page = page;
    this.job = job;
    this.element = job.element ?? (job.tab ? byId(`tab-${job.tab}`) : undefined);
    page.on("update", () => this.sync());
    page.on("leave", () => this.#ask(""));
    page.on("refresh", () => job.tab && page.showing(job.tab) && this.reload());
    page.settings.watch([], () => queueMicrotask(() => this.sync())); // after a batch of changes
  }

  /** Asks again, whatever that costs. */
  reload() {
    this.#moment = undefined;
    this.sync();
  }

  /** Asks if that is due, or sets a timer for when it will be. */
  sync() {
    const { page, job } = this;
    clearTimeout(this.#timer);
    if (!(job.tab ? page.showing(job.tab) : job.wanted?.())) {
      if (job.everyMs !== Number.POSITIVE_INFINITY) this.#moment = undefined;
      return;
    }
    const params = job.params();
    this.#ask(params === undefined ? "" : `?${new URLSearchParams(params)}`);
    const moment = job.spansTicks?.() ? "" : page.moment;
    const behind = params !== undefined && this.#moment !== moment;
    const wait = this.#dueAt(behind) - performance.now();
    if (this.element) this.element.ariaBusy = String(behind);
    if (job.tab) this.#sayAge(behind, wait);
    if (params === undefined || this.#request || !page.live || document.hidden) return;
    if (wait <= 0) this.#load(params, moment);
    else if (Number.isFinite(wait)) this.#timer = window.setTimeout(() => this.sync(), Math.min(wait, POLL_MS));
  }

  /** @param {string} question */
  #ask(question) {
    if (question === this.#question) return;
    this.#request?.abort();
    [this.#question, this.#request, this.#moment, this.#tick] = [question, undefined, undefined, ""];
    this.job.clear();
  }

  /** @param {boolean} behind whether the answer is of another moment than the one on show */
  #dueAt(behind) {
    const inPast = Boolean(this.page.api.past);
    if (behind) return inPast && this.#moment !== undefined ? this.#answeredAt + this.#restMs : 0;
    if (inPast) return Number.POSITIVE_INFINITY;
    return this.#answeredAt + Math.max(this.job.everyMs ?? POLL_MS, this.#restMs);
  }

  /**
   * @param {Params} params
   * @param {string} moment
   */
  async #load(params, moment) {
    const { route, show, fail } = this.job;
    const request = new AbortController();
    this.#request = request;
    let restMs = 0;
    /** @param {number} ms */
    const onRest = (ms) => {
      restMs += ms;
    };
    /** @type {Call} */
    const call = (name, given) => this.page.api.call(name, given, { signal: request.signal, onRest });
    const [outcome] = await Promise.allSettled([typeof route === "string" ? call(route, params) : route(call, params)]);
    if (request !== this.#request) return;
    [this.#request, this.#moment, this.#answeredAt, this.#restMs] = [undefined, moment, performance.now(), restMs];
    this.#tick = (outcome.status === "fulfilled" && outcome.value?.tick) || "";
    if (outcome.status === "fulfilled") show(outcome.value);
    else fail(outcome.reason);
    this.sync();
  }

  /**
   * @param {boolean} behind
   * @param {number} wait until the next request
   */
  #sayAge(behind, wait) {
    const asOf = this.#tick && `tick ${count(this.#tick)}`;
    setText(byId("as-of"), behind ? "waiting…" : asOf);
    const costly = this.#restMs > COSTLY_MS && wait > 0 && Number.isFinite(wait);
    byId("stale").hidden = !costly || !asOf || this.#tick === this.page.tick;
    setText(byId("stale-text"), `As of ${asOf}. This is costly, so the next look is in ${Math.ceil(wait / 1000)} s.`);
  }
}
