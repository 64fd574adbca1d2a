// One test's page and simulation, and ways to look at them.

import assert from "node:assert/strict";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { build, launchChromium, start } from "./harness.js";

const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 20_000);

/**
 * @typedef {object} Options
 * @property {string} [hash]
 * @property {() => void} [before] runs ahead of the page's scripts
 * @property {boolean} [light]
 * @property {boolean} [paints] whether WebGL draws, which without a GPU takes most of a test's time
 * @property {string} [program] in place of the test host
 * @property {string[]} [args] the program's
 * @property {RegExp} [state] the one that the page opens in
 * @property {number} [width]
 * @property {number} [height]
 * @property {number} [scale]
 */

/**
 * Waits until a check no longer throws.
 * @param {() => Promise<unknown>} check
 */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/**
 * Builds the test host, keeps a browser for the tests of one file, and returns their way to visit.
 * @returns {(t: import("node:test").TestContext, options?: Options) => ReturnType<typeof visit>}
 */
export function opener() {
  /** @type {import("playwright-core").Browser} */
  let browser;
  const program = build("./panel/browser/host");
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());
  return (t, options) => visit(t, browser, options?.program ?? program, options);
}

/**
 * Opens the panel of a new test host. The test fails if the page logs an error or opens a dialog.
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").Browser} browser
 * @param {string} program
 * @param {Options} [options]
 */
async function visit(t, browser, program, options = {}) {
  const { hash = "", before, light, args = [], state = /Live/, width = 1280, height = 720, scale = 1 } = options;
  const host = await start(program, ...args);
  const page = await browser.newPage({
    viewport: { width, height },
    reducedMotion: "reduce",
    deviceScaleFactor: scale,
    colorScheme: light ? "light" : "dark",
  });
  page.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
  page.on("dialog", (dialog) => errors.push(`a dialog said ${dialog.message()}`));
  t.after(async () => {
    await page.unrouteAll({ behavior: "ignoreErrors" }); // a handler that is still at work would fail the test
    await page.close();
    await host.stop();
    assert.deepEqual(errors, []);
  });
  if (!options.paints) await page.addInitScript(skipPainting);
  if (before) await page.addInitScript(before);
  await page.goto(`${host.url}#${hash}`);

  /**
   * Waits for an element to be visible and to have a text.
   * @param {string} selector
   * @param {RegExp} pattern
   */
  const sees = (selector, pattern) =>
    eventually(async () => {
      assert.ok(await page.locator(selector).isVisible(), `${selector} is not visible`);
      assert.match(await page.locator(selector).innerText(), pattern);
    });
  await sees("#state", state);

  return {
    host,
    page,
    sees,
    /** Ends the host, and starts another process at the same address. */
    async restart() {
      await host.stop();
      const next = await start(program, ...args, `-addr=${new URL(host.url).host}`);
      t.after(() => next.stop());
    },
    /** @param {string} text */
    async goTo(text) {
      await page.getByLabel("Go to tick").fill(text);
      await page.keyboard.press("Enter");
    },
    /**
     * Changes the address from within the page. Page.goto could be cancelled by the page saving its own address.
     * @param {string} fragment
     */
    setAddress: (fragment) => page.evaluate((text) => location.assign(`#${text}`), fragment),
    /** @param {number | string} tick */
    isAt: (tick) => sees("#tick", new RegExp(`^${tick}$`)),
    /** Forgets what the browser itself logs about requests that meet a stopped server. */
    forgiveOutage() {
      errors.splice(0, errors.length, ...errors.filter((text) => !/net::ERR_|WebSocket connection/.test(text)));
    },
    /**
     * Counts the pixels of a canvas that are near a colour.
     * @param {"scene" | "marks"} id
     * @param {number[]} color
     * @param {number[]} [box] left, top, right and bottom, from 0 to 1
     */
    pixels: (id, color, box = [0, 0, 1, 1]) => page.evaluate(countPixels, { id, color, box }),
    /** @param {string} name */
    tab: (name) => page.getByRole("tab", { name }).click(),
    /** @param {string} name */
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    /**
     * Fills an input, and presses Enter.
     * @param {string} label
     * @param {string} text
     */
    async enter(label, text) {
      await page.getByLabel(label, { exact: true }).fill(text);
      await page.keyboard.press("Enter");
    },
    /**
     * Chooses an action from a field's menu.
     * @param {string} tree
     * @param {string} field
     * @param {string} action
     */
    async act(tree, field, action) {
      await page
        .locator(tree)
        .getByRole("button", { name: new RegExp(`^Actions for (.*\\.)?${field}$`) })
        .first()
        .click();
      await page.getByRole("menuitem", { name: action }).click();
    },
    /** @param {string} text */
    async search(text) {
      await page.fill("#search", text);
      await page.press("#search", "Enter");
    },
  };
}

/** Runs in the page, and makes WebGL's calls to draw do nothing. */
function skipPainting() {
  Object.assign(WebGL2RenderingContext.prototype, { drawArrays() {}, drawElementsInstanced() {} });
}

/**
 * Runs in the page.
 * @param {{id: string, color: number[], box: number[]}} job
 */
function countPixels({ id, color, box: [left, top, right, bottom] }) {
  const source = /** @type {HTMLCanvasElement} */ (document.getElementById(id));
  const [width, height] = [source.width * (right - left), source.height * (bottom - top)].map(Math.ceil);
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("no 2D canvas");
  context.drawImage(source, -Math.floor(source.width * left), -Math.floor(source.height * top));
  const { data } = context.getImageData(0, 0, width, height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3] > 200 && color.every((channel, i) => Math.abs(data[at + i] - channel) < 36)) count++;
  }
  return count;
}
