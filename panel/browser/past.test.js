// The timeline, in a real browser, on the world of host/regatta.go.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, opener } from "./visit.js";

const visit = opener();

/**
 * @param {import("node:test").TestContext} t
 * @param {"recorder" | "file" | "linger" | "wreck"} source
 * @param {RegExp} state
 */
function open(t, source, state, hash = "") {
  return visit(t, { args: [`-${source}`], state, hash });
}

test("the view, the inspector and every tab follow the tick of a file", async (t) => {
  const { page, sees, goTo, isAt, search } = await open(t, "file", /Past/, "select=1.0");
  await isAt(40);
  await sees("#timeline", /1\s+40/);
  for (const hidden of ["#go-live", "#transport"]) assert.ok(await page.locator(hidden).isHidden(), hidden);

  await search("health.Current > 0");
  await sees("#find-count", /^43 matches/);
  await goTo("7");
  await sees("#find-count", /^10 matches/);
  await sees("#drawn", /Boat 11 of 11 drawn/);
  await sees("#components", /X\s+7\b/);
  for (const [tab, part, text] of /** @type {const} */ ([
    ["Stats", "#stats-rows", /Boat\s+11$/],
    ["Archetypes", "#archetypes-headline", /^11 entities/],
    ["Resources", "#resources", /Wind:?\s+7\b/],
    ["Tripwires", "#tab-tripwires", /belong to a running world/],
  ])) {
    await page.getByRole("tab", { name: tab }).click();
    await sees(part, text);
  }
  await page.waitForURL(/#v=3&.*run=2&tick=7/);
  await page.reload();
  await isAt(7);
});

test("the buttons, the keys, the slider and a mark each choose a tick", async (t) => {
  const { page, isAt } = await open(t, "file", /Past/, "tick=7");
  await page.getByRole("button", { name: "Previous tick" }).click();
  await isAt(6);
  for (const key of [">", ">", ">", "<"]) await page.keyboard.press(key);
  await isAt(8);
  await page.getByRole("button", { name: /At tick 25: .*<b>crowded<\/b>/ }).click();
  await isAt(25);

  const box = await page.locator("#tick-slider").boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
  await page.mouse.down();
  await page.mouse.move(box.x - 20, box.y, { steps: 20 });
  await page.mouse.up();
  await isAt(1);
  assert.ok(await page.getByRole("button", { name: "Previous tick" }).isDisabled());
});

test("damage, and a panic that the host outlived, are marked where they lie", async (t) => {
  const { page, sees, isAt } = await open(t, "file", /Past/);
  await page.route(/api\/recording/, async (route) => {
    const answer = await (await route.fetch()).json();
    answer.recording.damage = "the file is cut short";
    answer.recording.runs[1].marks = [{ tick: "31", kind: "panic", text: "panic: aground" }];
    await route.fulfill({ json: answer });
  });
  await page.reload();
  await sees("#damage", /ends early/);
  await page.getByRole("button", { name: "After tick 31: panic: aground" }).click();
  await isAt(31);
  await sees("#ending", /went on after a panic, after tick 31 of run 2\s+panic: aground[\s\S]*The file is cut short/);
});

test("the tick of a panic is on the timeline", async (t) => {
  const { page, sees, press, search, goTo, isAt } = await open(t, "wreck", /Past/, "select=2.1");
  await isAt(10);
  await sees("#tick-last", /^10$/);
  await sees("#components", /Planks\s+-5\b/);
  await sees("#system", /at the panic/);
  await press("Previous tick");
  await sees("#components", /Planks\s+76\b/);
  await press("Next tick");
  await isAt(10);
  await goTo("3");
  await page.getByRole("button", { name: /^In tick 10: .*aground/ }).click();
  await sees("#components", /Planks\s+-5\b/);
  await goTo("3");
  await isAt(3);
  await search("hull.Planks < 0");
  await press("First tick that matched");
  await isAt(10);
});

test("Changes leads to the others that have had a UID", async (t) => {
  const { page, sees, isAt } = await open(t, "wreck", /Past/, "select=2.1:1&tab=changes");
  await sees("#change-rows", /76 → -5/);
  await sees("#changes-others", /^Another of this name: #1 \(entity 2\.0\), from tick 0$/);
  await page.click("#changes-others button");
  await isAt(0);
  await sees("#change-rows", /30 → 29/);
  await sees("#changes-others", /#1 \(entity 2\.1\), from tick 6$/);
});

test("an entity without a UID goes by its index and generation", async (t) => {
  const { page, sees, search, act } = await open(t, "wreck", /Past/);
  await search("has(reef)");
  await sees("#matches", /^entity 1\.0/);
  await page.click("#matches button");
  await sees("#entity-uid", /^Entity$/);
  await page.waitForURL(/select=1\.0(&|$)/);
  await act("#components", "Depth", "Plot over time");
  await sees("#charts", /entity 1\.0 reef\.Depth[\s\S]*\b4[01]\b/);
  await act("#components", "Depth", "Who changed this?");
  await sees("#change-rows", /41 → 40/);
});

test("Changes, Systems and a plot say what they passed over", async (t) => {
  const { page, sees, tab, setAddress } = await open(t, "wreck", /Past/);
  await page.route(/api\/(history|plot|systems)/, async (route) => {
    const reply = JSON.parse((await (await route.fetch()).text()).trim().split("\n").at(-1) ?? "");
    const [[name, answer]] = Object.entries(reply.answer ?? reply);
    await route.fulfill({ json: { [name]: { ...answer, left_out: `a gap in the ${name}` } } });
  });
  await setAddress("select=2.1:1&tab=changes&plots=1&series=reef.Depth");
  await sees("#changes-note", /a gap in the history/);
  await sees("#charts", /a gap in the plot/);
  await tab("Systems");
  await sees("#systems-note", /a gap in the systems/);
});

test("an entity that is not alive at the tick on show is found by its history", async (t) => {
  const { search, sees, goTo, isAt } = await open(t, "file", /Past/);
  await goTo("1");
  await isAt(1);
  await search("30.0");
  await sees("#change-rows", /Launch\s+\S+\s+created/);
});

test("another run is chosen, and its missing ticks are stepped over or named", async (t) => {
  const { page, sees, goTo, isAt, setAddress } = await open(t, "file", /Past/, "select=30.0");
  await sees("#components", /health/);
  await page.getByLabel("Run", { exact: true }).selectOption("1");
  await isAt(50);
  await sees("#gone", /^This entity is not alive at this moment.$/);
  assert.equal(await page.locator("#components").innerText(), "");
  await page.getByRole("button", { name: "Previous tick" }).click();
  await isAt(20);
  await page.press("#tick-slider", "ArrowRight");
  await isAt(50);

  await goTo("15");
  await sees("#toast", /Tick 15 is not in the recording; the nearest are 10 and 20/);
  await isAt(50);
  await setAddress("v=3&run=1&tick=15&tab=stats");
  await sees("#no-tick", /Tick 15 is not in the recording; the nearest are 10 and 20/);
  await sees("#as-of", /^tick 50, which is not the moment on show$/);
  await page.getByRole("button", { name: "Go to the nearest tick" }).click();
  await sees("#drawn", /Boat 3 of 3 drawn/);
  await goTo("soon");
  await sees("#toast", /tick's number/);
  await isAt(20);
});

test("a live world runs on while its past is shown, which also outlasts its Tick", async (t) => {
  const { page, host, sees, goTo, isAt } = await open(t, "recorder", /Paused/);
  await page.click("#pause");
  await sees("#state", /Live/);
  await goTo("12");
  await sees("#state", /Past/);
  await sees("#tick-last", /^\d{3}$/);
  await isAt(12);

  await host.order("hang");
  await page.keyboard.press(">");
  await sees("#drawn", /Boat 17 of 17 drawn/);
  await host.order("tick");
  await page.getByRole("button", { name: "Live", exact: true }).click();
  await sees("#state", /Live/);
  await sees("#transport", /Pause/);
  await page.waitForURL((url) => !/tick=|run=/.test(url.hash));
});

test("a link to the past of a world without a recorder says how to start one", async (t) => {
  const { page, sees } = await visit(t, { hash: "v=1&tick=3", state: /No tick/ });
  await sees("#no-tick", /record\.Start/);
  await page.getByRole("button", { name: "Back to live" }).click();
  await sees("#drawn", /Unit 31 of 31 drawn/);
  assert.ok(await page.locator("#timeline").isHidden());
});

test("a tick is stepped through by system, and the recording is played", async (t) => {
  const { page, sees, press, goTo, isAt } = await open(t, "file", /Past/, "tick=7&select=1.0&tab=resources");
  await sees("#system", /after Launch/);
  await press("Previous system");
  await sees("#clock", /^tick 7, after Sail$/);
  await sees("#resources", /Wind\s+6\b/);
  await sees("#components", /X\s+7\b/);
  await page.keyboard.press("j");
  await sees("#components", /X\s+6\b/);
  await page.waitForURL(/step=\d/);

  await goTo("34");
  await isAt(34);
  await press("Play");
  await isAt(40);
  await page.getByRole("button", { name: "Play", exact: true }).waitFor();
});

test("a field says who changed it, and is plotted against another world; each jumps to its tick", async (t) => {
  const { page, sees, act, press, isAt, pixels, tab } = await open(t, "file", /Past/, "select=1.0");
  await eventually(async () => assert.ok((await pixels("marks", [255, 180, 84])) > 50, "a trail"));
  await act("#components", "X", "Who changed this?");
  await sees("#change-rows", /^40\s+Sail\s+position\.X\s+39 → 40/);
  await page.locator("#change-rows").getByRole("button", { name: "33" }).click();
  await isAt(33);
  await sees("#change-rows .now", /32 → 33/);

  await act("#components", "Max", "Plot over time");
  await press("rival");
  await sees("#charts .readout", /regatta 100\s+rival 99 \(tick's end\)\s+at tick 33, after Sail/);
  await page.locator("#charts .area").click({ position: { x: 1, y: 20 } });
  await isAt(1);

  await tab("Resources");
  await act("#resources", "Wind", "Who changed this?");
  await sees("#change-rows", /2\s+Blow\s+weather\.Wind\s+1 → 2/);
});

test("a search finds its first tick, and the systems are listed", async (t) => {
  const { sees, search, press, isAt, tab } = await open(t, "file", /Past/);
  await search("position.X == 12 && health.Current == 0");
  await press("First tick that matched");
  await sees("#first-verdict", /^First at tick 12 of run 2, after Sail: 1 match\.$/);
  await isAt(12);
  await tab("Systems");
  await sees("#tab-systems", /^Tick 12[\s\S]*Launch.*\s1\s+0\s+0\s+Sail.*\s0\s+0\s+1\s+position\.X/s);
  await press("Whole run");
  await sees("#tab-systems", /^Ticks 1 to 40[\s\S]*Launch.*\s(39|40)\s+0\s+0\s+Sail/s);
});

test("two recordings part at a tick, a system, an entity and a field, which the timeline marks", async (t) => {
  const { page, sees, isAt } = await open(t, "file", /Past/, "tab=compare");
  await page.selectOption("#compare-with", { label: "rival" });
  await page.click("#compare");
  await sees("#compare-verdict", /^They part at tick 30, after Sail\.$/);
  await sees("#divergence", /regatta\s+rival\s+#1152921504606846976\s+health\.Max\s+100\s+99/);
  await page.getByRole("button", { name: "At tick 30: regatta and rival part" }).click();
  await isAt(30);
  await page.locator("#divergence td button").click();
  await sees("#entity-uid", /^#1152921504606846976$/);
});

test("another recording of the same world keeps the tick, the camera and the plots, and another world does not", async (t) => {
  const hash = "tick=33&select=1.0&look=7,8,0,50,0,1,0&plots=1&series=min(health.Max)&series_with=rival&tab=changes";
  const { page, sees, isAt } = await open(t, "file", /Past/, hash);
  await sees("#charts .readout", /regatta 100\s+rival 99\s+at tick 33/);
  await page.selectOption("#world", "rival");
  await sees("#change-rows", /100 → 99/);
  assert.doesNotMatch(await page.innerText("#changes-note"), /EachSystem/);
  await sees("#charts .readout", /rival 99\s+regatta 100\s+at tick 33/);
  await sees("#components", /Max\s+99\b/);
  await sees("#place", /^7, 8\b/);
  await isAt(33);

  await page.selectOption("#world", "pond");
  await sees("#drawn", /of 20,040 drawn/);
  await page.waitForURL((url) => !/tick=|series=|select=/.test(url.hash));
});

test("a first tick leads to its own run, and to a match between systems", async (t) => {
  const { page, sees, search, press, isAt } = await open(t, "file", /Past/);
  await search("position.X == 50");
  await press("First tick that matched");
  await sees("#first-verdict", /^First at tick 50 of run 1, after \w+: /);
  await isAt(50);
  assert.equal(await page.getByLabel("Run", { exact: true }).inputValue(), "1");

  await search("position.X == 8 && health.Current == 0 && weather.Wind == 7");
  await press("First tick that matched");
  await sees("#first-verdict", /^First at tick 8 of run 2, after Sail: 1 match\. A later system put it right\.$/);
  await isAt(8);
  await sees("#find-count", /^1 match/);

  await search("position.X == 99");
  await press("First tick that matched");
  await sees("#first-verdict", /^No match in any of the 2 runs\.$/);
});

test("the field in Changes goes with its subject", async (t) => {
  const { page, sees, act, tab, search } = await open(t, "file", /Past/, "select=1.0");
  const field = page.getByLabel("Field whose changes to list");
  await act("#components", "X", "Who changed this?");
  assert.equal(await field.inputValue(), "position.X");
  await search(String(2n ** 60n + 9n));
  await sees("#change-rows", /health\S*\s+created/);
  await act("#components", "X", "Who changed this?");
  await search(String(2n ** 60n));
  await sees("#change-rows", /39 → 40/);
  assert.equal(await field.inputValue(), "");

  await tab("Resources");
  await act("#resources", "Wind", "Who changed this?");
  await search(String(2n ** 60n));
  await sees("#change-rows", /39 → 40/);
  await sees("#changes-subject", /^#/);
  assert.equal(await field.inputValue(), "");
});

test("a run that has ended is examined and saved", async (t) => {
  const { page, sees, goTo, isAt } = await open(t, "linger", /Ended/);
  await isAt(40);
  assert.ok(await page.locator("#transport").isHidden());
  await goTo("7");
  await sees("#drawn", /Boat 11 of 11 drawn/);
  await sees("#tick-last", /^40$/);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Save" }).click();
  assert.equal((await download).suggestedFilename(), "regatta.mdrec");
  assert.equal(await (await download).failure(), null);
});
