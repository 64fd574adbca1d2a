// A question to the server, kept up to date with the world, the moment on show and the user's work.

import { APIError, BAD_REQUEST, POLL_MS } from "./api.js";
import { keyOf, paramsOf } from "./moment.js";

/** @import { Params } from "./api.js" */
/** @import { Moment } from "./moment.js" */
/** @import { Page } from "./page.js" */

/**
 * What a job's load function works with.
 * @template T
 * @typedef {object} Asking
 * @property {(route: string, params?: Params, paced?: boolean) => Promise<any>} call asks a route. Unless paced is
 *   false, the question then rests for as long as the server says.
 * @property {Params} params
 * @property {Moment | undefined} moment the one that was on show when the question was asked
 * @property {AbortSignal} signal
 * @property {(answer: T) => void} report shows the answer so far
 */

/**
 * @template T
 * @typedef {object} Job
 * @property {"moment" | "ticks" | "once"} reads "moment" reads the moment on show. "ticks" reads the recording, again
 *   whenever the answer does not cover that moment. "once" reads the recording just once.
 * @property {() => Params | undefined} params returns what to ask, or undefined if there is nothing
 * @property {string | ((asking: Asking<T>) => Promise<T>)} load a route, or a function that calls some
 * @property {string} [tab] the tab that shows the answer
 * @property {() => boolean} [wanted] whether to ask; the default is whether the tab is open
 * @property {(answer: T, moment: Moment) => boolean} [covers] whether an answer also holds for another moment
 * @property {number} [everyMs] how often to ask while a live world is on show; Infinity asks once
 * @property {boolean} [grows] whether to go on asking while a live world's past is on show
 * @property {(answer: T) => string} [span] names the ticks of an answer that is not about the moment on show
 * @property {() => string} [expression] the expression that an error's column counts in
 * @property {() => string} [subject] names what the user has asked. With it, the last answer outlasts a typo.
 */

/** These statuses, and a server that cannot be reached, say nothing against asking again. */
const PASSING_STATUSES = [0, 429, 503];
const RETRY_MS = 2000;

/**
 * Makes one request at a time. An answer stays until a newer one comes or the question changes: an error stands
 * beside it. If the server refuses the changed question as mistyped, the last answer comes back under its own subject.
 * @template T
 */
export class Question {
  /** @type {T | undefined} */
  answer;
  /** @type {Moment | undefined} the moment that the answer is of */
  moment;
  /** @type {unknown} why the last request failed, if it did */
  error;
  /** @type {number | undefined} how far a long request has come, from 0 to 1; negative while it awaits its turn */
  progress;
  /** How long the server said to rest after the last request. */
  restMs = 0;
  /** The subject of the answer if that is to an earlier question, and otherwise empty. */
  earlierSubject = "";

  #query = "";
  /** @type {{answer: T, moment: Moment | undefined, subject: string, source: string} | undefined} */
  #lastAnswer;
  /** @type {string | undefined} the key of the moment at which the last request was made; undefined forces one */
  #askedAt;
  #answeredAt = 0;
  /** @type {AbortController | undefined} */
  #request;
  #timer = 0;

  /**
   * @param {Page} page
   * @param {Job<T>} job
   */
  constructor(page, job) {
    this.page = page;
    this.job = job;
    if (job.tab) page.questions.set(job.tab, this);
    const unwatch = page.watch(() => this.#sync());
    this.dispose = () => {
      unwatch();
      clearTimeout(this.#timer);
      this.#setQuery("");
    };
  }

  /** Whether there is anything to ask. */
  get asked() {
    return this.#query !== "";
  }

  get pending() {
    return this.#request !== undefined;
  }

  /** Whether there is an answer, and it holds for the moment on show. */
  get current() {
    const shown = this.page.moment;
    if (this.answer === undefined || this.earlierSubject) return false;
    if (this.job.reads === "once") return true;
    if (shown && this.job.covers?.(this.answer, shown)) return true;
    return keyOf(this.moment) === keyOf(shown);
  }

  /** The milliseconds until the next request, which may be Infinity. */
  get wait() {
    const { job, page } = this;
    if (this.#askedAt === undefined) return 0;
    /** @param {number} ms */
    const after = (ms) => this.#answeredAt + ms - performance.now();
    if (job.reads === "once") return Number.POSITIVE_INFINITY;
    const hasNothingToFollow = !page.moment && this.answer !== undefined && !job.grows;
    if (hasNothingToFollow) return Number.POSITIVE_INFINITY;
    const moved = this.#askedAt !== keyOf(page.moment) && !this.current;
    if (moved) return page.moment?.past ? after(this.restMs) : 0;
    if (this.error instanceof APIError && PASSING_STATUSES.includes(this.error.status)) {
      return after(Math.max(RETRY_MS, this.restMs));
    }
    const mayChange = !page.isFile && (job.grows || !page.moment?.past);
    return mayChange ? after(Math.max(job.everyMs ?? POLL_MS, this.restMs)) : Number.POSITIVE_INFINITY;
  }

  /** Asks again now, in place of any request in progress. The answer stays meanwhile. */
  reload() {
    this.stop();
    this.#askedAt = undefined;
  }

  /** Gives up the request in progress. */
  stop() {
    this.#request?.abort();
    this.#request = undefined;
    this.progress = undefined;
    this.page.changed();
  }

  /** Sends a request if one is due, or else sets a timer for the next. */
  #sync() {
    const { page, job } = this;
    clearTimeout(this.#timer);
    const params = page.source ? job.params() : undefined;
    this.#setQuery(params === undefined ? "" : `${page.source}?${new URLSearchParams(params)}`);
    const wanted = job.wanted?.() ?? page.showing(job.tab ?? "");
    // A long request that nobody waits for would keep others from the recording.
    if (!wanted && this.progress !== undefined && job.reads !== "once") this.reload();
    const possible = job.reads === "moment" ? page.answering : page.reachable;
    if (params === undefined || !wanted || !possible || this.#request || document.hidden) return;
    const { wait } = this;
    if (wait <= 0) this.#load(params);
    else if (Number.isFinite(wait)) this.#timer = window.setTimeout(() => page.changed(), Math.min(wait, POLL_MS));
  }

  /** @param {string} query */
  #setQuery(query) {
    if (query === this.#query) return;
    this.#query = query;
    this.answer = undefined;
    this.moment = undefined;
    this.error = undefined;
    this.earlierSubject = "";
    if (!query) this.#lastAnswer = undefined;
    this.reload();
  }

  /** @param {unknown} error */
  #fail(error) {
    this.error = error;
    const last = this.#lastAnswer;
    const isTypo = error instanceof APIError && error.status === BAD_REQUEST;
    if (!isTypo || this.answer !== undefined || last?.source !== this.page.source) return;
    this.answer = last.answer;
    this.moment = last.moment;
    this.earlierSubject = last.subject;
  }

  /** @param {Params} params */
  async #load(params) {
    const { page, job } = this;
    const { moment, source } = page;
    const subject = job.subject?.();
    const request = new AbortController();
    const { signal } = request;
    this.#request = request;
    this.#askedAt = keyOf(moment);
    page.changed();

    let restMs = 0;
    /** @type {Asking<T>["call"]} */
    const call = (route, given, paced = true) =>
      page.api.call(route, given, {
        signal,
        at: job.reads === "moment" ? paramsOf(moment) : {},
        onRest(ms) {
          if (paced) restMs += ms;
        },
        onProgress: (done) => {
          this.progress = done;
          page.changed();
        },
      });
    /** @param {T} answer */
    const report = (answer) => {
      if (signal.aborted) return;
      // A live world may have moved on, and then its reply says to which tick.
      const tick = job.reads === "moment" ? Reflect.get(Object(answer), "tick") : undefined;
      this.answer = answer;
      this.moment = moment && { ...moment, tick: tick ?? moment.tick };
      this.error = undefined;
      this.earlierSubject = "";
      if (subject) this.#lastAnswer = { answer, moment: this.moment, subject, source };
      page.changed();
    };

    try {
      const { load } = job;
      report(await (typeof load === "string" ? call(load, params) : load({ call, params, moment, signal, report })));
    } catch (error) {
      if (!signal.aborted) this.#fail(error);
    }
    if (signal.aborted) return;
    this.#request = undefined;
    this.#answeredAt = performance.now();
    this.restMs = restMs;
    this.progress = undefined;
    page.changed();
  }
}
