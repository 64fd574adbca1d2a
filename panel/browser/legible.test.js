// What is on screen can be read and reached: labels, legends, shapes at the view's edge, and the keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, opener } from "./visit.js";

const open = opener();
const PAUSED = { args: ["-farm=paused"], state: /Paused/ };

/** @typedef {{text: string, left: number, right: number, y: number}} Label */

/** Runs in the page, and keeps the labels of the latest picture on the body. */
function spyOnLabels() {
  const { fillText, reset } = CanvasRenderingContext2D.prototype;
  /** @type {Label[]} */
  let labels = [];
  CanvasRenderingContext2D.prototype.reset = function () {
    labels = [];
    document.body.dataset.labels = "[]";
    reset.call(this);
  };
  CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
    const half = this.measureText(text).width / 2;
    labels.push({ text, left: x - half, right: x + half, y });
    document.body.dataset.labels = JSON.stringify(labels);
    fillText.call(this, text, x, y);
  };
}

/**
 * @param {import("playwright-core").Page} page
 * @returns {Promise<Label[]>}
 */
async function labelsOn(page) {
  return JSON.parse((await page.getAttribute("body", "data-labels")) ?? "[]");
}

/**
 * Returns the tags and IDs of the elements that are cut short.
 * @param {import("playwright-core").Page} page
 * @param {string} selector
 */
function cutShort(page, selector) {
  return page.$$eval(selector, (all) =>
    all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => `${e.tagName} ${e.id}`),
  );
}

test("a cone is drawn if it crosses the view, though its owner stands outside", async (t) => {
  const { sees, pixels } = await open(t, {
    paints: true,
    args: ["-world=watch"],
    hash: "look=0,0,0,20,0,1,0&density=0&thickness=3",
  });
  await sees("#drawn", /All 2 of 3 drawn/);
  await eventually(async () => assert.ok((await pixels("scene", [0, 255, 0], [0, 0, 0.4, 1])) > 100));
});

test("stacked labels name their fields where an entity lacks one, and a float64 is short", async (t) => {
  const watches = ["fleece.Weight", "health.Max", "sheep.Age"].map((path) => `watch=Flock:${path}`).join("&");
  const { page } = await open(t, { ...PAUSED, hash: `${watches}&uids=1,5&look=20,0,0,80,0,1,0`, before: spyOnLabels });
  await eventually(async () => {
    const texts = (await labelsOn(page)).map(({ text }) => text).sort();
    assert.deepEqual(texts, ["#1 Age=40", "#1 Max=100", "#1 Weight=0.333333", "#5 Age=40", "#5 Max=100"]);
  });
});

test("a label at the view's edge is whole or absent, and the selection's is clear of its brackets", async (t) => {
  const hash = "watch=Flock:health.Max&select=3.0&left=0";
  const { page, sees, setAddress } = await open(t, { ...PAUSED, hash, before: spyOnLabels });
  await sees("#entity-uid", /^#3$/);
  await sees("#timeline", /40/);
  const box = await page.locator("#surface").boundingBox();
  assert.ok(box);
  // Sheep 3 is in the middle, and sheep 1 and 5 are 8 pixels inside the edges.
  const span = (20 / (box.width / 2 - 8)) * box.height;
  await setAddress(`${hash}&look=20,0,0,${span},0,1,0`);
  await sees("#hidden-labels", /^2 labels hidden/);
  await eventually(async () => {
    const labels = await labelsOn(page);
    assert.deepEqual(labels.map(({ text }) => text).sort(), ["#2 100", "#3 100", "#4 100"]);
    const bracketsReach = 10;
    assert.ok(Number(labels.find(({ text }) => text === "#3 100")?.y) + 3 < box.height / 2 - bracketsReach);
  });
});

test("at 800 px, archetypes in the legend and flags in a plot show what differs", async (t) => {
  const { page, sees, setAddress } = await open(t, { args: ["-world=guild"], hash: "left=1", width: 800 });
  await sees("#legend", /^archetype/);
  const names = await page.locator("#legend span").allInnerTexts();
  assert.deepEqual(names.sort(), [
    "Sleeping, Wounded, …",
    "Sleeping, no Wounded, …",
    "Wounded, no Sleeping, …",
    "position",
  ]);
  assert.deepEqual(await cutShort(page, "#legend, #legend span"), []);

  await setAddress("find=has(Sleeping)&filter=1");
  await sees("#legend", /^archetype\s+(?=.*\bWounded\s+\d)(?=.*, no Wounded, …)/s); // one has all that the other has

  const farm = await open(t, { ...PAUSED, hash: "tab=plot&plot=sheep.Ailments", width: 800 });
  await farm.sees("#plot-values", /Winter\s+1\s.*Winter\|Limping\s+4\s.*Winter\|Coughing\s+2$/s);
  assert.deepEqual(await cutShort(farm.page, ".bar > :first-child"), []);
});

test("at 800 px, no tab of a crash file runs over its panel", async (t) => {
  const hash = "select=2.1&plots=1&series=hull.Planks&find=hull.Planks<0&first=1&plot=reef.Depth";
  const { page, sees } = await open(t, { args: ["-wreck"], state: /Past/, hash, width: 800 });
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await sees("#stamp:not(.other)", /^(tick|ticks) \d/);
    assert.deepEqual(await cutShort(page, "body, header, #timeline, #plots, [role=tabpanel], #inspector"), []);
  }
});

test("positions in different units get a word, and can be chosen", async (t) => {
  const { page, sees } = await open(t, { args: ["-world=meadow"] });
  await sees("#position-doubt", /Position reaches 720 and FlowerPatch reaches 18, so they may be in different units/);
  await page.getByLabel("Position", { exact: true }).selectOption({ label: "placed by FlowerPatch" });
  await sees("#drawn", /All 10 of 60 drawn/);
  await sees("#place", /^9, 4\.5/);
  assert.ok(await page.locator("#position-doubt").isHidden());
});

test("a column that starts with a minus sorts both ways", async (t) => {
  const { page, sees, press } = await open(t, { hash: "tab=find&find=has(health)&columns=-health.Current" });
  await sees("#matches tr:first-child", /\s-?0$/);
  await press("-health.Current");
  await sees("#matches tr:first-child", /\s-30$/);
  await page.click("#match-columns [aria-sort=ascending] button");
  await sees("#match-columns [aria-sort=descending]", /^-health\.Current/);
  await sees("#matches tr:first-child", /\s-?0$/);
});

test("the tip under the pointer follows a zoom", async (t) => {
  const { page, sees } = await open(t, { ...PAUSED, hash: "look=0,0,0,100,0,1,0" });
  await sees("#drawn", /Flock [1-9]/);
  await sees("#timeline", /40/);
  const box = await page.locator("#surface").boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + box.width / 2 + (20 * box.height) / 100, box.y + box.height / 2);
  await sees("#tip", /^Flock.*3$/);
  for (const key of "++") await page.keyboard.press(key);
  await sees("#tip", /^Flock.*2$/);
});

test("the keyboard alone reaches a field's actions, and ten quick steps run ten ticks", async (t) => {
  const { page, sees, isAt } = await open(t, { ...PAUSED, hash: "select=1.0" });
  await sees("#components", /Current/);
  await page.focus("#follow");
  const isFocused = () => page.evaluate(() => document.activeElement?.ariaLabel === "Actions for health.Current");
  for (let presses = 0; !(await isFocused()); presses++) {
    assert.ok(presses < 20);
    await page.keyboard.press("Tab");
  }
  assert.equal(await page.$eval(":focus", (button) => getComputedStyle(button).opacity), "1");
  for (const key of ["Enter", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await sees("#charts", /^#1 \(entity 1\.0\) health\.Current/);
  assert.ok(await isFocused());

  await page.evaluate(() => {
    for (let i = 0; i < 10; i++) document.body.dispatchEvent(new KeyboardEvent("keydown", { key: ".", bubbles: true }));
  });
  await isAt(50);
  await sees(".readout", /at tick 50$/);
});
