// The resources, and a filter for their names and fields.

import { messageOf } from "../api.js";
import { byId, setText } from "../dom.js";
import { Feed } from "../feed.js";
import { count, plural } from "../format.js";
import { showChanges } from "./changes.js";
import { addSeries } from "./plots.js";
import { matching, valueRows } from "./values.js";

/** @import { Page } from "../page.js" */
/** @import { Value } from "../types.js" */

/** @param {Page} page */
export function mountResources(page) {
  const filter = byId("resource-filter", HTMLInputElement);
  const headline = byId("resources-headline");
  const rows = valueRows(byId("resources"), {
    page,
    actions: [
      { label: "over time", title: "Plot it over time", run: (path) => addSeries(page, path) },
      {
        label: "who changed this?",
        title: "List its changes",
        includesRoot: true,
        run: (path, root) => showChanges(page, root, path === root ? "" : path),
      },
    ],
  });
  /** @type {Value[]} */
  let all = [];

  const list = () => {
    const shown = matching(all, filter.value);
    rows.show(shown);
    const total = plural(all.length, "resource");
    setText(headline, shown.length < all.length ? `${count(shown.length)} of ${total}` : total);
  };
  /** @param {string} text */
  const clear = (text) => {
    all = [];
    rows.show([]);
    setText(headline, text);
  };
  filter.oninput = list;
  new Feed(page, {
    tab: "resources",
    route: "resources",
    params: () => "",
    show({ resources }) {
      all = resources;
      list();
    },
    fail: (error) => clear(messageOf(error)),
    clear: () => clear(""),
  });
}
