// Takes the README's picture, docs/panel.png, of the million-entity battle.

import { join } from "node:path";
import { build, launchChromium, ROOT, start } from "./harness.js";

const VIEW =
  "v=1&mode=orbit&look=0,0,0,4000,0.45,0.55,0&on=AgentMove&on=ProjTrajectory&watch=Agent:Health.Current&labels=12";
/** Long enough for the battle to reach its usual mix, and for the sparklines to fill. */
const SETTLE_MS = 15_000;

const loadgen = await start(build("./cmd/loadgen"), "-serve", "127.0.0.1:0");
try {
  const browser = await launchChromium();
  const page = await browser.newPage({
    viewport: { width: 1440, height: 800 },
    deviceScaleFactor: 1.25,
    colorScheme: "dark",
  });
  await page.goto(`${loadgen.url}#${VIEW}`);
  await page.locator("#drawn li").first().waitFor();
  await page.fill("#search", "9");
  await page.keyboard.press("Enter");
  await page.locator("#components details").first().waitFor();
  await page.fill("#search", "");
  await page.locator("#search").blur();
  await page.locator("#components details", { hasText: "Gathering" }).evaluate((element) => element.scrollIntoView());
  await page.waitForTimeout(SETTLE_MS);
  await page.screenshot({ path: join(ROOT, "docs", "panel.png") });
  await browser.close();
} finally {
  loadgen.stop();
}
