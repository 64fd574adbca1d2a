// The controls that pause the world, and step it by one tick or many.

import { byId, setText } from "../dom.js";
import { count, parseWhole } from "../format.js";

/** @import { Page } from "../page.js" */

/** @param {Page} page */
export function mountTransport(page) {
  const { api } = page;
  const pause = byId("pause");
  const box = byId("step-box", HTMLInputElement);
  let paused = false;
  /** @type {AbortController | undefined} the step request in progress; aborting it stops the steps */
  let request;

  const show = () => {
    const toggleLabel = paused ? "Resume" : "Pause";
    setText(byId("pause-text"), request ? "Stop" : toggleLabel);
    pause.classList.toggle("paused", paused && !request);
  };

  /** @param {"ticks" | "until"} key */
  const run = async (key) => {
    const number = parseWhole(box.value);
    if (number === undefined) throw new Error("Type a number of ticks, or the tick to run to.");
    request?.abort();
    const controller = new AbortController();
    request = controller;
    show();
    try {
      const answer = await api.call("step", { [key]: String(number) }, { method: "POST", signal: controller.signal });
      if (answer.stopped === "tripped") page.toast(`A tripwire stopped the run at tick ${count(answer.tick)}.`);
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    } finally {
      if (request === controller) request = undefined;
      show();
    }
  };

  pause.onclick = () => {
    if (request) request.abort();
    else page.attempt(() => api.call(paused ? "resume" : "pause", {}, { method: "POST" }));
  };
  byId("step").onclick = () => page.attempt(() => api.call("step", {}, { method: "POST" }));
  byId("run-to").onclick = () => page.attempt(() => run("until"));
  byId("step-form").onsubmit = (event) => {
    event.preventDefault();
    page.attempt(() => run("ticks"));
  };
  page.on("leave", () => {
    request?.abort();
    byId("transport").hidden = true;
  });
  page.on("update", (update) => {
    byId("transport").hidden = !page.world?.controls || Boolean(update.ended);
    if (update.tick === undefined) return;
    paused = update.paused ?? false;
    show();
  });
}
