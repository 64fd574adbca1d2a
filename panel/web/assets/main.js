// Wires the page together.

import { Link } from "./link.js";
import { Page } from "./page.js";
import { mountCompare } from "./ui/compare.js";
import { mountCompletion } from "./ui/complete.js";
import { mountControls } from "./ui/controls.js";
import { mountFind } from "./ui/find.js";
import { mountFreshness } from "./ui/freshness.js";
import { mountHeader } from "./ui/header.js";
import { mountInspector } from "./ui/inspector.js";
import { mountKeys } from "./ui/keys.js";
import { mountLayers } from "./ui/layers.js";
import { mountLayout } from "./ui/layout.js";
import { mountOverlays } from "./ui/overlays.js";
import { mountStats } from "./ui/stats.js";
import { Status } from "./ui/status.js";
import { mountSummary } from "./ui/summary.js";
import { Timeline } from "./ui/timeline.js";
import { mountTripwires } from "./ui/tripwires.js";
import { mountWorld } from "./ui/world.js";
import { Viewport } from "./view/viewport.js";

const page = new Page();
const { settings } = page;

mountLayout(page);
const viewport = new Viewport(page);
const status = new Status(page);
for (const mount of [
  mountHeader,
  mountControls,
  mountLayers,
  mountOverlays,
  mountStats,
  mountFind,
  mountSummary,
  mountTripwires,
  mountWorld,
  mountFreshness,
  mountCompare,
  mountCompletion,
]) {
  mount(page);
}
mountInspector(page, viewport);
mountKeys(page, viewport, new Timeline(page));

function query() {
  const params = viewport.request();
  // Without a choice the server shows its first world, but the page never changes world unasked.
  params.set("world", settings.get("world") || page.api.world);
  return params.toString();
}

const link = new Link({
  query,
  onUpdate(update) {
    const [wasLive, hadWorld, before] = [page.live, page.hasWorld, JSON.stringify(page.api.past)];
    page.live = update.state === "live" || update.state === "past";
    page.hasWorld = update.state !== "no_world";
    page.api.past = update.state === "past" ? { tick: update.tick ?? "", run: String(update.run) } : undefined;
    const lost = update.state === "no_world" || update.state === "no_tick";
    if (page.world && (lost || (update.world && update.world.name !== page.world.name))) {
      page.world = undefined;
      page.emit("leave");
    }
    if (update.world) {
      page.world = update.world;
      page.api.world = update.world.name;
      settings.setDefaults(update.world.defaults);
      page.emit("world", update.world);
    }
    page.emit("update", update);
    if (page.hasWorld !== hadWorld) page.emit("listed");
    if (page.live && (!wasLive || JSON.stringify(page.api.past) !== before)) page.emit("wake");
  },
  onDown(reason) {
    page.live = page.hasWorld = false;
    status.disconnected(reason);
  },
});

let asked = "";
settings.watch([], () => {
  const wanted = `${settings.forServer()} ${settings.get("world")} ${settings.get("from")}`;
  if (wanted !== asked) link.hurry();
  asked = wanted;
});
page.on("hurry", () => link.hurry());
if (settings.fromLaterRelease)
  page.toast("This link was made by a later release. Some of its settings may be ignored.");
link.open();
