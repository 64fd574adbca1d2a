// Binds each control that has a data-key to that setting.

import { byId } from "../dom.js";

/** @import { Page } from "../page.js" */

/** @param {Page} page */
export function mountControls({ settings }) {
  for (const control of document.querySelectorAll("[data-key]")) {
    const key = control.getAttribute("data-key") ?? "";
    if (control instanceof HTMLButtonElement) {
      control.onclick = () => {
        if (control.value) settings.set(key, control.value);
        else settings.toggle(key);
      };
      settings.watch([key], () => {
        control.ariaPressed = String(settings.get(key) === (control.value || "1"));
      });
    } else if (control instanceof HTMLInputElement && control.type === "checkbox") {
      control.onchange = () => settings.set(key, control.checked);
      settings.watch([key], () => {
        control.checked = settings.flag(key);
      });
    } else if (control instanceof HTMLInputElement || control instanceof HTMLSelectElement) {
      const store = () => {
        if (control.reportValidity()) settings.set(key, control.value.trim());
      };
      control.onchange = store;
      if (control.type === "search") control.oninput = store; // a filter works as it is typed
      let shown = "";
      settings.watch([key], () => {
        // Only a real change may replace what the user is typing.
        if (settings.get(key) === shown) return;
        shown = settings.get(key);
        if (control.value.trim() !== shown) control.value = shown;
      });
    }
  }
  settings.watch(["rank"], () => {
    byId("rank-field").hidden = !["highest", "lowest"].includes(settings.get("rank"));
  });
  settings.watch(["color"], () => {
    byId("color-field").hidden = settings.get("color") !== "field";
  });
}
