// From a recording to its cause: the ending, the suspects, the writers and the source.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { duration } from "../web/assets/format.js";
import { build, temporaryFolder } from "./harness.js";
import { opener } from "./visit.js";

const open = opener();
const PAUSED = { args: ["-farm=paused"], state: /Paused/ };

test("the crash file of examples/couriers opens on its panic, and one click shows the cause", async (t) => {
  const file = join(temporaryFolder(), "run.mdrec");
  spawnSync(build("./examples/couriers"), [file]);
  const program = build("./cmd/massdebug");
  const { page, sees } = await open(t, { program, args: ["open", file], state: /Past/, height: 800 });
  await sees("#clock", /^tick 439, at the panic in Deliver$/);
  await sees(
    ".panic",
    /ended in a panic in Deliver, in tick 439\s+panic: .*dead entity\s+systems\.go:\d+, in .*deliver/,
  );

  await page
    .locator(".suspect")
    .first()
    .getByText(/^Cancel removed entity 127\.2/)
    .click();
  await sees("#clock", /^tick 329, after Cancel$/);
  await sees(".suspect.now .source", /couriers\/systems\.go:\d+\s+t\.world\.RemoveEntity\(parcel\)/);
  await sees("#entity-uid", /^#23$/);
  await sees("#components .marked", /^Parcel\s+history\s+127\.2 \(dead\)$/);
  await sees("#charts figcaption", /Job\.Parcel\s+127\.2 \(dead\)\s+at tick 329, after Cancel/);
  await sees("#charts .span", /^269\s+389$/);

  // The steps of docs/guides/panel.md.
  await page.keyboard.press("j");
  await sees("#components .marked", /^Parcel\s+#284\s/);
  await page.keyboard.press("k");
  await sees("#clock", /^tick 329, after Cancel$/);
  await page.locator("#components .marked").getByRole("button", { name: "history" }).click();
  await sees("#change-rows", /^329\s+Cancel\s.*removed.*158\s+Assign\s+Parcel\.Taken\s+false → true/s);
  await page.goBack();

  await page.getByRole("button", { name: /^Suspect \d, at tick 90:/ }).click();
  await sees("#charts figcaption", /^#8 \(entity 9\.0\) Battery\.Capacity\s+-305\s+at tick 90, after Service/);
  await page.goBack();
  await sees("#clock", /^tick 329, after Cancel$/);
  await page.click(".panic summary");
  await sees(".panic pre", /main\.main\(\)/);
  await page.click(".panic .link");
  await sees("#clock", /^tick 439, at the panic in Deliver$/);
});

test("while the suspects are sought, the page says so and works", async (t) => {
  /** Runs in the page. The suspects' reply then reports progress, and never ends. */
  const before = () => {
    const original = window.fetch;
    const body = new ReadableStream({
      start: (stream) => stream.enqueue(new TextEncoder().encode('{"progress":0.42}\n')),
    });
    const endless = new Response(body, { headers: { "Content-Type": "application/x-ndjson" } });
    window.fetch = async (url, options) => (String(url).includes("api/suspects") ? endless : original(url, options));
  };
  const { sees, goTo, isAt, press } = await open(t, { args: ["-wreck"], state: /Past/, before });
  await sees(".panic", /ended in a panic in Sail, in tick 10\s+panic: aground/);
  await sees("#as-of", /^reading the recording… 42%$/);
  await sees("#suspects-status", /^Looking for suspects/);
  await goTo("3");
  await isAt(3);
  await press("Stop");
  await sees("#suspects-ask", /^Look for suspects$/);
});

test("a live world with a recorder is asked for its suspects", async (t) => {
  const { sees, press } = await open(t, { ...PAUSED, hash: "tab=suspects" });
  await press("Look for suspects");
  await sees("#as-of", /^ticks 0 to 40$/);
  await sees("#suspects-status", /leads, not verdicts|Nothing broke/);
  await press("Step");
  await sees("#tick", /^41$/);
  await press("Look again");
  await sees("#as-of", /^ticks 0 to 41$/);
});

test("Systems lists the fields that each writes, and a field its writers", async (t) => {
  const { page, sees, act } = await open(t, { ...PAUSED, hash: "tab=systems&select=1.0" });
  await sees(
    "#systems",
    /Date\s[^A]*calendar\.Tick\s*Age\s[^G]*sheep\.Age\s*Graze\s[^H]*grass\.Cells\s*health\.Current/,
  );
  await act("#components", "Current", "Which systems write it?");
  await sees("#systems-note", /^2 systems write health\.Current\.$/);
  await sees("#systems", /Graze\s[^H]*health\.Current 40 ticks\s*Heal\s.*health\.Current 20 ticks\s*$/s);
  assert.equal(await page.locator("#systems tbody").count(), 2);

  // The resource "current" is no part of health.Current.
  await page.fill("#writes", "current");
  await sees("#systems-note", /^0 systems write current\.$/);
  await page.fill("#writes", "curr");
  await sees("#systems-note", /^2 systems write a field with “curr” in its name\.$/);
});

test("a first tick names the write that was missed, and Changes what was put in a list", async (t) => {
  const { page, sees, search, press } = await open(t, PAUSED);
  await search("sheep.Age < calendar.Tick");
  await press("First tick that matched");
  await sees("#first-verdict", /^First at tick 20, after Date: 1 match\.$/);
  await sees("#first .missed", /^Age usually writes sheep\.Age, and did not for #3\.$/);

  await search("9");
  await page.click("#show-changes");
  await sees("#change-rows", /^5\s+Herd\s+dog\.Tricks\[0\]\s+put in: 50\s+0\s/);
});

test("World says what each type costs to record, and follows a live recorder", async (t) => {
  const { sees, press } = await open(t, { ...PAUSED, hash: "tab=world" });
  await sees("#recording-facts", /cost\s+[\d.]+ [nµm]s per tick\s+the mean of the first 40 ticks/);
  await sees("#costs", /\bgrass \(resource\)\s+384 B\s+[\d.]+ [nµm]s/);
  await press("Step");
  await sees("#recording-facts", /the first 41 ticks/);

  const file = await open(t, { args: ["-farm=files"], state: /Past/, hash: "tab=world" });
  const { recording } = await file.page.evaluate(async () => (await fetch(`api/recording${location.search}`)).json());
  const [slowest] = recording.cost.types;
  const perTick = duration(slowest.time_ns / 1e6 / recording.cost.ticks);
  await file.sees("#cost-rows tr:first-child", new RegExp(`^${slowest.name}\\b.*\\s${perTick}$`));
});

test("a recorder's doubt is shown, however many trips follow, and is not taken for one", async (t) => {
  const { page, sees, tab } = await open(t, { args: ["-wreck"], state: /Past/ });
  await page.route(/api\/recording/, async (route) => {
    const json = await (await route.fetch()).json();
    const trips = ["3", "4", "5", "6", "7"].map((tick) => ({ tick, kind: "trip", text: "it tripped" }));
    json.recording.runs[0].marks.unshift(
      { tick: "2", kind: "doubt", text: "earlier ticks may lack changes" },
      ...trips,
    );
    await route.fulfill({ json });
  });
  await page.reload();
  await sees("#ending .doubt", /^The recorder warned at tick 2: earlier ticks may lack changes$/);
  /** @param {string} kind */
  const colorOf = (kind) =>
    page.locator(`#landmarks [data-kind=${kind}] >> nth=0`).evaluate((mark) => getComputedStyle(mark).backgroundColor);
  assert.notEqual(await colorOf("doubt"), await colorOf("trip"));
  await tab("Tripwires");
  await sees("#recorded-trips", /^(tick [3-7]: it tripped\s*){5}$/);
});
