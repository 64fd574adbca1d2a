// The resources, and a filter for their names and fields.

import { byId, setText } from "../dom.js";
import { count, plural } from "../format.js";
import { addHeatMap } from "../plots/heat.js";
import { addSeries } from "../plots/plots.js";
import { Question } from "../question.js";
import { showWriters } from "./systems.js";
import { matching, valueRows } from "./values.js";

/** @import { Page } from "../page.js" */
/** @import { Value } from "../types.js" */

/** @param {Page} page */
export function mountResources(page) {
  const { settings } = page;
  const marked = () => settings.get("changes_of") && settings.get("changes_in");
  const rows = valueRows(byId("resources"), {
    page,
    marked,
    actions: [
      {
        label: "Who changed this?",
        includesRoot: true,
        run: (path, root) => page.nav.showChanges(root, path === root ? "" : path),
      },
      { label: "Plot over time", run: (path) => addSeries(page, path) },
      {
        label: "Show as a heat map",
        includesRoot: true,
        offered: ({ fields }) => /^\[\d+\]$/.test(fields?.[0]?.name ?? ""),
        run: (path) => addHeatMap(page, path),
      },
      {
        label: "Which systems write it?",
        includesRoot: true,
        offered: () => Boolean(page.recording?.each_system),
        run: (path) => showWriters(page, path),
      },
    ],
  });
  /** @type {Question<{resources: Value[]}>} */
  const question = new Question(page, { tab: "resources", reads: "moment", load: "resources", params: () => "" });

  page.watch(
    () => {
      const all = question.answer?.resources ?? [];
      const shown = matching(all, settings.get("resources"));
      rows.show(shown);
      const total = question.answer ? plural(all.length, "resource") : "";
      setText(byId("resources-headline"), shown.length < all.length ? `${count(shown.length)} of ${total}` : total);
    },
    () => [question.answer, settings.get("resources"), marked()],
  );
}
