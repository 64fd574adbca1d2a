// The client for the server's JSON routes.

/** The default minimum time between two requests of one kind. */
export const POLL_MS = 1000;

/** The status with which the server refuses a name or an expression. */
export const BAD_REQUEST = 400;

/** The status with which the server says that a world has no recorder. */
export const NO_RECORDER = 409;

/** These routes can take minutes. They report their progress, and then have no time limit; see progress.go. */
const LONG_ROUTES = ["suspects", "first", "history", "systems", "diff"];

const UNREACHABLE = "The server cannot be reached.";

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
 * @property {Record<string, string>} [at] the moment to read; the default is the live world
 * @property {(done: number) => void} [onProgress] hears how far a long request has come, from 0 to 1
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
    const type = response.headers.get("Content-Type");
    if (type === "application/x-ndjson") return readStream(response, options);
    return type === "image/svg+xml" ? response.blob() : response.json();
  }

  /**
   * @param {string} route
   * @param {Params} [params]
   * @param {Options} [options]
   */
  async fetch(route, params, { method = "GET", signal, at = {}, onRest } = {}) {
    const url = apiURL(route, params);
    const query = url.searchParams;
    if (!query.has("world")) query.set("world", this.world);
    for (const [key, value] of Object.entries(at)) query.set(key, value);
    // Browsers log every 4xx response as an error, even for a half-typed search. This header asks the
    // server to put the status in Massdebug-Status instead.
    const headers = new Headers({ "Massdebug-Quiet": "1" });
    // A comparison needs every tick's fingerprint, so that route is not limited to the page's share.
    if (route !== "fingerprints") headers.set("Massdebug-Share", this.share());
    if (LONG_ROUTES.includes(route)) headers.set("Massdebug-Progress", "1");
    const response = await fetch(url, { method, headers, signal }).catch(() => {
      throw new APIError(UNREACHABLE);
    });
    onRest?.(Number(response.headers.get("Massdebug-Rest")));
    if (response.ok && !response.headers.has("Massdebug-Status")) return response;
    const body = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
    throw new APIError(body.error, body.column, Number(response.headers.get("Massdebug-Status")));
  }
}

/**
 * Reads lines of progress, and returns the answer that follows them.
 * @param {Response} response
 * @param {Options} [options]
 */
async function readStream(response, { onProgress, onRest } = {}) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (true) {
    const part = await reader?.read().catch(() => undefined);
    if (!part || part.done) throw new APIError(UNREACHABLE);
    const lines = part.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines.map((text) => JSON.parse(text))) {
      if (line.error) throw new APIError(line.error, line.column, line.status);
      if (line.answer) {
        onRest?.(line.rest_ms);
        return line.answer;
      }
      onProgress?.(line.progress);
    }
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
  if (!(error instanceof APIError) || !error.column || !expression) return messageOf(error);
  const characters = [...expression];
  const start = Math.max(error.column - 36, 0);
  const excerpt = characters.slice(start, start + 56).join("");
  const caret = "^".padStart(error.column - start);
  return `${excerpt}\n${caret}\n${error.message}`;
}
