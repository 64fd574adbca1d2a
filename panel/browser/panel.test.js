// The page, in a real browser, on the worlds of host/scenes.go.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, opener } from "./visit.js";

// Colours as the dark theme shows them; it lightens the dimmest.
const RED = [255, 22, 22];
const GREEN = [0, 255, 0];
const YELLOW = [255, 255, 0];
const DENSE = [0x4f, 0x86, 0xb0];
const MIDDLE = [0.47, 0.47, 0.53, 0.53];

/** @param {number} unit */
const uidOf = (unit) => String(2n ** 60n + BigInt(unit));

const open = opener();
/** @param {() => Promise<number>} count */
const some = (count) => eventually(async () => assert.ok((await count()) > 10));
/** @param {() => Promise<number>} count */
const none = (count) => eventually(async () => assert.equal(await count(), 0));

test("each of the seven shapes comes and goes with its layer", async (t) => {
  const { page, pixels } = await open(t, { paints: true, hash: "thickness=3&density=0" });
  await some(() => pixels("scene", RED));
  await page.getByLabel("Sphere", { exact: true }).uncheck();
  await none(() => pixels("scene", RED));

  /** @type {[string, "scene" | "marks", number[]][]} */
  const layers = [
    ["Circle", "scene", GREEN],
    ["Line", "scene", [0, 255, 255]],
    ["Arrow", "scene", [243, 156, 18]],
    ["Capsule", "scene", [174, 22, 230]],
    ["Sector", "scene", [255, 255, 255]],
    ["Text", "marks", GREEN],
  ];
  for (const [name, canvas, color] of layers) {
    assert.equal(await pixels(canvas, color), 0, name);
    await page.getByLabel(name, { exact: true }).check();
    await some(() => pixels(canvas, color));
  }
});

test("the budget's cut, the stats and the cost are in sight", async (t) => {
  const { page, sees } = await open(t);
  await sees("#drawn", /Unit 31 of 31 drawn/);
  await page.getByLabel("Budget", { exact: true }).fill("30");
  await page.keyboard.press("Enter");
  await sees("#drawn .cut", /Unit 30 of 31 drawn/);
  await sees("#stats-rows", /^Unit\s+31$/);
  await sees("#cost", /frame .* of host time/);
  await page.getByRole("tab", { name: "Archetypes" }).click();
  await sees("#archetype-rows", /^31\s.*health/);
});

test("500 archetypes are listed, and more are said to be cut", async (t) => {
  const { page, sees } = await open(t, { hash: "tab=archetypes" });
  const archetype = (/** @type {number} */ i) => ({ components: [`C${i}`], tables: 1, entities: 1, bytes: "1" });
  for (const [length, ending] of /** @type {const} */ ([
    [500, /in 500 archetypes, 500 B$/],
    [501, /in 501 archetypes.*the first 500 are listed$/],
  ])) {
    const archetypes = Array.from({ length }, (_, i) => archetype(i));
    await page.route(/api\/archetypes/, (route) => route.fulfill({ json: { archetypes } }));
    await sees("#archetypes-headline", ending);
    assert.equal(await page.locator("#archetype-rows tr").count(), 500);
  }
});

test("an overlay is added through the pickers", async (t) => {
  const { page, sees, pixels } = await open(t);
  assert.equal(await pixels("marks", YELLOW), 0);
  await page.getByRole("button", { name: "add overlay" }).click();
  await page.getByLabel("Fragment", { exact: true }).selectOption("health");
  await page.getByLabel("Property", { exact: true }).selectOption("Max");
  await sees("#drawn", /Unit 31 of 31 labelled/);
  await some(() => pixels("marks", YELLOW));
  await page.waitForURL(/watch=Unit:health\.Max/);
  await page.getByLabel("Remove overlay").click();
  await none(() => pixels("marks", YELLOW));
});

test("a click inspects an entity, which is gone once its index is reused", async (t) => {
  const { host, page, sees, pixels } = await open(t, { paints: true });
  await some(() => pixels("scene", RED, MIDDLE));
  await page.click("#surface");
  await sees("#entity-uid", new RegExp(`^#${uidOf(0)}$`));
  await sees("#components", /<\/text><script>alert\(1\)<\/script>/);

  await host.order("recycle");
  await sees("#gone", /gone/);
  await sees("#entity-uid", new RegExp(`^#${uidOf(0)}$`));
  await page.click("#surface");
  await sees("#entity-uid", new RegExp(`^#${uidOf(31)}$`));
  await page.locator("#components .link:visible").click();
  await sees("#entity-uid", new RegExp(`^#${uidOf(30)}$`));
});

test("a typed UID is flown to, drawn despite the budget, and followed by the camera and its cull", async (t) => {
  const { host, page, sees, search, pixels } = await open(t, { paints: true, hash: "v=1&budget=1" });
  await search(uidOf(30));
  await sees("#place", /^25, 20, 0$/);
  await some(() => pixels("scene", RED, MIDDLE));
  await page.getByLabel("Budget", { exact: true }).fill("0");
  await page.getByLabel("Max distance").fill("10");
  await page.keyboard.press("Enter");
  await sees("#drawn", /Unit 3 of 31 drawn/);
  await page.click("#follow");
  await host.order("walk");
  await sees("#place", /^25, 70, 0$/);
  await sees("#drawn", /Unit 1 of 31 drawn/);
});

test("pause holds the tick, step adds one, and settings still work", async (t) => {
  const { page, sees, pixels } = await open(t, { paints: true, hash: "thickness=3" });
  await page.click("#pause");
  await sees("#state", /Paused/);
  const tick = Number(await page.innerText("#tick"));
  await page.getByLabel("Circle", { exact: true }).check();
  await some(() => pixels("scene", GREEN));
  await sees("#tick", new RegExp(`^${tick}$`));
  await page.click("#step");
  await sees("#tick", new RegExp(`^${tick + 1}$`));
  await page.click("#pause");
  await eventually(async () => assert.ok(Number(await page.innerText("#tick")) > tick + 5));
});

test("the page outlasts a restart, a hung simulation and the last world", async (t) => {
  const { host, sees, pixels, forgiveOutage } = await open(t, { paints: true });
  await some(() => pixels("scene", RED));
  await host.order("stop");
  await sees("#banner", /connection is lost/);
  await host.order("start");
  await sees("#state", /Live/);
  forgiveOutage();

  await host.order("hang");
  await sees("#banner", /not calling Tick. This is the last frame/);
  assert.ok((await pixels("scene", RED)) > 10);
  await host.order("tick");
  await sees("#state", /Live/);

  await host.order("detach");
  await sees("#no-world", /No world is running[\s\S]*debugcore\.Attach/);
});

test("a search is listed, flown to, drawn alone, plotted and made a tripwire", async (t) => {
  const { host, page, sees, search, act } = await open(t);
  await search("health.Curent > 27");
  await sees("#fault", /\n {7}\^\n.*"Current"/);
  await search("health.Current > 27");
  await sees("#find-count", /^3 matches$/);
  await page.getByRole("button", { name: "Draw only these" }).click();
  await sees("#drawn", /Unit 3 of 31 drawn/);
  await page.locator("#matches button").first().click();
  await sees("#entity-uid", new RegExp(uidOf(28)));
  await sees("#place", /^5, 20, 0$/);

  await act("#components", "Current", "Plot over the category");
  await sees("#plot .figures", /Count\s+31\s+Min\s+0\s+Mean\s+15\s+Max\s+30\s+Non-finite\s+0/);

  await page.getByRole("tab", { name: "Tripwires" }).click();
  await page.fill("#tripwire-where", "nan(health)");
  await page.keyboard.press("Enter");
  await sees("#tripwires", /armed/);
  await none(() => page.locator("input:user-invalid").count());
  await host.order("poison");
  await sees("#tripwires", new RegExp(`1 match[\\s\\S]*${uidOf(7)}[\\s\\S]*NaN`));
  await sees("#tripped", /Tripped: “nan\(health\)” at tick/);
  await sees("#state", /Paused/);
});

test("a costly tab says how old it is, and is right once the world is paused", async (t) => {
  const { host, page, sees, search } = await open(t);
  await page.route("**/api/table?*", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, headers: { ...response.headers(), "massdebug-rest": "90000" } });
  });
  await search("nan(health)");
  await sees("#find-count", /^0 matches$/);
  await sees("#as-of", /as of tick [\d,]+\. This is costly, so the next look is in \d\d s/);
  await host.order("poison");
  await page.getByRole("button", { name: "Pause" }).click();
  await sees("#find-count", /^1 match$/);
  await sees("#as-of", /^tick [\d,]+/);
});

test("two worlds are compared until they part", async (t) => {
  const { host, page, sees } = await open(t, { hash: "tab=compare" });
  await page.selectOption("#compare-with", { label: "yard twin" });
  await page.click("#compare");
  await sees("#compare-verdict", /^The same at tick/);
  const tick = Number(await host.order("diverge"));
  await sees("#compare-verdict", /^They part/);
  const ticks = ((await page.innerText("#compare-verdict")).match(/\d+/g) ?? []).map(Number);
  const [same, different] = ticks.length === 1 ? [ticks[0] - 1, ticks[0]] : ticks;
  assert.ok(same < tick && tick <= different, `${tick} is not within ${ticks}`);
});

test("a 2D world is the right way up, and one without positions says so", async (t) => {
  const { page, sees, pixels } = await open(t, { paints: true, hash: "shapes=0" });
  await page.selectOption("#world", "pond");
  await sees("#drawn", /6,000 of 20,040 drawn/);
  assert.equal(await page.isVisible("#pause"), false);
  await some(() => pixels("scene", DENSE, [0, 0, 0.5, 0.5]));
  await page.getByLabel("Layers", { exact: true }).uncheck();
  await none(() => pixels("scene", DENSE, [0, 0.55, 1, 1]));
  await page.getByRole("button", { name: "Density" }).click();
  await none(() => pixels("scene", DENSE));

  await page.selectOption("#world", "ledger");
  await sees("#resources", /Wind\s+9\.25/);
  await sees("#charts", /weather\.Wind[\s\S]*9\.25/);
  await page.getByRole("button", { name: "Show the view" }).click();
  await sees("#no-position", /No position was found/);
});

test("a late answer from the last world does not place the camera in the next", async (t) => {
  const { page, sees } = await open(t, { before: delayRequestsToFit });
  await page.waitForURL(/look=/);
  await page.click("#fit");
  await sleep(200);
  await page.selectOption("#world", "pond");
  await sees("#drawn", /6,000 of 20,040 drawn/);
  await sees("#place", /^3\d\d(\.\d+)?, 30\d/);
});

/** Runs in the page, and holds each request to fit the view back for a while. */
function delayRequestsToFit() {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    setTimeout(
      () => this.readyState === WebSocket.OPEN && send.call(this, data),
      String(data).includes("fit=1") ? 600 : 0,
    );
  };
}

test("the overview appears on zooming in, and a click on it moves the view", async (t) => {
  const { page, sees } = await open(t, { hash: "look=20,20,0,5,0,1,0" });
  await page.click("#overview");
  await sees("#place", /^-?0(\.\d+)?, -?0(\.\d+)?, 0$/);
  await page.click("#fit");
  await page.locator("#overview").waitFor({ state: "hidden" });
});

test("a link of format 1 opens as it was shared", async (t) => {
  // Never edit this sample: users keep such links.
  const hash =
    "v=1&world=yard+twin&mode=orbit&look=-25,-20,0,30,0.5,0.6,0&on=Circle&off=Sphere&budget=4&distance=50" +
    "&thickness=3&pooled=0&rank=highest&by=health.Current&watch=Unit:health.Max&watch=Unit:profile.Name&labels=2" +
    "&label_distance=60&label_step=2&uids=&density=0&grid=0&select=2.0&follow=0&from=centre&find=health.Current+%3C+9" +
    "&filter=1&tab=plot&plot=health.Current&plot_in=Unit&plot_log=1&theme=light&share=5&left=1&right=1";
  const { page, sees } = await open(t, { hash });
  await sees("#drawn", /Unit 4 of 31 drawn\s+Unit 2 of 31 labelled/);
  await sees("#place", /^-25, -20, 0$/);
  await sees("#entity-uid", new RegExp(uidOf(1)));
  await sees("#plot-count", /31/);
  assert.equal(await page.inputValue("#world"), "yard twin");
  assert.equal(await page.getAttribute("html", "data-theme"), "light");
  assert.equal(await page.isChecked("input[aria-label=Sphere]"), false);
  assert.equal(await page.locator("#warnings li").count(), 0);
});

test("the keyboard steers the view, and a reload keeps it", async (t) => {
  const { page, sees } = await open(t, { light: true, hash: "in_view=0" });
  await page.waitForURL(/look=/);
  assert.equal(await page.getAttribute("html", "data-theme"), "light");
  await page.keyboard.press("n");
  await sees("#entity-uid", new RegExp(uidOf(0)));
  await page.keyboard.press("n");
  await sees("#place", /^-25, -20, 0$/);
  for (const key of ["2", "q", "w", "t", "]"]) await page.keyboard.press(key);
  await page.waitForURL(/right=0/);
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  const place = await page.innerText("#place");
  assert.notEqual(place, "-25, -20, 0");

  await page.reload();
  await sees("#state", /Live/);
  await eventually(async () => assert.equal(await page.innerText("#place"), place));
  assert.equal(await page.getAttribute("[value=orbit]", "aria-pressed"), "true");
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
});

test("without WebGL2 the page says so and shows the SVG frame", async (t) => {
  const { page, sees } = await open(t, {
    before: () => {
      const original = HTMLCanvasElement.prototype.getContext;
      Object.defineProperty(HTMLCanvasElement.prototype, "getContext", {
        /** @param {string} kind */
        value(kind) {
          return kind === "webgl2" ? null : original.call(this, kind);
        },
      });
    },
  });
  await sees("#no-webgl", /no WebGL2/);
  await some(() => page.locator("#fallback").evaluate((/** @type {HTMLImageElement} */ image) => image.naturalWidth));
  assert.ok(await page.isVisible("#fallback"));
  await page.waitForURL(/look=/);
  await page.click("#surface");
  await sees("#entity-uid", new RegExp(uidOf(0)));
});
