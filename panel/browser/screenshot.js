// Takes the README's picture, docs/panel.png, of a past tick of the battle.

import { join } from "node:path";
import { build, launchChromium, ROOT, start } from "./harness.js";

const BATTLE = "-entities 100000 -history 1G -each-system -serve 127.0.0.1:0";
const VIEW =
  "v=2&mode=orbit&look=0,0,0,3000,0.45,0.75,0&on=AgentMove&on=ProjTrajectory&watch=Agent:Health.Current&labels=12" +
  "&plots=1&series=count(AgentState.Attacking)&series=%239+Moving.Current&tab=changes&changes_in=Locating.Location";
const [RECORDED, SHOWN] = [240, 170];

const loadgen = await start(build("./cmd/loadgen"), ...BATTLE.split(" "));
try {
  await fetch(`${loadgen.url}/api/step?until=${RECORDED}`, { method: "POST" });
  const browser = await launchChromium();
  const page = await browser.newPage({
    viewport: { width: 1440, height: 860 },
    deviceScaleFactor: 1.25,
    colorScheme: "dark",
  });
  await page.goto(`${loadgen.url}#${VIEW}&tick=${SHOWN}`);
  await page.locator("#drawn li").first().waitFor();
  await page.fill("#search", "9");
  await page.keyboard.press("Enter");
  await page.locator("#components details").first().waitFor();
  await page.fill("#search", "");
  await page.locator("#search").blur();
  await page.locator("#components details", { hasText: "Gathering" }).evaluate((element) => element.scrollIntoView());
  for (const part of ["#change-rows tr", "figure:last-child path"])
    await page.waitForSelector(part, { state: "attached" });
  await page.waitForTimeout(3000); // for the flight, and the map that follows it
  await page.screenshot({ path: join(ROOT, "docs", "panel.png") });
  await browser.close();
} finally {
  loadgen.stop();
}
