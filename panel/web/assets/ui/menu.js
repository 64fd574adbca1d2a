// The one menu, which opens under a button.

import { byId, el } from "../dom.js";

/**
 * @param {HTMLElement} button gets the focus back afterwards
 * @param {{label: string, run: () => void}[]} entries
 */
export function openMenu(button, entries) {
  const menu = byId("menu");
  const close = () => {
    menu.hidePopover();
    button.focus();
  };
  const items = entries.map(({ label, run }) => {
    const onclick = () => {
      close();
      run();
    };
    return el("button", { role: "menuitem", onclick }, label);
  });
  menu.replaceChildren(...items);
  menu.onkeydown = (event) => {
    event.stopPropagation(); // the page's shortcuts wait
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!direction && event.key !== "Escape" && event.key !== "Tab") return;
    event.preventDefault();
    const focused = items.findIndex((item) => item.matches(":focus"));
    if (direction) items.at((focused + direction) % items.length)?.focus();
    else close();
  };

  menu.showPopover();
  const { right, top, bottom } = button.getBoundingClientRect();
  const fitsBelow = bottom + menu.offsetHeight < innerHeight;
  menu.style.left = `${Math.max(right - menu.offsetWidth, 0)}px`;
  menu.style.top = `${fitsBelow ? bottom : top - menu.offsetHeight}px`;
  items[0]?.focus();
}
