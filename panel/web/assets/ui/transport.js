// The controls that pause the world, and step it by one tick or many.

import { byId, setText } from "../dom.js";
import { count, parseWhole } from "../format.js";
import { toast } from "../toast.js";

/** @import { Page } from "../page.js" */

/** How long to wait for a step to change the tick's number. A clock may give several ticks the same one. */
const STEP_PATIENCE_MS = 1500;

/** @param {Page} page */
export function mountTransport(page) {
  const { api } = page;
  const pause = byId("pause");
  const box = byId("step-box", HTMLInputElement);
  /** @type {AbortController | undefined} the step request in progress; aborting it stops the steps */
  let request;
  /** Commands go one after another, since a host that is asked twice before it has stepped may run only one tick. */
  let commands = Promise.resolve();
  /** @param {() => Promise<unknown>} command */
  const queue = (command) => {
    commands = commands.then(() => page.attempt(command));
  };

  /** @param {"ticks" | "until"} key */
  const run = async (key) => {
    const number = parseWhole(box.value);
    if (number === undefined) throw new Error("Type a number of ticks, or the tick to run to.");
    const controller = new AbortController();
    request = controller;
    page.changed();
    try {
      const answer = await api.call("step", { [key]: String(number) }, { method: "POST", signal: controller.signal });
      if (answer.stopped === "tripped") toast(`A tripwire stopped the run at tick ${count(answer.tick)}.`);
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    } finally {
      request = undefined;
      page.changed();
    }
  };
  /** @param {"ticks" | "until"} key */
  const start = (key) => {
    request?.abort();
    queue(() => run(key));
  };

  pause.onclick = () => {
    const route = page.paused ? "resume" : "pause";
    if (request) request.abort();
    else queue(() => api.call(route, {}, { method: "POST" }));
  };
  byId("step").onclick = () => queue(() => stepOnce(page));
  byId("run-to").onclick = () => start("until");
  byId("step-form").onsubmit = (event) => {
    event.preventDefault();
    start("ticks");
  };

  page.watch(
    () => request?.abort(),
    () => [page.source],
  );
  page.watch(() => {
    byId("transport").hidden = !page.world?.controls || page.ended || !page.moment || page.moment.past;
    const toggleLabel = page.paused ? "Resume" : "Pause";
    setText(byId("pause-text"), request ? "Stop" : toggleLabel);
    pause.classList.toggle("paused", page.paused && !request);
  });
}

/**
 * Asks for one tick, and waits until that has run.
 * @param {Page} page
 */
async function stepOnce({ api }) {
  const asked = await api.call("step", {}, { method: "POST" });
  const deadline = performance.now() + STEP_PATIENCE_MS;
  let { tick } = asked;
  while (tick === asked.tick && performance.now() < deadline) {
    ({ tick } = await api.call("tripwires")); // the cheapest route that the next Tick answers
  }
}
