// No part of the page shows one moment as another. These tests use the worlds of host/farm.go.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { eventually, opener } from "./visit.js";

const open = opener();
const PAUSED = { args: ["-farm=paused"], state: /Paused/ };

/** @param {import("playwright-core").Page} page */
async function downloadCSV(page) {
  const download = page.waitForEvent("download");
  await page.click("#find-csv");
  const text = await readFile(await (await download).path(), "utf8");
  return { name: (await download).suggestedFilename(), rows: text.trim().split("\n").slice(1) };
}

/**
 * Makes the server say that Find is costly, so that its table stays at one tick while the world runs on.
 * @param {import("playwright-core").Page} page
 */
function holdTable(page) {
  return page.route("**/api/table?*", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, headers: { ...response.headers(), "massdebug-rest": "90000" } });
  });
}

test("a process that is frozen is not shown as live", { skip: process.platform === "win32" }, async (t) => {
  const { host, page, sees } = await open(t);
  await sees("#cost", /fps/);
  host.signal("SIGSTOP");
  await sees("#state", /^Not answering$/);
  await sees("#banner", /stopped, as at a breakpoint/);
  assert.equal(await page.innerText("#cost"), "");
  host.signal("SIGCONT");
  await sees("#state", /^Live$/);
});

test("CSV has the matches on show if a recorder has their tick, and otherwise says that it has not", async (t) => {
  const { page, sees, search, press } = await open(t, PAUSED);
  await holdTable(page);
  const tickOnShow = async () => Number(/tick (\d+)/.exec(await page.innerText("#as-of"))?.[1]);
  const runOn = async () => {
    await sees("#as-of", /^as of tick/);
    const tick = await tickOnShow();
    await eventually(async () => assert.ok(Number(await page.innerText("#tick")) > tick + 2));
    return tick;
  };
  await press("Resume");
  await sees("#state", /Live/);
  await search("has(fleece) && sheep.Age > 0");
  const tick = await runOn();
  assert.deepEqual(await downloadCSV(page), {
    name: `matches-tick-${tick}.csv`,
    rows: [`${tick},1,1,0,false,${tick}`],
  });
  assert.equal(await page.innerText("#toast"), "");

  await page.selectOption("#world", "yard");
  await sees("#drawn", /Unit 31/);
  await search("health.Current > 27");
  const unrecorded = await runOn();
  await downloadCSV(page);
  await sees("#toast", new RegExp(`has 3 matches of tick \\d+, not those of tick ${unrecorded} on show`));
});

test("Changes follows the tick on show as the world is stepped", async (t) => {
  const { page, sees, act, press, isAt } = await open(t, { ...PAUSED, hash: "select=1.0" });
  await act("#components", "Current", "Who changed this?");
  await sees("#change-rows", /^40\s+Heal\s/);
  await page.fill("#step-box", "61");
  await press("Step N");
  await isAt(101);
  await sees("#change-rows", /^101\s+Graze\s+health\.Current\s+100\.5 → 101\s/);
  await sees("#as-of", /^tick 101$/);
});

test("after a system, plots and Changes show that moment, and a row of Changes leads to its own", async (t) => {
  const hash = "tick=20&select=1.0:1&tab=changes&changes_in=health.Current&plots=1&series=%231+health.Current";
  const { page, sees } = await open(t, { args: ["-farm=files"], state: /Past/, hash });
  await sees(".readout", /^\s*20\.5\s+at tick 20$/);
  await page.selectOption("#system", { label: "after Graze" });
  await sees(".readout", /^\s*20\s+at tick 20, after Graze$/);
  await sees("#change-rows .now", /^20\s+Graze\s+health\.Current\s+19 → 20$/);
  await sees("#change-rows tr:has(+ .now)", /^20\s+Heal/);
  assert.equal(await page.getAttribute("#change-rows tr:has(+ .now)", "class"), "later");

  await page.locator("#change-rows tr", { hasText: "17 → 18" }).getByRole("button").click();
  await sees("#clock", /^tick 18, after Graze$/);
  await sees("#components", /Current\s+18\s/);
});

test("on a live world, every tab follows a newer tick after a wait, and names it", async (t) => {
  const hash =
    "select=1.0&tab=changes&changes_in=sheep.Age&plots=1&series=calendar.Tick&find=sheep.Age>0&plot=sheep.Age";
  const { page, sees, press, goTo, tab } = await open(t, { ...PAUSED, hash });
  await press("Resume");
  await goTo("10");
  await sees("#change-rows .now", /9 → 10/);
  const newer = Number(await page.innerText("#tick-last")) + 20;
  await eventually(async () => assert.ok(Number(await page.innerText("#tick-last")) > newer));
  await goTo(String(newer));
  await sees("#change-rows .now", new RegExp(`→ ${newer}$`));
  await sees(".readout", new RegExp(`^\\s*${newer}\\s+at tick ${newer}$`));

  await page.selectOption("#system", { label: "after Age" });
  const named = new RegExp(`^tick ${newer}, after Age$`);
  await sees("#entity-moment", named);
  for (const name of ["Stats", "Find", "Plot", "Changes", "Systems", "Archetypes", "Resources"]) {
    await tab(name);
    await sees("#as-of", named);
  }
});

test("a paused world is stepped by system, back into its tick and on into the next", async (t) => {
  const { page, sees, isAt } = await open(t, { ...PAUSED, hash: "select=1.0" });
  await sees("#system", /after Heal/);
  for (const key of "jjj") await page.keyboard.press(key);
  await sees("#clock", /^tick 40, after Age$/);
  await sees("#components", /Current\s+39\s/);
  for (const key of "kkkkk") await page.keyboard.press(key);
  await sees("#clock", /^tick 41, after Age$/);
  await page.keyboard.press("r");
  await sees("#state", /Paused/);
  await isAt(41);
});

test("an answer that fails stays, and is marked as of another moment", async (t) => {
  const hash = "tick=7&tab=find&find=sheep.Age==7";
  const { page, sees, isAt, setAddress } = await open(t, { args: ["-farm=files"], state: /Past/, hash });
  await sees("#find-count", /^7 matches$/);
  await page.route("**/api/table?*", (route) =>
    route.fulfill({ json: { error: "the disk is on fire" }, headers: { "Massdebug-Status": "500" } }),
  );
  await page.keyboard.press(">");
  await isAt(8);
  await sees("#fault", /the disk is on fire/);
  await sees("#find-count", /^7 matches$/);
  await sees("#stamp.other", /^tick 7, which is not the moment on show/);
  await page.unrouteAll();
  await page.click("#refresh");
  await sees("#find-count", /^0 matches$/);
  assert.equal(await page.innerText("#fault"), "");

  const address = "v=3&run=2&select=1.0:1&tab=changes";
  await setAddress(`${address}&tick=8`);
  await sees("#change-rows", /7 → 8/);
  await setAddress(`${address}&tick=23`);
  await sees("#no-tick", /Tick 23 is not in the recording/);
  await sees("#change-rows", /7 → 8/);
  await sees("#stamp.other", /^tick 8, which is not the moment on show/);
});

test("with memory full, a first tick's answer outlasts that tick, and Play starts at one that exists", async (t) => {
  const { page, sees, search, press } = await open(t, { args: ["-farm=full"] });
  await search("sheep.Age > 0");
  await press("First tick that matched");
  await sees("#no-tick", /cannot be shown/);
  await sees("#first-verdict", /^From the start, tick \d+/);

  await press("Back to live");
  await sees("#state", /Live/);
  await press("Play");
  await sees("#state", /Past/);
  const seen = new Set();
  await eventually(async () => {
    const tick = await page.textContent("#tick");
    if (tick) seen.add(tick);
    assert.ok(seen.size > 5);
  });
  assert.ok(await page.locator("#no-tick").isHidden());
  await sees("#first-verdict", /^From the start/);
});

test("a tripwire names the system, stops again after Re-arm, and its card opens at the trip", async (t) => {
  const { page, sees, enter, press, isAt } = await open(t, { ...PAUSED, hash: "tab=tripwires" });
  await enter("Tripwire search", "has(fleece) && health.Current % 5 == 0");
  await sees("#tripwires .verdict", /^armed$/);
  await press("Resume");
  await sees("#tripwires .verdict", /^tick 45, after Graze, 1 match$/);
  await sees("#state", /Paused/);
  await press("Re-arm");
  await sees("#tripwires .verdict", /^armed$/);
  await page.evaluate(() => fetch(`api/stats${location.search}`)); // the paused host calls Tick again
  await press("Resume");
  await sees("#tripwires .verdict", /^tick 55, after Graze, 1 match$/);

  await sees("#state", /Paused/);
  await press("Step");
  await isAt(56);
  await page.click("#tripwires .entity");
  await isAt(55);
  await sees("#components", /Current\s+55\s/);
  await press("Graze");
  await sees("#clock", /^tick 55, after Graze$/);
});

test("the card of a trip on totals counts no matches", async (t) => {
  const { sees, enter, press } = await open(t, { ...PAUSED, hash: "tab=tripwires" });
  await enter("Tripwire search", "count() > 0");
  await sees("#tripwires .verdict", /^armed$/);
  await press("Resume");
  await sees("#tripwires .verdict", /^tick \d+(, after \w+)?$/);
});

test("Changes reaches the tick on show in a history that is too long to come whole", async (t) => {
  const { sees, goTo } = await open(t, { args: ["-farm=windy"], state: /Past/, hash: "tab=changes&changes_of=grass" });
  await sees("#changes-note", /^[\d,]+ changes, without the earliest\./);
  await goTo("5");
  await sees("#changes-note", /^[\d,]+ changes up to tick 105\./);
  await sees("#change-rows .now >> nth=0", /^5\s/);
});

test("a comparison of live worlds says that one is paused", async (t) => {
  const { page, sees, press } = await open(t, { hash: "tab=compare" });
  await press("Pause");
  await sees("#state", /Paused/);
  await page.selectOption("#compare-with", { label: "yard twin" });
  await press("Compare");
  await sees("#compare-verdict", /both reach can be compared, and yard is paused at tick \d+\.$/);
});
