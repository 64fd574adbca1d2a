// The timeline's controls, which choose the moment that the page shows.

import { apiURL } from "../api.js";
import { byId, setOptions, setText } from "../dom.js";
import { count, parseWhole } from "../format.js";
import { endOf, panicIn } from "../recording.js";
import { toast } from "../toast.js";

/** @import { Page } from "../page.js" */
/** @import { Travel } from "../travel.js" */
/** @import { Run } from "../types.js" */

/**
 * @param {Page} page
 * @param {Travel} travel
 */
export function mountTimeline(page, travel) {
  const { settings } = page;
  const box = byId("tick-box", HTMLInputElement);
  const runs = byId("run", HTMLSelectElement);
  const systems = byId("system", HTMLSelectElement);

  mountSlider(page, travel);
  byId("tick-form").onsubmit = (event) => {
    event.preventDefault();
    const tick = parseWhole(box.value);
    if (tick === undefined) toast("Type a tick's number, such as 300.");
    else travel.enter(tick);
    box.blur();
  };
  box.onfocus = () => box.select();
  box.onblur = () => page.changed();
  runs.onchange = () => {
    const run = page.recording?.runs.find(({ run }) => String(run) === runs.value);
    if (run) page.nav.go({ run: run.run, tick: endOf(run) });
  };
  systems.onchange = () => page.nav.go({ tick: String(travel.tick), step: Number(systems.value) });
  byId("tick-back").onclick = () => travel.step(-1n);
  byId("tick-on").onclick = () => travel.step(1n);
  byId("system-back").onclick = () => travel.stepSystem(-1);
  byId("system-on").onclick = () => travel.stepSystem(1);
  byId("play").onclick = () => travel.togglePlay();
  byId("go-live").onclick = () => travel.leave();
  byId("no-tick-leave").onclick = () => travel.leave();
  byId("no-tick-nearest").onclick = () => travel.approach(travel.tick, true);

  page.watch(() => {
    const { run, tick, isLive } = travel;
    const { recording, isFile, playing } = page;
    byId("timeline").hidden = !run;
    byId("no-recorder").hidden = !page.index.answer || recording !== undefined;
    byId("no-tick-nearest").hidden = !run;
    byId("no-tick-leave").hidden = !settings.get("tick") && !settings.get("run");
    setText(byId("no-tick-leave"), isFile ? "Back to the recording" : "Back to live");
    if (!run || !recording) return;

    if (document.activeElement !== box) box.value = count(String(tick));
    byId("tick-back", HTMLButtonElement).disabled = tick <= BigInt(run.start ?? run.first);
    byId("tick-on", HTMLButtonElement).disabled = isLive || (isFile && tick >= BigInt(endOf(run)));
    byId("go-live").hidden = isFile;
    byId("go-live").ariaPressed = String(isLive);
    byId("damage").hidden = !recording.damage;
    byId("damage").title = recording.damage ?? "";
    byId("play").ariaLabel = playing ? "Stop playing" : "Play";
    byId("play").classList.toggle("paused", !playing);
    byId("system-steps").hidden = !recording.each_system;
    showSystems(page, systems, run);
  });
  page.watch(
    () => {
      const all = page.recording?.runs ?? [];
      /** @type {[string, string][]} */
      const options = all.map(({ run }) => [String(run), `run ${run}`]);
      setOptions(runs, options, String(travel.run?.run ?? ""));
      runs.hidden = all.length < 2;
      byId("save").hidden = page.isFile;
      byId("save", HTMLAnchorElement).href = apiURL("recording.mdrec", { world: page.api.world }).href;
    },
    () => [travel.run],
  );
}

/**
 * @param {Page} page
 * @param {Travel} travel
 */
function mountSlider(page, travel) {
  const slider = byId("tick-slider", HTMLInputElement);
  /** @type {Run | undefined} the run as it was when a drag began, so that the slider's range stays fixed */
  let dragged;

  slider.onpointerdown = () => {
    dragged = travel.run;
  };
  for (const ending of ["pointerup", "pointercancel"]) {
    addEventListener(ending, () => {
      dragged = undefined;
    });
  }
  slider.oninput = () => {
    const run = dragged ?? travel.run;
    if (!run) return;
    const tick = BigInt(run.first) + BigInt(slider.valueAsNumber);
    // An arrow key rounds in its own direction, so that it gets past missing ticks. A pointer always
    // rounds down, so that the tick does not jump back and forth.
    travel.approach(tick, tick > travel.tick && !dragged);
  };
  page.watch(() => {
    const run = dragged ?? travel.run;
    if (!run) return;
    const first = BigInt(run.first);
    const last = BigInt(endOf(run));
    slider.max = String(last - first);
    if (!dragged) slider.value = String((travel.isLive ? last : travel.tick) - first);
    slider.ariaValueText = `tick ${travel.tick}`;
    setText(byId("tick-first"), count(run.first));
    setText(byId("tick-last"), count(endOf(run)));
  });
}

/**
 * Lists the systems of the tick on show. Its end stands for the last, unless that was asked for.
 * @param {Page} page
 * @param {HTMLSelectElement} picker
 * @param {Run} run
 */
function showSystems({ moment }, picker, run) {
  const { steps = [], step = 0, tick = "" } = moment ?? {};
  const listed = step === steps.length ? steps : steps.slice(0, -1);
  /** @type {[string, string][]} */
  const options = listed.map((name, i) => [String(i + 1), `after ${name || "a system"}`]);
  let end = "end of tick";
  if (tick === run.start) end = "starting state";
  if (tick === run.unfinished) end = panicIn(run, tick) ? "at the panic" : "last moment";
  setOptions(picker, [...options, ["0", end]], String(step));
}
