// The JSON routes.

/** The least time between two requests of a kind, unless it has its own. */
export const POLL_MS = 1000;

/** The status with which the server says that a world has no recorder. */
export const NO_RECORDER = 409;

/** The routes that go through many ticks, and so take only the run from what is on show. */
const OVER_TICKS = ["first", "history", "series", "systems", "diff"];

const token = new URLSearchParams(location.search).get("token");

/** A refusal by the server, or a failure to reach it. */
export class APIError extends Error {
  /**
   * @param {string} message
   * @param {number} [column] where in an expression the fault lies, from 1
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
 * @property {(ms: number) => void} [onRest] is told how long to rest, so that the page stays within its share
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
  /** @type {{tick: string, run: string, step: string} | undefined} the past tick on show, which every question is then about */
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
    return (await this.fetch(route, params, options)).json();
  }

  /**
   * @param {string} route
   * @param {Params} [params]
   * @param {Options} [options]
   */
  async fetch(route, params, { method = "GET", signal, onRest } = {}) {
    const url = apiURL(route, params);
    const given = url.searchParams;
    if (!given.has("world")) given.set("world", this.world);
    if (this.past && route !== "recording" && given.get("world") === this.world) {
      const keepsOwnTicks = OVER_TICKS.includes(route) || given.has("tick");
      for (const [key, value] of Object.entries(keepsOwnTicks ? { run: this.past.run } : this.past)) {
        if (!given.has(key)) given.set(key, value);
      }
    }
    // Browsers log every 4xx as an error, and a half-typed search is not one.
    const headers = new Headers({ "Massdebug-Quiet": "1" });
    // A comparison needs every tick, whatever that costs.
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
 * Returns an error's message, under the expression and a caret if it has a column.
 * @param {unknown} error
 * @param {string} expression
 */
export function explain(error, expression) {
  if (!(error instanceof APIError) || !error.column) return messageOf(error);
  const characters = [...expression];
  const start = Math.max(error.column - 36, 0);
  return `${characters.slice(start, start + 56).join("")}\n${"^".padStart(error.column - start)}\n${error.message}`;
}

/**
 * Repeats a request, one at a time. What depends on the tick on show is a Feed instead.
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
   * @param {number} [job.everyMs] the least time between two requests
   */
  constructor(job) {
    this.job = job;
  }

  /** Loads now, and drops the answer to any earlier request. */
  async refresh() {
    clearTimeout(this.#timer);
    const round = ++this.#round;
    let wait = POLL_MS;
    if (!document.hidden && this.job.wanted()) {
      wait = this.job.everyMs ?? POLL_MS;
      /** @param {number} ms */
      const onRest = (ms) => {
        wait = Math.max(wait, ms);
      };
      await this.job.load({ onRest }).then(
        (result) => round === this.#round && this.job.show(result),
        (error) => round === this.#round && this.job.fail(error),
      );
    }
    if (round === this.#round) this.#timer = window.setTimeout(() => this.refresh(), wait);
  }
}
