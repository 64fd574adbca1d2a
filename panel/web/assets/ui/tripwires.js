// The world's tripwires, and a form that adds one.

import { explain } from "../api.js";
import { byId, el, Rows, setText } from "../dom.js";
import { count, plural } from "../format.js";
import { offenderRows, tickLink, valuesText } from "./links.js";

/** @import { Page } from "../page.js" */
/** @import { Tripwire } from "../types.js" */
/** @typedef {Tripwire & {lost?: boolean}} Card lost marks a tripwire that vanished when the host restarted */

/** @param {Page} page */
export function mountTripwires(page) {
  const name = byId("tripwire-name", HTMLInputElement);
  const where = byId("tripwire-where", HTMLInputElement);
  const rows = new Rows(
    byId("tripwires"),
    (/** @type {Card} */ wire) => wire.name,
    (wire) => card(page, wire.name, () => show(cards.filter((other) => other.name !== wire.name))),
  );
  /** @type {Card[]} */
  let cards = [];
  /** The world that the cards belong to. */
  let world = "";
  /** Whether the connection or the world has gone since the cards were updated, as it does in a restart. */
  let interrupted = false;

  byId("tripwire-form").onsubmit = async (event) => {
    event.preventDefault();
    const params = { name: name.value.trim(), where: where.value };
    const taken = cards.find((wire) => wire.name === params.name && !wire.lost && wire.where !== params.where);
    try {
      if (taken) throw new Error(`“${taken.name}” already watches ${taken.where}. Remove it, or choose another name.`);
      await page.api.call("tripwires", params, { method: "POST" });
      where.form?.reset();
      setText(byId("tripwire-error"), "");
      page.emit("hurry");
    } catch (error) {
      setText(byId("tripwire-error"), explain(error, params.where));
    }
  };
  byId("tripped").onclick = () => page.show("tripwires");

  /** @param {Card[]} wires */
  const draw = (wires) => {
    rows.show(wires);
    byId("tripwire-help").hidden = wires.length > 0;
    const tripped = wires.flatMap((wire) => (wire.trip ? [`“${wire.name}” at tick ${count(wire.trip.tick)}`] : []));
    const lost = wires.filter((wire) => wire.lost).length;
    const more = tripped.length > 1 ? ` and ${tripped.length - 1} more` : "";
    const loss = lost ? `The host restarted, and lost ${plural(lost, "tripwire")}.` : "";
    setText(byId("tripped"), tripped.length ? `Tripped: ${tripped[0]}${more}` : loss);
    const alerts = tripped.length + lost;
    setText(byId("tripwire-badge"), alerts ? String(alerts) : "");
  };
  /** @param {Card[]} wires */
  const show = (wires) => {
    cards = wires;
    draw(cards);
  };
  page.on("leave", () => draw([]));
  page.on("disconnected", () => {
    interrupted = true;
  });
  page.on("update", ({ state, stats }) => {
    interrupted ||= state === "no_world";
    if (!stats) return;
    if (state === "past") return draw([]);
    const earlier = world === page.api.world ? cards : [];
    const missing = earlier.filter(({ name }) => !stats.tripwires.some((wire) => wire.name === name));
    const lost = missing
      .filter((wire) => wire.lost || interrupted)
      .map(({ name, where }) => ({ name, where, lost: true }));
    world = page.api.world;
    interrupted = false;
    show([...stats.tripwires, ...lost]);
  });
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {() => void} forget removes the card of a lost tripwire
 */
function card(page, name, forget) {
  const state = el("span", { className: "verdict" });
  const where = el("code");
  const values = el("code");
  const list = el("div");
  const fault = el("pre", { className: "error" });
  const rearm = el("button", {}, "Re-arm");
  const remove = el("button", {}, "Remove");
  const heading = el("div", { className: "line" }, el("b", { title: name }, name), state, rearm, remove);
  const element = el("div", { className: "card" }, heading, where, values, fault, list);
  const offenders = offenderRows(page, list);
  let isLost = false;
  let shown = "";
  rearm.onclick = () =>
    page.attempt(() => page.api.call("tripwires", { name, where: where.textContent ?? "" }, { method: "POST" }));
  remove.onclick = () => {
    if (isLost) forget();
    else page.attempt(() => page.api.call("tripwires", { name }, { method: "DELETE" }));
  };
  return {
    element,
    /** @param {Card} wire */
    update({ trip, lost = false, ...wire }) {
      isLost = lost;
      setText(where, wire.where);
      setText(values, valuesText(trip?.values));
      element.classList.toggle("tripped", Boolean(trip) || lost);
      setText(fault, wire.fault ?? wire.left_out ?? "");
      rearm.hidden = !trip && !lost;
      offenders.show(trip?.offenders ?? []);

      const signature = `${trip?.tick} ${lost} ${Boolean(page.recording)}`;
      if (signature === shown) return;
      shown = signature;
      if (!trip) return setText(state, lost ? "lost in a restart" : "armed");
      const when = page.recording ? tickLink(page, { tick: trip.tick }) : `tick ${count(trip.tick)}`;
      state.replaceChildren(
        when,
        trip.system ? `, after ${trip.system}` : "",
        `, ${plural(trip.matched, "match", "matches")}`,
      );
    },
  };
}
