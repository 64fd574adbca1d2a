// The JSON routes.

const POLL_MS = 1000;

/**
 * How long each route is to rest after its last answer, so that the page stays within its share.
 * @type {Map<string, {ms: number, until: number, tick: string}>} `until` is by `performance.now()`
 */
const rests = new Map();

/** @param {string} route */
export function restOf(route) {
  return rests.get(route);
}

const token = new URLSearchParams(location.search).get("token");

/** A refusal by the server, or a failure to reach it. */
export class APIError extends Error {
  /**
   * @param {string} message
   * @param {number} [column] where in an expression the fault lies, from 1
   */
  constructor(message, column = 0) {
    super(message);
    this.column = column;
  }
}

/** @typedef {Record<string, string> | URLSearchParams} Params */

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
  /** @type {{tick: string, run: string} | undefined} the past tick on show, which every question is then about */
  past;

  /** @param {() => string} share the percentage of the host's time that the page may take */
  constructor(share) {
    this.share = share;
  }

  /**
   * @param {string} route
   * @param {Params} [params]
   * @param {string} [method]
   * @returns {Promise<any>}
   */
  async call(route, params, method = "GET") {
    const answer = await (await this.fetch(route, params, method)).json();
    const rest = rests.get(route);
    if (rest) rest.tick = answer.tick;
    return answer;
  }

  /**
   * @param {string} route
   * @param {Params} [params]
   * @param {string} [method]
   */
  async fetch(route, params, method = "GET") {
    const url = apiURL(route, params);
    if (!url.searchParams.has("world")) url.searchParams.set("world", this.world);
    if (this.past && route !== "recording" && !url.searchParams.has("tick")) {
      for (const [key, value] of Object.entries(this.past)) url.searchParams.set(key, value);
    }
    // Browsers log every 4xx as an error, and a half-typed search is not one.
    const headers = new Headers({ "Massdebug-Quiet": "1" });
    // A comparison needs every tick, whatever that costs.
    if (route !== "fingerprints") headers.set("Massdebug-Share", this.share());
    const response = await fetch(url, { method, headers }).catch(() => {
      throw new APIError("The server cannot be reached.");
    });
    const ms = Number(response.headers.get("Massdebug-Rest"));
    rests.set(route, { ms, until: performance.now() + ms, tick: rests.get(route)?.tick ?? "0" });
    if (response.ok && !response.headers.has("Massdebug-Status")) return response;
    const body = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
    throw new APIError(body.error, body.column);
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Keeps something on the page fresh: one request at a time, and none while it is out of sight.
 * @template T
 */
export class Poller {
  /** @type {Set<Poller<any>>} those that wait longer than they would like to */
  static #resting = new Set();
  #round = 0;
  #timer = 0;

  /**
   * @param {object} job
   * @param {string} job.route that `load` calls
   * @param {() => boolean} job.wanted
   * @param {() => Promise<T>} job.load
   * @param {(result: T) => void} job.show
   * @param {(error: unknown) => void} job.fail
   * @param {number} [job.everyMs] the least time between two requests; with 0 it never rests
   */
  constructor(job) {
    this.job = job;
  }

  /** Cuts short the rests of all. */
  static wake() {
    for (const poller of [...Poller.#resting]) poller.refresh();
  }

  /** Loads now, and drops the answer to any earlier request. */
  async refresh() {
    clearTimeout(this.#timer);
    Poller.#resting.delete(this);
    const round = ++this.#round;
    const wanted = !document.hidden && this.job.wanted();
    if (wanted) {
      await this.job.load().then(
        (result) => round === this.#round && this.job.show(result),
        (error) => round === this.#round && this.job.fail(error),
      );
    }
    const least = wanted ? (this.job.everyMs ?? POLL_MS) : POLL_MS;
    const wait = least && wanted ? Math.max(least, restOf(this.job.route)?.ms ?? 0) : least;
    if (round !== this.#round) return;
    if (wait > least) Poller.#resting.add(this);
    this.#timer = window.setTimeout(() => this.refresh(), wait);
  }
}
