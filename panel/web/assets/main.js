// Wires the page together.

import { connect } from "./connection.js";
import { Page } from "./page.js";
import { mountHeatMaps } from "./plots/heat.js";
import { mountPlots } from "./plots/plots.js";
import { toast } from "./toast.js";
import { Travel } from "./travel.js";
import { mountArchetypes } from "./ui/archetypes.js";
import { mountChanges } from "./ui/changes.js";
import { mountCompare } from "./ui/compare.js";
import { mountCompletion } from "./ui/complete.js";
import { mountControls } from "./ui/controls.js";
import { mountEnding } from "./ui/ending.js";
import { mountFind } from "./ui/find.js";
import { mountFirst } from "./ui/first.js";
import { mountFooter } from "./ui/footer.js";
import { mountHeader } from "./ui/header.js";
import { mountInspector } from "./ui/inspector.js";
import { mountKeys } from "./ui/keys.js";
import { mountLandmarks } from "./ui/landmarks.js";
import { mountLayers } from "./ui/layers.js";
import { mountLayout } from "./ui/layout.js";
import { mountOverlays } from "./ui/overlays.js";
import { mountPositions } from "./ui/positions.js";
import { mountResources } from "./ui/resources.js";
import { mountSearchBox } from "./ui/search.js";
import { mountStamp } from "./ui/stamp.js";
import { mountStats } from "./ui/stats.js";
import { mountStatus } from "./ui/status.js";
import { mountSummary } from "./ui/summary.js";
import { mountSuspects } from "./ui/suspects.js";
import { mountSystems } from "./ui/systems.js";
import { mountTimeline } from "./ui/timeline.js";
import { mountTransport } from "./ui/transport.js";
import { mountTripwires } from "./ui/tripwires.js";
import { mountWorld } from "./ui/world.js";
import { Viewport } from "./view/viewport.js";

const page = new Page();
const travel = new Travel(page);

mountLayout(page);
const viewport = new Viewport(page);
for (const mount of [
  mountStatus,
  mountFooter,
  mountHeader,
  mountControls,
  mountLayers,
  mountPositions,
  mountOverlays,
  mountStats,
  mountEnding,
  mountSuspects,
  mountSearchBox,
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
  mountHeatMaps,
  mountTransport,
  mountInspector,
  mountCompare,
  mountCompletion,
  mountStamp,
]) {
  mount(page);
}
mountTimeline(page, travel);
mountLandmarks(page, travel);
mountKeys(page, viewport, travel);

document.addEventListener("visibilitychange", () => page.changed()); // a hidden page asks nothing
if (page.settings.fromLaterRelease) {
  toast("This link was made by a later release. Some of its settings may be ignored.");
}
connect(page, () => viewport.request());
