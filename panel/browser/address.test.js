// The address holds the world, the moment, the selection and the user's work.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, opener } from "./visit.js";

const open = opener();
const FILES = { args: ["-farm=files"], state: /Past/ };

test("files of one folder can be told apart, and their runs, gaps and trips are on the timeline", async (t) => {
  const { page, sees, isAt, tab, setAddress } = await open(t, FILES);
  await sees("#world", /^calm\.mdrec\s+gusty\.mdrec\s+short\.mdrec\s/);
  await sees("#ending", /ends after tick 40 of run 2\. No panic is recorded\.\s+At tick 33 of run 2: .*old/);
  await page.getByTitle(/^Skipped between ticks 21 and 25, since/).waitFor();
  await page.getByRole("button", { name: /^At tick 33: .*old/ }).click();
  await isAt(33);
  await setAddress("tick=25&run=2");
  await isAt(25);
  await page.keyboard.press("<");
  await isAt(21);
  await page.getByLabel("Run", { exact: true }).selectOption("1");
  await isAt(20);
  assert.equal(await page.locator("#landmarks :is([data-kind=gap], [data-kind=trip])").count(), 0);
  await tab("Tripwires");
  await page.click("#recorded-trips button");
  await isAt(33);
});

test("an edited option and a click give a verdict, and the work outlasts a typo, a reload and another file", async (t) => {
  const hash = "tick=38&select=1.0&plots=1&series=weather.Wind&find=sheep.Age>30&first=1&tab=compare";
  const { page, sees, press, goTo, isAt, tab } = await open(t, { ...FILES, hash });
  await page.selectOption("#compare-with", { label: "gusty.mdrec" });
  await press("Compare");
  await sees("#compare-verdict", /^They part at tick 12, after Date\.$/);
  await sees(
    "#stretches",
    /^tick 12 to 14, after Date: .*Wind, 1 against 2, then equal again\s+tick 30 to 40, after Date/,
  );
  await page.getByLabel("Components to leave out").fill("weather");
  await press("Compare");

  /** @param {number} tick */
  const isAllThere = async (tick) => {
    await isAt(tick);
    await sees("#compare-verdict", /^The same in/);
    await sees("#entity-uid", /^#1$/);
    await sees("#charts", new RegExp(`weather\\.Wind\\s+\\d\\s+at tick ${tick}`));
    await tab("Find");
    await sees("#find-count", /^7 matches$/);
    await sees("#first-verdict", /^First at tick 31/);
    await tab("Compare");
  };
  await isAllThere(38);
  await goTo("380");
  await sees("#toast", /^Tick 380 is not in the recording; the nearest is 40\.$/);
  await isAllThere(38);
  await page.waitForURL(/compare_exclude=weather/);
  await page.waitForURL(/tab=compare/);
  await page.reload();
  await tab("Compare");
  await isAllThere(38);
  await page.selectOption("#world", { label: "gusty.mdrec" });
  await sees("#compare-names", /^gusty\.mdrec against calm\.mdrec$/);
  await isAllThere(38);
  await page.selectOption("#world", { label: "short.mdrec" });
  await sees("#toast", /no tick 38, so this is tick 35/);
  await isAllThere(35);
});

test("Back and Forward undo and redo a jump, a selection, a search and a change of world", async (t) => {
  const { page, sees, goTo, isAt, search } = await open(t, FILES);
  await goTo("7");
  await isAt(7);
  await search("9");
  await sees("#entity-uid", /^#9$/);
  await search("sheep.Age == 7");
  await sees("#find-count", /^7 matches$/);
  await page.selectOption("#world", "pond");
  await sees("#state", /Live/);

  await page.goBack();
  await sees("#find-count", /^7 matches$/);
  await sees("#entity-uid", /^#9$/);
  await page.goBack();
  await sees("#ending", /The recording ends/);
  assert.equal(await page.inputValue("#search"), "");
  await page.goBack();
  await page.locator("#inspector").waitFor({ state: "hidden" });
  await isAt(7);
  await page.goBack();
  await isAt(40);
  await page.goForward();
  await isAt(7);
});

test("Back keeps a plot that was added after the jump which it undoes", async (t) => {
  const { page, sees, goTo, isAt, press } = await open(t, FILES);
  await goTo("7");
  await isAt(7);
  await goTo("9");
  await isAt(9);
  await press("Over time");
  await page.fill("#series-input", "calendar.Tick");
  await page.keyboard.press("Enter");
  await sees("#charts figcaption", /^calendar\.Tick\s+9\s/);
  await page.goBack();
  await sees("#charts figcaption", /^calendar\.Tick\s+7\s+at tick 7/);
  await page.waitForURL(/series=calendar\.Tick/);
});

test("a link of format 2 opens as it was shared", async (t) => {
  // Never edit these samples: users keep such links.
  const hash =
    "v=2&look=7,8,0,50,0,1,0&step=2&run=2&tick=33&select=1.0:1152921504606846976&plots=1&series=min(health.Max)" +
    "&series=%231152921504606846976+position.X&series_with=rival&find=health.Current+%3E+30&sort=-health.Current" +
    "&changes_in=position.X&whole_run=1&systems_by=-changed";
  const { page, sees, tab } = await open(t, { args: ["-file"], state: /Past/, hash, width: 900 });
  await sees("#clock", /^tick 33, after Sail$/);
  await sees("#place", /^7, 8\b/);
  await sees("#stats-rows", /^Boat\s+37$/);
  await sees("#components", /X\s+33\b/);
  await sees("figure:last-child .readout", /regatta 33\s/);
  assert.ok(await page.isVisible("#left"));
  assert.equal(await page.getByLabel("Budget", { exact: true }).inputValue(), "auto");
  await tab("Find");
  await sees("#matches tr:first-child", /\s36$/);
  await tab("Changes");
  await sees("#change-rows .now", /32 → 33/);
  await page.waitForURL(/#v=2&.*tab=changes/);
});

test("a model that keeps its state in resources opens on them, but for a link of format 2", async (t) => {
  const { page, sees, setAddress } = await open(t, { args: ["-world=apiary"] });
  await sees("#resources-headline", /^37 resources$/);
  await sees("#heat-maps", /Comb\.Honey\s[\s\S]*2 rows of 2/);
  assert.ok(await page.locator("#view").isHidden());
  await setAddress("v=2");
  await sees("#drawn", /All 2 of 502 drawn/);
  await sees("#stats-rows", /Cohort/);
});

test("a reload has the same colours", async (t) => {
  const hash = "color=state&tick=10";
  const { page, sees, goTo } = await open(t, { args: ["-farm=paused"], state: /Past/, hash });
  await sees("#legend", /^state\s+Calm\s+7\s+none/);
  await goTo("40");
  await sees("#legend", /^state\s+Calm\s+1\s+Upset\s+6/);
  const legend = await page.innerHTML("#legend");
  await page.waitForURL(/hues=\w+\.\w+\.\w+/);
  await page.reload();
  await sees("#legend", /Upset/);
  assert.equal(await page.innerHTML("#legend"), legend);
});

test("a reload has the camera where Follow left it", async (t) => {
  const { host, page, sees, press } = await open(t, { hash: "select=31.0&follow=1&look=0,0,0,40,0,1,0" });
  await sees("#place", /^25, 20, 0$/);
  await host.order("walk");
  await sees("#place", /^25, 70, 0$/);
  await press("Follow");
  await page.waitForURL((url) => !url.hash.includes("follow"));
  await page.reload();
  await sees("#state", /Live/);
  await sees("#place", /^25, 70, 0$/);
});

test("a setting that is toggled twice gives the same budget", async (t) => {
  const { page, sees } = await open(t, { args: ["-world=battle"], hash: "grid=0&density=0" });
  await sees("#drawn .cut:first-child", /Agent [\d,]+ of 21,000 drawn/);
  await page.waitForURL(/look=/);
  const layers = await page.locator("#layers .group:not(:first-child) input:checked").elementHandles();
  const toggle = () => Promise.all(layers.map((box) => box.dispatchEvent("click")));
  const drawn = await page.innerText("#drawn");
  await toggle();
  await sees("#drawn li:first-child", /Agent 6,000 of/);
  await toggle();
  await eventually(async () => assert.equal(await page.innerText("#drawn"), drawn));
});
