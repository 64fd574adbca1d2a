// The selected entity.

import { byId, setText } from "../dom.js";
import { describeMoment, idOf, labelOf, refOf } from "../names.js";
import { addSeries } from "../plots/plots.js";
import { addOverlay } from "./overlays.js";
import { stampOfMoment } from "./stamp.js";
import { showWriters } from "./systems.js";
import { matching, valueRows } from "./values.js";

/** @import { Page } from "../page.js" */

/** @param {Page} page */
export function mountInspector(page) {
  const { settings } = page;
  const panel = byId("inspector");
  const selection = () => (page.selection?.id === settings.get("select") ? page.selection : undefined);
  const marked = () => (settings.get("changes_of") ? "" : settings.get("changes_in"));
  const rows = valueRows(byId("components"), { page, marked, actions: fieldActions(page) });

  byId("fly").onclick = () => page.emit("fly");
  byId("show-changes").onclick = () => page.nav.showChanges("", "");
  byId("deselect").onclick = () => page.nav.setSelection("");
  byId("entity-back").onclick = () => history.back();
  byId("entity-on").onclick = () => history.forward();
  byId("successor").onclick = () => {
    const successor = selection()?.successor;
    if (successor) page.nav.select(successor, false);
  };

  page.watch(() => {
    const id = settings.get("select");
    const { entity, gone = false, successor, valuesMoment } = selection() ?? {};
    // An ID from a link may lack the UID. Add it, so that an entity that later takes the same index and
    // generation is not mistaken for this one.
    if (entity && !entity.lacks_uid && !id.includes(":")) settings.set("select", idOf(entity));

    const [handle, uid] = id.split(":");
    panel.hidden = !id;
    panel.classList.toggle("gone", gone);
    setText(byId("entity-uid"), uid ? `#${uid}` : "Entity");
    byId("entity-uid").classList.toggle("unnamed", !uid);
    setText(byId("entity-id"), uid ? `entity ${handle}` : handle);
    const stamp = valuesMoment && stampOfMoment(page, valuesMoment);
    setText(byId("entity-moment"), gone && valuesMoment ? describeMoment(page, valuesMoment) : (stamp?.text ?? ""));
    byId("entity-moment").classList.toggle("other", gone || Boolean(stamp?.other));
    for (const button of ["fly", "follow"]) byId(button, HTMLButtonElement).disabled = !entity?.position;
    byId("entity-back", HTMLButtonElement).disabled = !settings.canGoBack;
    byId("entity-on", HTMLButtonElement).disabled = !settings.canGoForward;
    byId("replaced").hidden = !successor;
    setText(byId("successor"), successor ? labelOf(successor) : "");
  });
  page.watch(
    () => rows.show(matching(selection()?.components ?? [], settings.get("fields"))),
    () => [selection()?.components, settings.get("fields"), marked()],
  );
}

/**
 * @param {Page} page
 * @returns {import("./values.js").Action[]}
 */
function fieldActions(page) {
  const { settings } = page;
  const category = () => page.selection?.category ?? "";
  return [
    { label: "Who changed this?", includesRoot: true, run: (path) => page.nav.showChanges("", path) },
    { label: "Plot over time", run: (path) => addSeries(page, `${refOf(settings.get("select"))} ${path}`) },
    {
      label: "Which systems write it?",
      includesRoot: true,
      offered: () => Boolean(page.recording?.each_system),
      run: (path) => showWriters(page, path),
    },
    {
      label: "Plot over the category",
      run(path) {
        settings.set("plot_in", category());
        settings.set("plot", path);
        page.nav.show("plot");
      },
    },
    { label: "Label each entity with it", run: (path) => addOverlay(page, `${category()}:${path}`) },
    {
      label: "Colour the view by it",
      run(path) {
        settings.set("color_by", path);
        settings.set("color", "field");
      },
    },
  ];
}
