// Plots over time and heat maps, on the worlds of host/farm.go.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, opener } from "./visit.js";

const open = opener();
const PAUSED = { args: ["-farm=paused"], state: /Paused/ };
const LAST = "#charts figure:last-child";

test("an entity's line ends when it dies, with no error, though its UID is used again", async (t) => {
  const hash = "select=2.0&plots=1&series=%232+health.Max";
  const { page, sees, act, press, enter, isAt } = await open(t, { ...PAUSED, hash });
  await act("#components", "Current", "Plot over time");
  await sees(`${LAST} .readout`, /^\s*10\s+at tick 40$/);
  await page.fill("#step-box", "10");
  await press("Step N");
  await isAt(50);
  await sees(`${LAST} .span`, /^1\s+50$/);
  await sees(`${LAST} .readout`, /^\s*—\s+at tick 50$/);
  await sees(`${LAST} .range`, /^10$/);
  await sees("#charts figure:first-child .readout", /^#2 \(entity 2\.0\) —\s+#2 \(entity 2\.1\) 100\s/);

  await enter("Value to plot over time", "weather.Wind");
  await sees(`${LAST} .readout`, /^\s*1\s+at tick 50$/);
  await press("Step");
  await sees(`${LAST} .readout`, /at tick 51$/);
  assert.deepEqual(await page.locator("#charts .error").allTextContents(), ["", "", ""]);
});

test("of two entities with one UID, the second gets its own values", async (t) => {
  const { sees, act } = await open(t, { ...PAUSED, hash: "select=7.0" });
  await sees("#entity-uid", /^#7$/);
  await act("#components", "Current", "Plot over time");
  await sees(".readout", /^\s*60\s+at tick 40$/);
});

test("a plot is of the value asked for: a condition, a category's field, an enum, a link or text", async (t) => {
  const { page, sees, search, enter, act, tab } = await open(t, { ...PAUSED, hash: "select=1.0&plot_in=Flock" });
  await search("count(Upset) > 5");
  await sees("#find-count", /^True$/);
  await page.click("#find-series");
  await sees(`${LAST} .readout`, /^\s*true\s+at tick 40$/);
  await sees(`${LAST} .range`, /^true\s+false$/);

  await tab("Plot");
  await enter("Field to plot", "health.Current");
  await page.click("#plot-series");
  await sees(`${LAST} .readout`, /^min 10\s+mean [\d.]+\s+max 60\s/);
  await enter("Field to plot", "sheep.Mood");
  await page.click("#plot-series");
  await sees(`${LAST} .readout`, /^Calm 1\s+Hungry 3\s+Scared 3\s/);
  await act("#components", "Mood", "Plot over time");
  await sees(`${LAST} .readout`, /^\s*Hungry\s+at tick 40$/);
  await sees(`${LAST} .range`, /^Hungry\s+Calm$/);
  await enter("Value to plot over time", "#9 dog.Tricks");
  await sees(`${LAST} .range`, /^\[50 1 2 3\]\s+\[1 2 3\]$/);
  await enter("Value to plot over time", "sheep.Mod");
  await sees(`${LAST} .error`, /"Mood"/);
});

test("a host that restarts gets a new line", async (t) => {
  const { page, sees, restart, forgiveOutage } = await open(t, { args: ["-world=hive"], hash: "series=Stores.Honey" });
  await eventually(async () => assert.match((await page.getAttribute("path.trace", "d")) ?? "", /L/));
  await restart();
  await sees(".readout", /^\s*\d+\s+before the restart/);
  assert.equal(await page.locator("path.trace").count(), 2);
  forgiveOutage();
});

test("plots zoom to one tick in 1,700, and a third is added in sight", async (t) => {
  const hash = "plots=1&series=weather.Wind&series=calendar.Tick&left=1&tab=stats";
  const { page, sees, isAt, enter, press } = await open(t, { args: ["-farm=long"], state: /Past/, hash, height: 800 });
  const FIRST = "#charts figure:first-child";
  await sees(`${FIRST} .span`, /^1\s+1,700$/);
  await sees(`${FIRST} .range`, /^99\s+1$/);
  await eventually(async () => assert.doesNotMatch(await page.innerText("#charts"), /reading/));
  /** @type {(from: number, to: number) => Promise<void>} drags from one tick to another */
  const drag = async (from, to) => {
    const box = await page.locator(`${FIRST} .area`).boundingBox();
    const [first, last] = (await page.locator(`${FIRST} .span > *`).allInnerTexts()).map((text) =>
      Number(text.replace(",", "")),
    );
    assert.ok(box);
    const x = (/** @type {number} */ tick) => box.x + (box.width * (tick - first)) / (last - first);
    await page.mouse.move(x(from), box.y + 10);
    await page.mouse.down();
    await page.mouse.move(x(to), box.y + 10);
    await page.mouse.up();
  };
  await drag(1200, 1270);
  await sees(`${LAST} .span`, /^1,\d{3}\s+1,2\d\d$/);
  await drag(1234, 1234);
  await isAt("1,234");
  for (const key of "iiii") await page.keyboard.press(key);
  await sees(`${FIRST} .span`, /^1,233\s+1,235$/);
  await sees(`${FIRST} .readout`, /^\s*99\s+at tick 1,234$/);
  await press("All ticks");
  await sees(`${FIRST} .span`, /^1\s+1,700$/);

  await enter("Value to plot over time", "count(sheep)");
  await sees(`${LAST} .readout`, /^\s*7\s/);
  const inSight = await page.$$eval("#charts .area", (areas) =>
    areas.map((area) => {
      const { left, top, bottom } = area.getBoundingClientRect();
      return [top + 2, bottom - 2].every((y) => area.contains(document.elementFromPoint(left + 5, y)));
    }),
  );
  assert.deepEqual(inSight, [true, true, true]);
});

test("a grid in a resource is a heat map of the moment on show, and a cell leads to its changes", async (t) => {
  const { page, sees, act, press } = await open(t, { ...PAUSED, hash: "tab=resources&map=0" });
  await act("#resources", "Cells", "Show as a heat map");
  await sees("#heat-maps", /8 rows of 12\s+0\s+40\s+tick 40$/);
  const colors = await page.$eval("#heat-maps canvas", (canvas) => {
    const context = /** @type {HTMLCanvasElement} */ (canvas).getContext("2d");
    return [2, 3].map((x) => [...(context?.getImageData(x, 2, 1, 1).data ?? [])]);
  });
  assert.deepEqual(colors, [
    [68, 40, 122, 255],
    [253, 231, 37, 255],
  ]);

  await press("Previous tick");
  await page.focus("#heat-maps .cells");
  for (const key of ["Down", "Down", "Right", "Right", "Right"]) await page.keyboard.press(`Arrow${key}`);
  await sees("#heat-maps .readout", /^\[2\]\[3\] = 39$/);
  await page.keyboard.press("Enter");
  await sees("#change-rows .now", /^39\s+Graze\s+grass\.Cells\[2\]\[3\]\s+38 → 39$/);

  await press("Remove grass.Cells");
  await page.getByRole("tab", { name: "Resources" }).click();
  await act("#resources", "Plots", "Show as a heat map");
  await page.getByLabel("Field of the cells").selectOption("Seeds");
  await sees("#heat-maps", /3 rows of 5\s+0\s+3\s/);
});

test("a category's plot over time is of the category, though a component has its name", async (t) => {
  const { page, sees } = await open(t, { ...PAUSED, hash: "tab=plot&plot=health.Current&plot_in=health" });
  await sees("#plot-max", /^900$/);
  await sees("#plot-count", /^1$/);
  await page.click("#plot-series");
  await sees(`${LAST} .readout`, /^min 900\s+mean 900\s+max 900\s/);
});

test("a world that is laid over the plots gets a new line when it starts another run", async (t) => {
  const hash = "plots=1&series=weather.Wind&series_with=rival";
  const { page, sees } = await open(t, { args: ["-recorder"], state: /Paused/, hash });
  await sees(".readout", /rival/);
  assert.equal(await page.locator("path.trace.earlier").count(), 0);
  await page.route(/api\/plot.*world=rival/, async (route) => {
    const json = await (await route.fetch()).json();
    json.plot.source += " again";
    await route.fulfill({ json });
  });
  await sees(".readout", /rival.*before the restart/s);
  assert.equal(await page.locator("path.trace.earlier").count(), 1);
});
