// Wires the page together.

import { Page } from "./page.js";
import { Socket } from "./socket.js";
import { mountArchetypes } from "./ui/archetypes.js";
import { mountChanges } from "./ui/changes.js";
import { mountCompare } from "./ui/compare.js";
import { mountCompletion } from "./ui/complete.js";
import { mountControls } from "./ui/controls.js";
import { mountFind } from "./ui/find.js";
import { mountFirst } from "./ui/first.js";
import { mountHeader } from "./ui/header.js";
import { mountInspector } from "./ui/inspector.js";
import { mountKeys } from "./ui/keys.js";
import { mountLayers } from "./ui/layers.js";
import { mountLayout } from "./ui/layout.js";
import { mountOverlays } from "./ui/overlays.js";
import { mountPlots } from "./ui/plots.js";
import { mountResources } from "./ui/resources.js";
import { mountStats } from "./ui/stats.js";
import { Status } from "./ui/status.js";
import { mountSummary } from "./ui/summary.js";
import { mountSystems } from "./ui/systems.js";
import { Timeline } from "./ui/timeline.js";
import { mountTransport } from "./ui/transport.js";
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
  mountFirst,
  mountArchetypes,
  mountResources,
  mountChanges,
  mountSystems,
  mountPlots,
  mountTransport,
  mountInspector,
  mountCompare,
  mountCompletion,
]) {
  mount(page);
}
mountKeys(page, viewport, new Timeline(page));

function query() {
  const params = viewport.request();
  // The server defaults to its first world, which can change. Name the displayed world, so that only the
  // user can switch to another.
  params.set("world", settings.get("world") || page.api.world);
  return params.toString();
}

/** Forgets the displayed world, so that none of its data appears under another world's name. */
function leave() {
  page.world = undefined;
  page.emit("leave");
}

const socket = new Socket({
  query,
  onUpdate(update) {
    const hadWorld = page.hasWorld;
    page.live = update.state === "live" || update.state === "past";
    page.hasWorld = update.state !== "no_world";
    page.tick = update.tick ?? page.tick;
    const past = { tick: page.tick, run: String(update.run), step: String(update.step ?? 0) };
    page.api.past = update.state === "past" ? past : undefined;
    if (page.api.past) {
      page.moment = JSON.stringify(past);
    } else if (page.live) {
      const stopped = update.paused || update.ended;
      page.moment = stopped ? page.tick : "";
    }

    if (page.world && (update.state === "no_world" || update.state === "no_tick")) leave();
    if (update.world) {
      page.world = update.world;
      page.api.world = update.world.name;
      settings.setDefaults(update.world.defaults, update.world.opening);
      page.emit("world", update.world);
    }
    page.emit("update", update);
    if (page.hasWorld !== hadWorld) page.emit("hasWorldChanged");
  },
  onDown(reason) {
    page.live = false;
    page.hasWorld = false;
    status.disconnected(reason);
    page.emit("disconnected");
  },
});

// Switching worlds opens a new socket, so that a late update from the old world is not mistaken for the new one's.
settings.watch(["world"], () => {
  const picked = settings.get("world");
  if (!picked || !page.api.world || picked === page.api.world) return;
  page.live = false;
  page.hasWorld = false;
  page.tick = "";
  page.moment = "";
  page.recording = undefined;
  page.api.world = picked;
  page.api.past = undefined;
  leave();
  status.switching();
  socket.open();
});

// Ask for an update at once when a setting changes what the server should send.
let lastSignature = "";
settings.watch([], () => {
  const indirect = ["world", "from", "in_view"].map((key) => settings.get(key));
  const signature = `${settings.forServer()} ${indirect}`;
  if (signature !== lastSignature) socket.hurry();
  lastSignature = signature;
});
page.on("hurry", () => socket.hurry());
if (settings.fromLaterRelease) {
  page.toast("This link was made by a later release. Some of its settings may be ignored.");
}
socket.open();
