// The tabs, the inspector and the controls, in a real browser.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { eventually, opener } from "./visit.js";

const open = opener();
const POOL = { args: ["-world=pool"] };

test("Find is a table that is sorted, paged and downloaded", async (t) => {
  const { page, sees, search, press, enter, tab } = await open(t, POOL);
  await search("shot.Range > 0");
  await sees("#find-count", /^150 matches$/);
  await sees("#matches tr:first-child", /^#1\s+1000000$/);
  await press("Next page");
  await sees("#find-range", /^101–150$/);
  assert.equal(await page.locator("#matches .pooled").count(), 50);
  await press("shot.Range");
  await page.locator("#match-columns [aria-sort=ascending]").getByText("shot.Range").click();
  await sees("#matches tr:first-child", /^#150\s/);
  await enter("Columns", "shot.Armed, position.X + 1");
  await sees("#matches tr:first-child", /^#150\s+Hot\s+141$/);

  const download = page.waitForEvent("download");
  await press("CSV");
  const lines = (await readFile(await (await download).path(), "utf8")).trim().split("\n");
  assert.equal(lines[0], "tick,uid,index,generation,pooled,shot.Armed,position.X + 1");
  assert.match(lines[1], /^\d+,150,150,0,true,Hot,141\.0$/);
  assert.equal(lines.length, 151);

  await tab("Archetypes");
  await sees("#archetype-rows", /^150\s/);
  await press("Components");
  await sees("#archetype-rows", /^1\s.*anchor/);
});

test("a pooled entity under a new UID is another entity, everywhere", async (t) => {
  const { host, page, sees, search, press, tab, enter } = await open(t, { ...POOL, hash: "tab=tripwires" });
  await enter("Tripwire search", "serial.N == 7");
  await sees("#tripwires", /#7\s/);
  await search("shot.Live");
  await page.locator("#matches").getByText("#5", { exact: true }).click();
  await sees("#components", /N\s+5\b/);
  await press("Follow");
  await host.order("respawn");
  await sees("#gone", /is gone.*In its place is #1005\./);
  await sees("#entity-uid", /^#5$/);
  await eventually(async () => {
    const uids = await page.locator("#matches button").allInnerTexts();
    assert.deepEqual(
      uids,
      Array.from({ length: 100 }, (_, i) => `#${1001 + i}`),
    );
  });

  await page.click("#successor");
  await sees("#components", /N\s+1005\b/);
  await tab("Tripwires");
  await page.locator("#tripwires .entity").click();
  await sees("#gone", /In its place is #1007\./);
  await press("Back");
  await sees("#entity-uid", /^#1005$/);
  await press("Back");
  await sees("#entity-uid", /^#5$/);
  await press("Forward");
  await sees("#entity-uid", /^#1005$/);
});

test("a plot is of the entity's own category, and its labels are distinct and exact", async (t) => {
  const { page, sees, search, act, enter } = await open(t, { ...POOL, hash: "shapes=0" });
  await search("999");
  await act("#components", "Depth", "Plot over the category");
  await sees("#plot .figures", /Count\s+1\s+Min\s+7\s/);
  assert.equal(await page.inputValue("#plot-category"), "Anchor");

  await page.selectOption("#plot-category", "Shot");
  await enter("Field to plot", "shot.Flags");
  await sees("#plot-axis", /^1,048,576\s+1,048,577\s+1,048,578$/);
  await enter("Field to plot", "shot.Flags - 1048576 where shot.Flags < 1048578");
  await sees("#plot-axis", /^0\s+(0\.5\s+)?1$/);
  await enter("Field to plot", "shot.Range");
  await sees("#plot .figures", /Min\s+1,000,000\s+Mean\s+1000009\.3\s+Max\s+1000018\.6\s/);
  await sees("#plot-axis", /^1,000,000\s+1000009\.31\s+1000018\.63$/);
});

test("steps of one tick or many stop exactly, and the open tab has that tick", async (t) => {
  const { page, sees, search, press } = await open(t, { args: ["-world=hive"] });
  await search("Stores.Honey >= 0");
  await page.click("#pause");
  await sees("#state", /Paused/);
  const tick = Number(await page.innerText("#tick"));
  /** @param {number} n */
  const isAt = async (n) => {
    await sees("#tick", new RegExp(`^${n}$`));
    // Until the answer comes, the tab must say that it is waiting.
    const shown = await page.$eval("#tab-find", (tab) => (tab.ariaBusy === "true" ? "" : tab.textContent));
    if (shown) assert.match(shown, new RegExp(`Honey = ${n}\\b`));
    await sees("#as-of", new RegExp(`^tick ${n}$`));
  };
  await press("Step");
  await isAt(tick + 1);
  await page.fill("#step-box", "7");
  await press("Step N");
  await isAt(tick + 8);
  await page.fill("#step-box", String(tick + 20));
  await press("Run to N");
  await isAt(tick + 20);
  await sees("#pause", /Resume/);

  await press("Step");
  await isAt(tick + 21);
  await page.keyboard.press("Space");
  await sees("#state", /Live/);
});

test("while the host hangs, another field or world shows no old numbers", async (t) => {
  const { host, page, sees, enter } = await open(t, { hash: "tab=plot&plot=health.Current" });
  await sees("#plot-max", /^30$/);
  await host.order("hang");
  await enter("Field to plot", "health.Max");
  await sees("#as-of", /^waiting…$/);
  assert.ok(await page.locator("#plot").isHidden());
  await page.selectOption("#world", "pond");
  await page.locator("#clock").waitFor({ state: "hidden" });
  await sees("#state", /Waiting/);
  assert.equal(await page.locator("#stats-rows tr, #drawn li").count(), 0);
  await host.order("tick");
  await sees("#drawn", /of 20,040 drawn/);
});

test("a comparison starts again when its terms change, and names both worlds", async (t) => {
  const { host, page, sees, press, enter } = await open(t, { hash: "tab=compare" });
  await page.selectOption("#compare-with", { label: "yard twin" });
  await page.click("#compare");
  await sees("#compare-verdict", /^The same at tick/);
  await enter("Components to leave out", "health");
  await host.order("diverge");
  await sees("#compare-verdict", /^The same at tick \d+, after comparing \d\d+ ticks/);
  await press("Stop");
  await enter("Components to leave out", "");
  await sees("#compare-verdict", /^Already different/);
  await sees("#compare-names", /^yard against yard twin$/);
  await page.selectOption("#world", "ledger");
  await sees("#charts", /weather\.Wind/);
  assert.equal(await page.textContent("#compare-verdict"), "");
});

test("a tripwire's reused name, long name and loss are each in sight", async (t) => {
  const { page, sees, enter, press, restart, forgiveOutage } = await open(t, { hash: "tab=tripwires" });
  const name = "long ".repeat(40).trim();
  for (const where of ["nan(health)", "health.Max < 0"]) {
    await page.getByLabel("Tripwire name").fill(name);
    await enter("Tripwire search", where);
    await sees("#tripwires .verdict", /^armed$/);
  }
  await sees("#tripwire-error", /already watches nan\(health\)/);
  assert.ok(await page.$eval("#tripwires .verdict", (state) => state.scrollWidth <= state.clientWidth));

  await restart();
  await sees("#tripped", /restarted, and lost 1 tripwire/);
  await sees("#tripwires .verdict", /^lost in a restart$/);
  forgiveOutage();
  await press("Re-arm");
  await sees("#tripwires .verdict", /^armed$/);
});

test("a typo keeps the last answer, dimmed and under its own question", async (t) => {
  const { page, sees, search, tab, enter } = await open(t, { args: ["-farm=paused"], state: /Paused/ });
  await search("sheep.Age > 30");
  await sees("#find-count", /^7 matches$/);
  for (const typo of ["sheep.Aje > 50", "sheep.Age >"]) {
    await search(typo);
    await sees("#fault", new RegExp(`^${typo}\\n`));
    await sees("#stamp.other", /^This is still the answer for sheep\.Age > 30, at tick 40\.$/);
    await sees("#tab-find[aria-busy=true] #find-count", /^7 matches$/);
    assert.ok(await page.isDisabled("#find-csv"));
  }
  await search("sheep.Age > 50");
  await sees("#tab-find[aria-busy=false] #find-count", /^0 matches$/);
  await sees("#stamp", /^tick 40$/);

  await tab("Plot");
  await enter("Field to plot", "health.Max");
  await sees("#plot-max", /^900$/);
  await enter("Field to plot", "health.Mix");
  await sees("#stamp.other", /answer for health\.Max, at tick 40/);
  await sees("#plot-max", /^900$/);

  await search("9");
  await page.click("#show-changes");
  await sees("#change-rows", /put in: 50/);
  await enter("Field whose changes to list", "dog.Trick");
  await sees("#stamp.other", /answer for every field of #9 /);
  await sees("#change-rows", /put in: 50/);
});
