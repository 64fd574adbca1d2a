// What the view draws, in a real browser, on the worlds of host/worlds.go.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, opener } from "./visit.js";

const open = opener();
const ORANGE = [255, 140, 26];
const YELLOW = [255, 255, 0];

test("ants on a grid are all drawn with a legend, and coloured by any field", async (t) => {
  const { page, sees, pixels, enter, setAddress } = await open(t, { paints: true, args: ["-world=colony"] });
  await sees("#drawn", /All 5,224 of 5,224 drawn/);
  await sees("#legend", /archetype\s+Node\s+4,224\s+Ant\s+1,000/);
  await eventually(async () => assert.ok((await pixels("scene", ORANGE)) > 1000));
  await sees("#stats thead", /^Category\s+Trend\s+Total\s*$/);
  await sees("#no-recorder", /record\.Start/);

  await page.getByLabel("Colour by").first().selectOption("field");
  await enter("Field to colour by", "Ant.Laden");
  await sees("#legend", /false\s+750\s+true\s+250\s+none\s+4,224/);
  await enter("Field to colour by", "Node.Scent");
  await sees("#legend", /0\s+65\s+no finite value\s+1,000/);
  await enter("Field to colour by", "Node.Sent");
  await sees("#warnings", /"Scent"/);

  await setAddress("v=1");
  await sees("#drawn", /All 200 of 5,224 drawn/);
});

test("a condition or an expression is a colour, a rank, a column and a plot", async (t) => {
  const hash = "color=field&rank=highest&by=Position.X&budget=64&in_view=0&plots=1";
  const { page, sees, enter, search, tab } = await open(t, { args: ["-world=colony"], hash });
  await enter("Field to rank by", "-abs(Node.Scent - 7)");
  await enter("Field to colour by", "Node.Scent == 7");
  await sees("#legend", /true\s+64$/);

  await search("has(Ant)");
  await enter("Columns", 'Ant.Laden && contains("A,B", Ant.Nest), Ant.Nest');
  await sees("#matches tr:first-child", /true\s+A$/);
  await search("count(Ant) > 5");
  await sees("#find-count", /^True$/);
  await page.click("#find-series");
  await sees("figure:last-child .readout", /^\s*true\s+at tick/);

  await tab("Plot");
  await enter("Field to plot", 'Ant.Nest == "A" where has(Ant)');
  await sees("#plot-values", /^false\s+923\s+true\s+77$/);

  await enter("Value to plot over time", "1 / Node.Scent");
  await sees("figure:last-child .readout", /mean \+Inf\s+max \+Inf/);
  assert.match((await page.getAttribute("figure:last-child .non-finite", "d")) ?? "", /^M\d+,0V100/);
});

test("a flank of the battle shows the agents that are there", async (t) => {
  const { page, sees, search } = await open(t, { args: ["-world=battle"], hash: "grid=0&density=0" });
  await sees("#drawn .cut:first-child", /Agent 2,\d{3} of 21,000 drawn/);
  await search("20000");
  await sees("#entity-uid", /^#20000$/);
  await sees("#drawn li:first-child:not(.cut)", /^Agent (\d{2,3}) of 21,000 drawn/);
  await page.getByLabel("Colour by").first().selectOption("state");
  await sees("#legend", /^state\s+AgentState\./);
});

test("the twelve colours of a legend can be told apart in both themes", async (t) => {
  const hash = "color=field&color_by=Ant.Nest&find=has(Ant)&filter=1&budget=300";
  const { page, sees, press } = await open(t, { args: ["-world=colony"], hash });
  await sees("#legend", /other/);
  for (const theme of ["dark", "light"]) {
    const colors = await page.$$eval("#legend i", (all) =>
      all.map((swatch) => (swatch.style.background.match(/[\d.]+/g) ?? []).slice(0, 3).map(Number)),
    );
    assert.equal(colors.length, 13);
    for (const [i, a] of colors.entries()) {
      for (const b of colors.slice(0, i)) {
        assert.ok(Math.hypot(...a.map((x, channel) => x - b[channel])) > 45, `${a} and ${b} in the ${theme} theme`);
      }
    }
    const before = await page.innerHTML("#legend i >> nth=0 >> ..");
    await press("Light or dark");
    await eventually(async () => assert.notEqual(await page.innerHTML("#legend i >> nth=0 >> .."), before));
  }
});

test("a stray does not decide the fit, and pooled entities are faint on a light, dense screen", async (t) => {
  const { page, sees, pixels } = await open(t, {
    paints: true,
    args: ["-world=pool"],
    hash: "density=0&grid=0",
    light: true,
    scale: 2,
  });
  await sees("#left-out", /^1 stray outside the fit$/);
  await sees("#place", /^70, 45/);
  const [canvas, box] = await page.$eval("canvas", (scene) => [scene.width, scene.clientWidth]);
  assert.equal(canvas, 2 * box);
  await eventually(async () => assert.ok((await pixels("scene", [202, 202, 203])) > 1000));
  assert.equal(await pixels("scene", [64, 64, 64]), 0);
  await page.getByLabel("Colour by").first().selectOption("state");
  await sees("#legend", /^state\s+Shot\.Hot\s+50\s+Shot\.Safe\s+50$/);
});

test("a world of resources opens on them, and they are filtered and plotted", async (t) => {
  const { page, sees, act, press } = await open(t, { args: ["-world=hive"] });
  await sees("#resources-headline", /^8 resources$/);
  await sees("#charts", /Eggs\.Count[\s\S]*Nurses\.Count[\s\S]*1,000,001/);
  assert.ok(await page.locator("#view").isHidden());
  await page.getByLabel("Filter resources").fill("hon");
  await sees("#resources-headline", /^1 of 8 resources$/);
  await act("#resources", "Honey", "Plot over time");
  await sees("figure:last-child .readout", /^\s*(\d+)\s+at tick \1$/);

  await press("Pause");
  await sees("#state", /Paused/);
  const tick = await page.innerText("#tick");
  await sees("#resources", new RegExp(`^Stores\\s+Honey\\s+${tick}$`));
  await sees("figure:last-child .range", new RegExp(`^${tick}\\s+\\d+$`));
});

test("a link that names an unknown layer warns, and draws the rest", async (t) => {
  const { sees } = await open(t, { hash: "v=1&on=Circel" });
  await sees("#warnings", /no layer "Circel".*"Circle"/);
  await sees("#drawn", /Unit 31 of 31 drawn/);
});

test("Fit drawn keeps in view what was ranked from the orbit's eye", async (t) => {
  const hash = "v=1&mode=orbit&look=0,0,0,30,0,0.3,0&rank=nearest&from=eye&budget=2&thickness=3&density=0";
  const { page, sees, pixels, press } = await open(t, { paints: true, hash });
  await sees("#drawn", /Unit 2 of 31 drawn/);
  await press("Fit drawn");
  await page.waitForURL((url) => !url.hash.includes("from=eye"));
  await sleep(300); // a frame for the new camera could take them away again
  await eventually(async () => assert.ok((await pixels("scene", [255, 22, 22], [0.1, 0.2, 0.9, 0.8])) > 100));
});

test("labels stand on plates, and stacked rows name their fields", async (t) => {
  const { page, pixels } = await open(t, {
    hash: "watch=Unit:health.Current&watch=Unit:health.Max",
    before: () => {
      const fillText = CanvasRenderingContext2D.prototype.fillText;
      CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
        // Where a line could show through, between the UID and the value.
        const opacity = this.getImageData(x, y - 4, 1, 1).data[3];
        document.body.dataset.labels = `${document.body.dataset.labels?.slice(-2000)}|${text} ${opacity}`;
        fillText.call(this, text, x, y);
      };
    },
  });
  await eventually(async () => assert.ok((await pixels("marks", YELLOW)) > 10));
  assert.match((await page.getAttribute("body", "data-labels")) ?? "", /\|#(\d+) Max=100 255\|#\1 Current=\d+ 255/);
});

test("a slow browser has at most one update in flight while it zooms", async (t) => {
  const { page } = await open(t, {
    before: () => {
      const send = WebSocket.prototype.send;
      const counts = { flying: 0, most: 0, received: 0 };
      const heard = new WeakSet();
      WebSocket.prototype.send = function (data) {
        if (!heard.has(this)) {
          heard.add(this);
          this.addEventListener("message", () => {
            counts.received++;
            counts.flying--;
            for (const until = performance.now() + 40; performance.now() < until; );
            document.body.dataset.counts = JSON.stringify(counts);
          });
        }
        if (!String(data).startsWith("amend")) counts.most = Math.max(counts.most, ++counts.flying);
        send.call(this, data);
      };
    },
  });
  await page.hover("#surface");
  for (let i = 0; i < 12; i++) await page.mouse.wheel(0, i % 2 ? 60 : -100);
  const { flying, most, received } = JSON.parse((await page.getAttribute("body", "data-counts")) ?? "");
  assert.deepEqual({ flying, most }, { flying: 0, most: 1 });
  assert.ok(received > 3);
});

test("the page's outlines are Go's", async (t) => {
  const look = "1,1,0,12,0.5,0.7,0";
  const hash = `v=1&mode=orbit&look=${look}&budget=1&density=0&grid=0&thickness=2&off=Sphere`;
  const { host, page } = await open(t, { paints: true, hash });
  const outlines = JSON.parse(await host.order("outlines"));
  for (const layer of ["Sphere", "Circle", "Line", "Arrow", "Capsule", "Sector"]) {
    await page.getByLabel(layer, { exact: true }).check();
    await eventually(async () => {
      const { lit, missing, extra } = await page.evaluate(compareOutline, { look, segments: outlines[layer] });
      assert.ok(lit > 100, layer);
      assert.deepEqual({ layer, missing, extra }, { layer, missing: 0, extra: 0 });
    });
    await page.getByLabel(layer, { exact: true }).uncheck();
  }
});

/**
 * Runs in the page. It counts the pixels on Go's segments that WebGL left dark, and those it lit away from them.
 * @param {{look: string, segments: Record<"From" | "To", {X: number, Y: number, Z: number}>[]}} job
 */
async function compareOutline({ look, segments }) {
  /** @type {typeof import("../web/assets/view/camera.js")} */
  const { Camera } = await import(new URL("assets/view/camera.js", location.href).href);
  const scene = /** @type {HTMLCanvasElement} */ (document.getElementById("scene"));
  const { width, height } = scene;
  const camera = Object.assign(new Camera(), { orbit: true, width, height });
  camera.load(look);
  const project = camera.projector();

  /** @param {(context: OffscreenCanvasRenderingContext2D) => void} draw */
  const pixelsOf = (draw) => {
    const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    if (!context) throw new Error("no 2D canvas");
    draw(context);
    return context.getImageData(0, 0, width, height).data;
  };
  const path = new Path2D();
  for (const { From, To } of segments) {
    const [from, to] = [From, To].map(({ X, Y, Z }) => project([X, Y, Z]) ?? { x: 0, y: 0 });
    path.moveTo(from.x, from.y);
    path.lineTo(to.x, to.y);
  }
  const drawn = pixelsOf((context) => context.drawImage(scene, 0, 0));
  const [core, margin] = [0.8, 6].map((lineWidth) =>
    pixelsOf((context) => Object.assign(context, { lineWidth, lineCap: "round" }).stroke(path)),
  );
  const counts = { lit: 0, missing: 0, extra: 0 };
  for (let at = 0; at < drawn.length; at += 4) {
    const lit = Math.max(drawn[at], drawn[at + 1], drawn[at + 2]) > 50;
    counts.lit += Number(lit);
    counts.missing += Number(!lit && core[at + 3] > 128);
    counts.extra += Number(lit && margin[at + 3] === 0);
  }
  return counts;
}

test("at 800 px every control is within reach", async (t) => {
  const hash = "select=1.0&plots=1&series=weather.Wind&find=health.Current>3&tab=find";
  const { page, sees } = await open(t, { args: ["-recorder"], state: /Paused/, width: 800, hash });
  await sees("#find-count", /matches/);
  await sees("#system-steps", /end of tick/);
  const controls = "header :is(button, input, select), #tick, #view-tools button, [role=tab], #timeline > *, #drawn li";
  const cut = await page.$$eval(`${controls}, #inspector > .line > *, #cost`, (all) =>
    all.flatMap((element) => {
      const { left, right, top, height } = element.getBoundingClientRect();
      const shows = (/** @type {number} */ x) => element.contains(document.elementFromPoint(x, top + height / 2));
      return element.checkVisibility() && !(shows(left + 2) && shows(right - 2)) ? [element.outerHTML] : [];
    }),
  );
  assert.deepEqual(cut, []);
  await sees("#tick", /^40$/);
});
