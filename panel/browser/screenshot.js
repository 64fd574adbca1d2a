// Takes the README's picture, docs/panel.png: the crash file of examples/couriers, at its first suspect.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { build, launchChromium, ROOT, start, temporaryFolder } from "./harness.js";

const file = join(temporaryFolder(), "run.mdrec");
spawnSync(build("./examples/couriers"), [file]);
const command = await start(build("./cmd/massdebug"), "open", file);
try {
  const browser = await launchChromium();
  const page = await browser.newPage({
    viewport: { width: 1360, height: 900 },
    deviceScaleFactor: 1.25,
    colorScheme: "dark",
    reducedMotion: "reduce",
  });
  await page.goto(`${command.url}#v=3&series=count(dangling(Job.Parcel))`);
  await page.locator(".suspect .heading").first().click();
  await page.locator("#components .marked").waitFor();
  await page.locator("#charts figure:last-child .readout b").waitFor();
  await page.click("#fit");
  await page.mouse.move(0, 0);
  await page.waitForTimeout(1000); // for the fit, and the density map that follows it
  await page.screenshot({ path: join(ROOT, "docs", "panel.png") });
  await browser.close();
} finally {
  await command.stop();
}
