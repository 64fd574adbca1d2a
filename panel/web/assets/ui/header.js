// The world picker and the moment on show.

import { byId, setOptions, setText } from "../dom.js";
import { count, shortener } from "../format.js";
import { describeStep } from "../names.js";
import { endOf } from "../recording.js";
import { toast } from "../toast.js";

/** @import { Page } from "../page.js" */
/** @import { Recording } from "../types.js" */

/** The settings that mean the same in every world. */
const PERSONAL = ["theme", "left", "right", "tab", "share", "grid"];

/** @param {Page} page */
export function mountHeader(page) {
  const { settings, api } = page;
  const picker = byId("world", HTMLSelectElement);
  /** The world that the user has just picked. It is set only while the page works out which settings to keep. */
  let picked = "";

  picker.onchange = async () => {
    const world = picker.value;
    picked = world;
    // A recording answers even while its host hangs. The usual failure is that there is no recorder.
    const { recording } = page.recording ? await api.call("recording", { world }).catch(() => ({})) : {};
    if (picked !== world) return;
    picked = "";
    settings.visit(() => {
      if (isSameProgram(page.recording, recording)) carryOver(page, world, recording);
      else settings.reset(PERSONAL, { world });
    });
  };
  byId("reset").onclick = () =>
    settings.visit(() => settings.reset([...PERSONAL, "world", "look", "mode", "tick", "run", "step"]));

  page.watch(
    () => {
      const name = api.world || (page.worlds[0] ?? "");
      const shorten = shortener(page.worlds);
      /** @type {[string, string][]} */
      const options = page.worlds.map((world) => [world, shorten(world)]);
      if (!page.worlds.includes(name)) options.push([name, name ? `${name} (not running)` : "no world"]);
      setOptions(picker, options, picked || name);
      picker.title = name;
      document.title = name ? `${shorten(name)} · massdebug` : "massdebug";
    },
    () => [page.worlds, api.world],
  );
  page.watch(() => {
    const { moment } = page;
    byId("clock").hidden = !moment;
    setText(byId("tick"), moment ? count(moment.tick) : "");
    setText(byId("after-system"), moment ? describeStep(page, moment) : "");
  });
}

/**
 * Reports whether two recordings share most of their types, so that the user's work means the same in both.
 * @param {Recording | undefined} a
 * @param {Recording | undefined} b
 */
function isSameProgram(a, b) {
  if (!a || !b) return false;
  const [ours, theirs] = [a, b].map(({ components, resources }) =>
    [...(components ?? []), ...(resources ?? [])].map(({ name }) => name),
  );
  const shared = ours.filter((name) => theirs.includes(name));
  return 2 * shared.length > Math.min(ours.length, theirs.length);
}

/**
 * Switches to another recording, and keeps the user's work. If that was plotted or compared beside this one, the
 * two swap roles.
 * @param {Page} page
 * @param {string} world
 * @param {Recording} recording
 */
function carryOver(page, world, recording) {
  const { settings, api } = page;
  const overlaid = settings.list("series_with").map((name) => (name === world ? api.world : name));
  settings.set("series_with", overlaid);
  if (settings.get("compare_with") === `world:${world}`) settings.set("compare_with", `world:${api.world}`);
  if (settings.get("against") === world) settings.set("against", "");

  const run = recording.runs.find((other) => String(other.run) === page.run) ?? recording.runs.at(-1);
  if (String(run?.run) !== page.run) settings.set("compare_run", "");
  const tick = settings.get("tick");
  if (run && /^-?\d+$/.test(tick)) {
    const isInside = BigInt(run.start ?? run.first) <= BigInt(tick) && BigInt(tick) <= BigInt(endOf(run));
    if (isInside) {
      settings.set("run", String(run.run));
    } else {
      const nearest = BigInt(tick) < BigInt(run.first) ? run.first : endOf(run);
      page.nav.setPlace({ run: run.run, tick: nearest });
      toast(`That recording has no tick ${count(tick)}, so this is tick ${count(nearest)}.`);
    }
  }
  settings.set("world", world);
}
