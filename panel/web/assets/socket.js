// The WebSocket. The page asks for each update, so a hidden or slow tab costs the simulation nothing.

import { apiURL } from "./api.js";
import { Items } from "./items.js";

/** @import { Update } from "./types.js" */

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;
/** The close code with which the server turns a viewer away. */
const TRY_AGAIN_LATER = 1013;
/**
 * A process that is stopped, as at a breakpoint, keeps its connections open. So the page pings a server that has been
 * quiet for a check, and takes it to be stopped if it stays quiet for SILENT_CHECKS.
 */
const CHECK_EVERY_MS = 750;
const SILENT_CHECKS = 4;

export class Socket {
  /** @type {WebSocket | undefined} */
  #socket;
  #retryMs = FIRST_RETRY_MS;
  #retryTimer = 0;
  #hurried = false;
  /** Whether an update has been requested and has not arrived. At most one is outstanding. */
  #awaitingUpdate = false;
  #scheduled = false;
  #quietChecks = 0;

  /**
   * @param {object} page
   * @param {() => string} page.query the view to ask for
   * @param {(update: Update) => void} page.onUpdate
   * @param {(silent: boolean) => void} page.onSilence the server has stopped answering, or answers again
   * @param {(reason: string) => void} page.onDown the reason is empty if the server gave none
   */
  constructor(page) {
    this.page = page;
    setInterval(() => this.#check(), CHECK_EVERY_MS);
  }

  /** Connects, replacing any earlier connection. */
  open() {
    clearTimeout(this.#retryTimer);
    const url = apiURL("live");
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    // Browsers log an error if a socket is closed before it has opened.
    const old = this.#socket;
    if (old?.readyState === WebSocket.CONNECTING) old.onopen = () => old.close();
    else old?.close();
    this.#socket = socket;

    this.#awaitingUpdate = false;
    this.#hurried = true;
    socket.onopen = () => {
      this.#hear();
      this.#sendSoon();
    };
    socket.onmessage = (event) => {
      if (socket !== this.#socket) return;
      this.#hear();
      if (event.data === "pong") return;
      this.#retryMs = FIRST_RETRY_MS;
      this.#awaitingUpdate = false;
      this.#sendSoon();
      this.page.onUpdate(decode(event.data));
    };
    socket.onclose = (event) => {
      if (socket !== this.#socket) return;
      this.#hear();
      this.page.onDown(event.code === TRY_AGAIN_LATER ? event.reason : "");
      this.#retryTimer = window.setTimeout(() => this.open(), this.#retryMs);
      this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS);
    };
  }

  /** Asks for an update ahead of the usual pace, because the user changed something. */
  hurry() {
    this.#hurried = true;
    this.#sendSoon();
  }

  #check() {
    if (!this.#socket || this.#socket.readyState === WebSocket.CLOSED) return;
    this.#quietChecks++;
    if (this.#quietChecks === 2 && this.#socket.readyState === WebSocket.OPEN) this.#socket.send("ping");
    if (this.#quietChecks === SILENT_CHECKS + 1) this.page.onSilence(true);
  }

  #hear() {
    if (this.#quietChecks > SILENT_CHECKS) this.page.onSilence(false);
    this.#quietChecks = 0;
  }

  /** Sends a request on the next animation frame, so that a page that draws slowly also asks slowly. */
  #sendSoon() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      if (this.#socket?.readyState !== WebSocket.OPEN) return;
      if (this.#awaitingUpdate && !this.#hurried) return;
      // socket.go explains the verbs.
      let verb = "next";
      if (this.#awaitingUpdate) verb = "amend";
      else if (this.#hurried) verb = "now";
      this.#socket.send(`${verb} ${this.page.query()}`);
      this.#awaitingUpdate = true;
      this.#hurried = false;
    });
  }
}

/**
 * Reads one message, as wire.go lays it out.
 * @param {ArrayBuffer} buffer
 * @returns {Update}
 */
function decode(buffer) {
  const headerLength = new DataView(buffer).getUint32(0, true);
  let offset = 4;
  /** @param {number} length */
  const take = (length) => {
    const bytes = new Uint8Array(buffer, offset, length);
    offset += length;
    return bytes;
  };
  const header = new TextDecoder().decode(take(headerLength));
  /** @type {Update} */
  const update = JSON.parse(header);
  if (update.frame) {
    const { shapes, text_bytes } = update.frame;
    const count = shapes.reduce((sum, n) => sum + n);
    const itemBytes = take(count * Items.BYTES);
    const texts = take(text_bytes);
    update.frame.items = new Items(shapes, itemBytes, texts);
  }
  if (update.density) update.density.levels = take(update.density.columns * update.density.rows);
  return update;
}
