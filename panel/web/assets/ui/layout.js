// The theme, the side panels and their tabs.

import { byId } from "../dom.js";
import { clamp } from "../view/vec.js";

/** @import { Page } from "../page.js" */

/** @param {Page} page */
export function mountLayout(page) {
  const { settings } = page;
  const systemIsLight = matchMedia("(prefers-color-scheme: light)");
  const applyTheme = () => {
    const chosen = settings.get("theme");
    const light = chosen === "light" || (chosen !== "dark" && systemIsLight.matches);
    document.documentElement.dataset.theme = light ? "light" : "dark";
  };
  settings.watch(["theme"], applyTheme);
  systemIsLight.addEventListener("change", applyTheme);
  byId("theme").onclick = () => {
    const wantsLight = document.documentElement.dataset.theme !== "light";
    if (wantsLight === systemIsLight.matches) settings.set("theme", "auto");
    else settings.set("theme", wantsLight ? "light" : "dark");
  };

  for (const side of ["left", "right"]) {
    settings.watch([side], () => {
      byId(side).hidden = !settings.flag(side);
    });
  }

  settings.watch(["map", "plots"], () => {
    byId("plots").hidden = !settings.flag("plots");
    byId("view").hidden = settings.flag("plots") && !settings.flag("map");
  });

  const tabs = [...byId("tabs").querySelectorAll("button")];
  settings.watch(["tab"], () => {
    const chosen = tabs.find((tab) => tab.value === settings.get("tab")) ?? tabs.find((tab) => tab.value === "stats");
    for (const tab of tabs) {
      tab.ariaSelected = String(tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(`tab-${tab.value}`).hidden = tab !== chosen;
    }
  });
  for (const [i, tab] of tabs.entries()) {
    tab.onclick = () => settings.set("tab", tab.value);
    tab.onkeydown = ({ key }) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0;
      const next = tabs.at((i + direction) % tabs.length);
      if (!next || next === tab) return;
      next.focus();
      next.click();
    };
  }

  const right = byId("right");
  const inspector = byId("inspector");
  onDrag(byId("width-grip"), (x) => {
    right.style.width = `${clamp(innerWidth - x, 320, innerWidth * 0.7)}px`;
  });
  onDrag(byId("height-grip"), (_, y) => {
    const { bottom, height } = right.getBoundingClientRect();
    inspector.style.flexBasis = `${clamp(((bottom - y) / height) * 100, 15, 90)}%`;
  });
}

/**
 * Calls move with where a grip is dragged to, by the pointer or the arrow keys.
 * @param {HTMLElement} grip
 * @param {(x: number, y: number) => void} move
 */
function onDrag(grip, move) {
  grip.onpointerdown = (event) => {
    event.preventDefault();
    grip.setPointerCapture(event.pointerId);
  };
  grip.onpointermove = (event) => {
    if (grip.hasPointerCapture(event.pointerId)) move(event.clientX, event.clientY);
  };
  grip.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -32, ArrowUp: -32, ArrowRight: 32, ArrowDown: 32 }[key];
    const { left, top } = grip.getBoundingClientRect();
    if (step) move(left + step, top + step);
  };
}
