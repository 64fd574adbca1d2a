// Keeps a part of the page up to date with the world, the displayed tick and the user's query.

import { POLL_MS } from "./api.js";
import { byId, setText } from "./dom.js";
import { count } from "./format.js";

/** @import { Params } from "./api.js" */
/** @import { Page } from "./page.js" */
/** @typedef {(route: string, params?: Params) => Promise<any>} Call */

/**
 * @typedef {object} Job
 * @property {string} [tab] the tab that shows the answer. The feed runs while the tab is open, and says which tick
 *   the answer is from.
 * @property {() => boolean} [wanted] whether the feed should run, if it has no tab
 * @property {HTMLElement} [element] is marked as busy until the answer is current; the default is the tab
 * @property {() => Params | undefined} params returns the query, or undefined if there is nothing to ask
 * @property {string | ((call: Call, params: Params) => Promise<any>)} route a route, or a function that calls several
 * @property {(answer: any) => void} show
 * @property {(error: unknown) => void} fail
 * @property {() => void} clear removes the answer to an earlier query
 * @property {number} [everyMs] how often to ask a running world; Infinity asks once
 * @property {() => boolean} [spansTicks] whether the answer is independent of the displayed tick
 */

/** A tab shows a notice if it must wait longer than this between requests. */
const COSTLY_MS = 2500;

/** Makes one request at a time, and waits after each for as long as the server says. */
export class Feed {
  #query = "";
  /** @type {string | undefined} the value of Page.moment that the last answer was for; undefined forces a request */
  #answeredMoment;
  #answeredTick = "";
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
    page.on("leave", () => this.#setQuery(""));
    page.on("refresh", () => {
      if (job.tab && page.showing(job.tab)) this.reload();
    });
    // The microtask waits until a whole batch of settings has changed.
    page.settings.watch([], () => queueMicrotask(() => this.sync()));
  }

  /** Asks again without waiting for the usual rest. */
  reload() {
    this.#answeredMoment = undefined;
    this.sync();
  }

  /** Sends a request if one is due, or else sets a timer for the next. */
  sync() {
    const { page, job } = this;
    clearTimeout(this.#timer);
    const wanted = job.tab ? page.showing(job.tab) : job.wanted?.();
    if (!wanted) {
      if (job.everyMs !== Number.POSITIVE_INFINITY) this.#answeredMoment = undefined;
      return;
    }
    const params = job.params();
    this.#setQuery(params === undefined ? "" : `?${new URLSearchParams(params)}`);
    const moment = job.spansTicks?.() ? "" : page.moment;
    const outdated = params !== undefined && this.#answeredMoment !== moment;
    const wait = this.#dueAt(outdated) - performance.now();
    if (this.element) this.element.ariaBusy = String(outdated);
    if (job.tab) this.#showAge(outdated, wait);
    if (params === undefined || this.#request || !page.live || document.hidden) return;
    if (wait <= 0) this.#load(params, moment);
    else if (Number.isFinite(wait)) this.#timer = window.setTimeout(() => this.sync(), Math.min(wait, POLL_MS));
  }

  /**
   * Drops the pending request and the last answer if the query has changed.
   * @param {string} query
   */
  #setQuery(query) {
    if (query === this.#query) return;
    this.#request?.abort();
    this.#query = query;
    this.#request = undefined;
    this.#answeredMoment = undefined;
    this.#answeredTick = "";
    this.job.clear();
  }

  /**
   * Returns when the next request is due, on the clock of performance.now.
   * @param {boolean} outdated whether the answer is missing, or is for another moment than the displayed one
   */
  #dueAt(outdated) {
    const inPast = Boolean(this.page.api.past);
    if (outdated) {
      const movedInPast = inPast && this.#answeredMoment !== undefined;
      return movedInPast ? this.#answeredAt + this.#restMs : 0;
    }
    if (inPast) return Number.POSITIVE_INFINITY; // a past tick never changes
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
    const pending = typeof route === "string" ? call(route, params) : route(call, params);
    const [outcome] = await Promise.allSettled([pending]);
    if (request !== this.#request) return; // the query has changed meanwhile
    this.#request = undefined;
    this.#answeredMoment = moment;
    this.#answeredAt = performance.now();
    this.#restMs = restMs;
    if (outcome.status === "fulfilled") {
      this.#answeredTick = outcome.value?.tick || "";
      show(outcome.value);
    } else {
      this.#answeredTick = "";
      fail(outcome.reason);
    }
    this.sync();
  }

  /**
   * Shows which tick the answer is from, and a notice if the next request is a long way off.
   * @param {boolean} outdated
   * @param {number} wait milliseconds until the next request
   */
  #showAge(outdated, wait) {
    const asOf = this.#answeredTick ? `tick ${count(this.#answeredTick)}` : "";
    setText(byId("as-of"), outdated ? "waiting…" : asOf);
    const costly = this.#restMs > COSTLY_MS && wait > 0 && Number.isFinite(wait);
    byId("stale").hidden = !costly || !asOf || this.#answeredTick === this.page.tick;
    setText(byId("stale-text"), `As of ${asOf}. This is costly, so the next look is in ${Math.ceil(wait / 1000)} s.`);
  }
}
