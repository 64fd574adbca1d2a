// Keeps the page's state in step with the server: it asks for what the address wants, and takes in what arrives.

import { keyOf } from "./moment.js";
import { Socket } from "./socket.js";

/** @import { Moment } from "./moment.js" */
/** @import { Page } from "./page.js" */
/** @import { Update } from "./types.js" */

/**
 * @param {Page} page
 * @param {() => URLSearchParams} view returns the view to ask for
 */
export function connect(page, view) {
  const { settings, api } = page;
  const socket = new Socket({
    query() {
      const params = view();
      // The server defaults to its first world, which can change. Name the world on show, so that only the
      // user can switch to another.
      params.set("world", api.world);
      return params.toString();
    },
    onUpdate: (update) => receive(page, update),
    onSilence(silent) {
      page.silent = silent;
      page.changed();
    },
    onDown(reason) {
      page.state = "down";
      page.cause = reason;
      page.changed();
    },
  });

  let picked = settings.get("world");
  api.world = picked;
  settings.watch(["world"], () => {
    if (settings.get("world") === picked) return;
    picked = settings.get("world");
    if (picked === api.world) return;
    api.world = picked;
    forgetWorld(page);
    page.state = "connecting";
    // With a new socket, a late update from the old world cannot be mistaken for the new one's.
    socket.open();
  });

  page.watch(
    () => socket.hurry(),
    () => [String(settings.forServer()), settings.get("from"), settings.get("in_view")],
  );
  page.on("hurry", () => socket.hurry());
  socket.open();
}

/**
 * Drops what was read from the world, so that none of it appears under another's name. The user's work stays.
 * @param {Page} page
 */
function forgetWorld(page) {
  page.world = undefined;
  page.instance = "";
  page.moment = undefined;
  page.stats = undefined;
  page.selection = undefined;
  page.tripwires = undefined;
  page.playing = false;
}

/**
 * @param {Page} page
 * @param {Update} update
 */
function receive(page, update) {
  const instance = update.instance ?? "";
  if (instance !== page.instance) forgetWorld(page);
  page.instance = instance;
  page.state = update.state;
  page.isFile = update.file ?? false;
  if (update.worlds.join("\n") !== page.worlds.join("\n")) page.worlds = update.worlds;
  if (instance) page.api.world ||= update.worlds[0];
  if (update.world) {
    page.world = update.world;
    page.settings.setDefaults(update.world);
  }
  if (update.state === "no_tick") {
    page.moment = undefined;
    page.cause = update.warnings?.[0] ?? "";
  }
  if (update.tick !== undefined) receiveMoment(page, update, update.tick);
  page.emit("update", update);
  page.changed();
}

/**
 * @param {Page} page
 * @param {Update} update
 * @param {string} tick
 */
function receiveMoment(page, update, tick) {
  const past = update.state === "past";
  page.ended = update.ended ?? false;
  if (!past) page.paused = update.paused ?? false;
  /** @type {Moment} */
  const latest = {
    source: page.source,
    past,
    running: !past && !page.paused && !page.ended,
    run: past ? String(update.run) : "",
    tick,
    step: update.step ?? 0,
    steps: update.steps ?? [],
  };
  const isSame = keyOf(latest) === keyOf(page.moment) && tick === page.moment?.tick;
  const moment = isSame && page.moment ? page.moment : latest;
  page.moment = moment;

  if (update.stats) {
    page.stats = { rows: update.stats.rows, moment };
    if (!past) page.tripwires = update.stats.tripwires;
  }

  const { selection } = update;
  if (!selection) {
    page.selection = undefined;
    return;
  }
  // Values come less often than frames. Those of a live entity that has gone stay, but in the past they might be
  // from a later tick.
  const earlier = page.selection?.id === selection.id && !(past && selection.gone) ? page.selection : undefined;
  page.selection = {
    ...selection,
    category: selection.category ?? earlier?.category,
    components: selection.components ?? earlier?.components,
    valuesMoment: selection.components ? moment : earlier?.valuesMoment,
  };
}
