// The client for the server's JSON routes.

/** The default minimum time between two requests of one kind. */
export const POLL_MS = 1000;

/** The status with which the server says that a world has no recorder. */
export const NO_RECORDER = 409;

/** These routes span many ticks, so they get the displayed run but not the displayed tick or step. */
const MULTI_TICK_ROUTES = ["history", "series", "systems", "diff"];
/** These routes cover every run, whichever is displayed. */
const ALL_RUNS_ROUTES = ["recording", "first"];

const token = new URLSearchParams(location.search).get("token");

/** An error that the server returned, or a failure to reach the server. */
export class APIError extends Error {
  /**
   * @param {string} message
   * @param {number} [column] the error's position in an expression, counted from 1
   * @param {number} [status]
   */
  constructor(message, column = 0, status = 0) {
    super(message);
    this.status = status;
    this.column = column;
  }
}

/** @typedef {Record<string, string> | URLSearchParams | string} Params */

/**
 * @typedef {object} Options
 * @property {string} [method]
 * @property {AbortSignal} [signal]
 * @property {(ms: number) => void} [onRest] receives how long to wait before the next request, so that the
 *   page stays within its share of the host's time
 */

/**
 * Returns a route's address. It is relative to the page, which may be mounted under any prefix.
 * @param {string} route
 * @param {Params} [params]
 */
export function apiURL(route, params) {
  const url = new URL(`api/${route}`, location.href);
  url.search = new URLSearchParams(params).toString();
  if (token) url.searchParams.set("token", token);
  return url;
}

/** The routes of one world. */
export class API {
  world = "";
  /**
   * The displayed tick, if it is a past one. Requests about this world then refer to that tick.
   * @type {{tick: string, run: string, step: string} | undefined}
   */
  past;

  /** @param {() => string} share the percentage of the host's time that the page may take */
  constructor(share) {
    this.share = share;
  }

  /**
   * @param {string} route
   * @param {Params} [params]
   * @param {Options} [options]
   * @returns {Promise<any>}
   */
  async call(route, params, options) {
    const response = await this.fetch(route, params, options);
    return response.json();
  }

  /**
   * @param {string} route
   * @param {Params} [params]
   * @param {Options} [options]
   */
  async fetch(route, params, { method = "GET", signal, onRest } = {}) {
    const url = apiURL(route, params);
    const query = url.searchParams;
    if (!query.has("world")) query.set("world", this.world);
    if (this.past && !ALL_RUNS_ROUTES.includes(route) && query.get("world") === this.world) {
      const hasOwnTicks = MULTI_TICK_ROUTES.includes(route) || query.has("tick");
      const defaults = hasOwnTicks ? { run: this.past.run } : this.past;
      for (const [key, value] of Object.entries(defaults)) {
        if (!query.has(key)) query.set(key, value);
      }
    }
    // Browsers log every 4xx response as an error, even for a half-typed search. This header asks the
    // server to put the status in Massdebug-Status instead.
    const headers = new Headers({ "Massdebug-Quiet": "1" });
    // A comparison needs every tick's fingerprint, so that route is not limited to the page's share.
    if (route !== "fingerprints") headers.set("Massdebug-Share", this.share());
    const response = await fetch(url, { method, headers, signal }).catch(() => {
      throw new APIError("The server cannot be reached.");
    });
    onRest?.(Number(response.headers.get("Massdebug-Rest")));
    if (response.ok && !response.headers.has("Massdebug-Status")) return response;
    const body = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
    throw new APIError(body.error, body.column, Number(response.headers.get("Massdebug-Status")));
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Returns an error's message. If the error has a column, the expression and a caret come before the message.
 * @param {unknown} error
 * @param {string} expression
 */
export function explain(error, expression) {
  if (!(error instanceof APIError) || !error.column) return messageOf(error);
  const characters = [...expression];
  const start = Math.max(error.column - 36, 0);
  const excerpt = characters.slice(start, start + 56).join("");
  const caret = "^".padStart(error.column - start);
  return `${excerpt}\n${caret}\n${error.message}`;
}

/**
 * Repeats a request, one at a time. Use a Feed instead if the answer depends on the displayed tick.
 * @template T
 */
export class Poller {
  #round = 0;
  #timer = 0;

  /**
   * @param {object} job
   * @param {() => boolean} job.wanted
   * @param {(options: Options) => Promise<T>} job.load
   * @param {(result: T) => void} job.show
   * @param {(error: unknown) => void} job.fail
   * @param {number} [job.everyMs] the minimum time between two requests
   */
  constructor(job) {
    this.job = job;
  }

  /** Loads now, and drops the answer to any earlier request. */
  async refresh() {
    clearTimeout(this.#timer);
    this.#round++;
    const round = this.#round;
    const isLatest = () => round === this.#round;
    let wait = POLL_MS;
    if (!document.hidden && this.job.wanted()) {
      wait = this.job.everyMs ?? POLL_MS;
      /** @param {number} ms */
      const onRest = (ms) => {
        wait = Math.max(wait, ms);
      };
      await this.job.load({ onRest }).then(
        (result) => {
          if (isLatest()) this.job.show(result);
        },
        (error) => {
          if (isLatest()) this.job.fail(error);
        },
      );
    }
    if (isLatest()) this.#timer = window.setTimeout(() => this.refresh(), wait);
  }
}
