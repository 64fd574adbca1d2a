// A short message over the view.

import { byId, setText } from "./dom.js";

const SHOWN_MS = 8000;

let timer = 0;

/** @param {string} text replaces any message that is still shown */
export function toast(text) {
  clearTimeout(timer);
  setText(byId("toast"), text);
  timer = window.setTimeout(() => setText(byId("toast"), ""), SHOWN_MS);
}
