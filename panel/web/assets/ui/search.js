// The search box, which takes an expression, or the name of an entity to inspect.

import { APIError } from "../api.js";
import { byId } from "../dom.js";
import { idOf } from "../names.js";

/** @import { Page } from "../page.js" */

/** @param {Page} page */
export function mountSearchBox(page) {
  const { settings } = page;
  const box = byId("search", HTMLInputElement);
  byId("search-form").onsubmit = (event) => {
    event.preventDefault();
    const text = box.value.trim();
    const uid = /^#?(-?(?:\d+|\d{1,3}(?:,\d{3})+))$/.exec(text)?.[1].replaceAll(",", "");
    const handle = /^(?:entity )?(\d+\.\d+)$/.exec(text)?.[1];
    if (uid) page.attempt(() => selectUID(page, uid));
    else if (handle) page.nav.showHistory(handle);
    else page.nav.search(text);
  };
  box.addEventListener("input", () => {
    if (box.value === "") page.nav.search("");
  });
  page.watch(
    () => {
      box.value = settings.get("find");
    },
    () => [settings.get("find")],
  );
}

/**
 * Selects the entity with a UID. If there is none at the moment on show, it looks in the recording and opens
 * that entity's history.
 * @param {Page} page
 * @param {string} uid
 */
async function selectUID(page, uid) {
  try {
    const { entity } = await page.api.call(`uid/${uid}`, page.at);
    page.nav.select(entity, true);
  } catch (error) {
    const notFound = error instanceof APIError && error.status === 404;
    if (!notFound || !page.recording) throw error;
    const { history } = await page.api.call("history", { of: uid, run: page.run });
    page.nav.showHistory(idOf(history.entity));
  }
}
