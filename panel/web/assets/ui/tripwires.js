// The world's tripwires, and a form that adds one.

import { byId, el, Rows, setText } from "../dom.js";
import { count, plural } from "../format.js";
import { entityRows, explain } from "./find.js";

/** @import { Page } from "../page.js" */
/** @import { Offender, Tripwire } from "../types.js" */

/** @param {Page} page */
export function mountTripwires(page) {
  const [name, where] = ["tripwire-name", "tripwire-where"].map((id) => byId(id, HTMLInputElement));
  const rows = new Rows(
    byId("tripwires"),
    (/** @type {Tripwire} */ wire) => wire.name,
    (wire) => card(page, wire.name),
  );

  byId("tripwire-form").onsubmit = async (event) => {
    event.preventDefault();
    const params = { name: name.value.trim(), where: where.value };
    try {
      await page.api.call("tripwires", params, "POST");
      where.form?.reset();
      setText(byId("tripwire-error"), "");
      page.emit("hurry");
    } catch (error) {
      setText(byId("tripwire-error"), explain(error, params.where));
    }
  };
  byId("tripped").onclick = () => page.show("tripwires");

  /** @param {Tripwire[]} wires */
  const show = (wires) => {
    rows.show(wires);
    byId("tripwire-help").hidden = wires.length > 0;
    const tripped = wires.flatMap((wire) => (wire.trip ? [`“${wire.name}” at tick ${count(wire.trip.tick)}`] : []));
    const more = tripped.length > 1 ? ` and ${tripped.length - 1} more` : "";
    setText(byId("tripped"), tripped.length ? `Tripped: ${tripped[0]}${more}` : "");
    setText(byId("tripwire-badge"), tripped.length ? String(tripped.length) : "");
  };
  page.on("leave", () => show([]));
  page.on("update", ({ stats }) => stats && show(stats.tripwires));
}

/**
 * @param {Page} page
 * @param {string} name
 */
function card(page, name) {
  const [state, where, list] = [el("span", { className: "verdict" }), el("code"), el("div")];
  const fault = el("pre", { className: "error" });
  const [rearm, remove] = [el("button", {}, "Re-arm"), el("button", {}, "Remove")];
  const element = el(
    "div",
    { className: "card" },
    el("div", { className: "line" }, el("b", {}, name), state, rearm, remove),
    where,
    fault,
    list,
  );
  const offenders = entityRows(
    page,
    list,
    (/** @type {Offender} */ offender) => offender.entity,
    (offender) => (offender.values ?? []).map((value) => `${value.name} = ${value.text}`).join(", "),
  );
  rearm.onclick = () =>
    page.attempt(() => page.api.call("tripwires", { name, where: where.textContent ?? "" }, "POST"));
  remove.onclick = () => page.attempt(() => page.api.call("tripwires", { name }, "DELETE"));
  return {
    element,
    /** @param {Tripwire} wire */
    update({ trip, ...wire }) {
      setText(where, wire.where);
      setText(state, trip ? `tick ${count(trip.tick)}, ${plural(trip.matched, "match", "matches")}` : "armed");
      element.classList.toggle("tripped", Boolean(trip));
      setText(fault, wire.fault ?? wire.left_out ?? "");
      rearm.hidden = !trip;
      offenders.show(trip?.offenders ?? []);
    },
  };
}
