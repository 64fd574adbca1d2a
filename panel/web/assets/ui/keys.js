// Keyboard shortcuts, and the sheet that lists them.

import { byId, el } from "../dom.js";

/** @import { Page } from "../page.js" */
/** @import { Viewport } from "../view/viewport.js" */
/** @import { Travel } from "../travel.js" */

/** @type {Record<string, string>} */
const KEY_LABELS = { " ": "Space", Escape: "Esc" };

/**
 * @param {Page} page
 * @param {Viewport} viewport
 * @param {Travel} travel
 */
export function mountKeys(page, viewport, travel) {
  const { settings } = page;
  const help = byId("help", HTMLDialogElement);
  // Space activates a control that was focused with the keyboard. If a click focused the control, Space
  // stays a shortcut.
  let clicked = false;
  /** @param {string} id */
  const clickTransport = (id) => {
    if (!byId("transport").hidden) byId(id).click();
  };
  /** @param {string} selector */
  const focus = (selector) => {
    const element = document.querySelector(selector);
    clicked = false;
    if (element instanceof HTMLElement) element.focus();
  };
  const togglePlayOrPause = () => {
    if (!travel.isLive) travel.togglePlay();
    else clickTransport("pause");
  };
  const goLive = () => {
    if (!page.isFile) travel.leave();
  };
  const toggleFollow = () => {
    if (settings.get("select")) settings.toggle("follow");
  };

  /** @type {[string, Record<string, () => unknown>][]} */
  const shortcuts = [
    ["Search, or go to a UID", { "/": () => byId("search", HTMLInputElement).select() }],
    ["Pause or resume, or play the past; step one tick", { " ": togglePlayOrPause, ".": () => clickTransport("step") }],
    [
      "The previous recorded tick; the next; back to live",
      { "<": () => travel.step(-1n), ">": () => travel.step(1n), r: goLive },
    ],
    ["The previous system; the next", { j: () => travel.stepSystem(-1), k: () => travel.stepSystem(1) }],
    ["Back; forward, as in the browser", { b: () => byId("entity-back").click(), v: () => byId("entity-on").click() }],
    ["Plots over time", { o: () => settings.toggle("plots") }],
    ["Zoom the plots in; out", { i: () => byId("zoom-in").click(), u: () => byId("zoom-out").click() }],
    [
      "Go to the tabs; to the fields of the selection",
      { c: () => focus("#tabs [aria-selected=true]"), x: () => focus("#components .actions") },
    ],
    ["Fit the whole population; what is drawn", { f: () => viewport.fit(), z: () => viewport.fitDrawn() }],
    ["Top-down; orbit", { 1: () => settings.set("mode", "top"), 2: () => settings.set("mode", "orbit") }],
    [
      "Pan (or the arrows, in the view)",
      {
        w: () => viewport.pan(0, 48),
        a: () => viewport.pan(48, 0),
        s: () => viewport.pan(0, -48),
        d: () => viewport.pan(-48, 0),
      },
    ],
    ["Turn (or Shift and the arrows)", { q: () => viewport.turn(-24, 0), e: () => viewport.turn(24, 0) }],
    ["Zoom in; out", { "+": () => viewport.zoom(1 / 1.4), "-": () => viewport.zoom(1.4) }],
    ["Select the next drawn entity; the previous", { n: () => viewport.cycle(1), p: () => viewport.cycle(-1) }],
    ["Follow the selection", { l: toggleFollow }],
    ["Clear the selection", { Escape: () => page.nav.setSelection("") }],
    ["Density map; grid", { m: () => settings.toggle("density"), g: () => settings.toggle("grid") }],
    ["Left panel; right panel", { "[": () => settings.toggle("left"), "]": () => settings.toggle("right") }],
    ["Light or dark", { t: () => byId("theme").click() }],
    ["This sheet", { "?": () => help.showModal() }],
  ];
  const actions = Object.assign({}, ...shortcuts.map(([, keys]) => keys));
  actions["="] = actions["+"];

  for (const [text, keys] of shortcuts) {
    const keyCaps = Object.keys(keys).map((key) => el("kbd", {}, KEY_LABELS[key] ?? key));
    byId("shortcuts").append(el("dt", {}, ...keyCaps), el("dd", {}, text));
  }
  byId("show-help").onclick = () => help.showModal();
  byId("fit-drawn").onclick = () => viewport.fitDrawn();
  byId("fit").onclick = () => viewport.fit();

  addEventListener("pointerdown", () => {
    clicked = true;
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") clicked = false;
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || help.open) return;
    const isText = target.matches("input:not([type=checkbox], [type=range])");
    if (event.key === " " && clicked && !isText) {
      target.blur();
    } else if (isText || target.matches("select")) {
      if (event.key !== "Escape") return;
      event.preventDefault(); // by default, Escape empties a search box
      byId("surface").focus();
      return;
    } else if (event.key === " " && target.matches("button, input, summary")) {
      return;
    }
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = actions[key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
