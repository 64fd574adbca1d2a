// The world's tripwires, and a form that adds one.

import { explain } from "../api.js";
import { byId, el, Rows, setText } from "../dom.js";
import { count, plural } from "../format.js";
import { Question } from "../question.js";
import { afterSystem, link, offenderRow, remark, tickLink, valuesText } from "./links.js";

/** @import { Place } from "../moment.js" */
/** @import { Page } from "../page.js" */
/** @import { Trip, Tripwire } from "../types.js" */
/** @typedef {Tripwire & {lost?: boolean}} Card lost marks a tripwire that vanished when the host restarted */

/** @param {Page} page */
export function mountTripwires(page) {
  const name = byId("tripwire-name", HTMLInputElement);
  const where = byId("tripwire-where", HTMLInputElement);
  /** @type {{world: string, instance: string, cards: Card[]}} what was last seen, to tell what a restart has lost */
  let seen = { world: "", instance: "", cards: [] };
  /** @param {string} lostName */
  const forget = (lostName) => {
    seen = { ...seen, cards: seen.cards.filter((wire) => wire.name !== lostName) };
    page.changed();
  };
  const rows = new Rows(
    byId("tripwires"),
    (/** @type {Card} */ wire) => wire.name,
    (wire) => card(page, wire.name, forget),
  );

  // They come with the live world's frames, so they must be asked for while its past is on show.
  const whilePast = new Question(page, {
    reads: "ticks",
    grows: true,
    wanted: () => !page.isFile && Boolean(page.settings.get("tick")),
    covers: () => true,
    params: () => "",
    load: "tripwires",
  });
  page.watch(
    () => {
      if (whilePast.answer && page.state !== "live") page.tripwires = whilePast.answer.tripwires;
    },
    () => [whilePast.answer],
  );

  byId("tripwire-form").onsubmit = async (event) => {
    event.preventDefault();
    const wanted = { name: name.value.trim(), where: where.value };
    const taken = page.tripwires?.find((wire) => wire.name === wanted.name && wire.where !== wanted.where);
    try {
      if (taken) throw new Error(`“${taken.name}” already watches ${taken.where}. Remove it, or choose another name.`);
      await arm(page, wanted);
      where.form?.reset();
      setText(byId("tripwire-error"), "");
    } catch (error) {
      setText(byId("tripwire-error"), explain(error, wanted.where));
    }
  };
  byId("tripped").onclick = () => page.nav.show("tripwires");

  page.watch(
    () => {
      const { tripwires, instance, api } = page;
      if (!tripwires) return;
      const earlier = seen.world === api.world ? seen.cards : [];
      const lost = earlier
        .filter(
          (wire) => (wire.lost || instance !== seen.instance) && !tripwires.some(({ name }) => name === wire.name),
        )
        .map((wire) => ({ name: wire.name, where: wire.where, lost: true }));
      seen = { world: api.world, instance, cards: [...tripwires, ...lost] };
    },
    () => [page.tripwires],
  );
  page.watch(
    () => {
      const cards = page.tripwires ? seen.cards : [];
      rows.show(cards);
      byId("tripwire-help").hidden = cards.length > 0;
      showAlert(cards);
    },
    () => [seen, page.tripwires, page.recording, page.moment],
  );
  page.watch(
    () => byId("recorded-trips").replaceChildren(...recordedTrips(page)),
    () => [page.isFile && page.recording],
  );
}

/**
 * @param {Page} page
 * @param {{name: string, where: string}} wire
 */
function arm(page, wire) {
  return change(page, "POST", { ...wire, each_system: "1" });
}

/**
 * @param {Page} page
 * @param {string} method
 * @param {Record<string, string>} params
 */
async function change(page, method, params) {
  const { tripwires } = await page.api.call("tripwires", params, { method });
  page.tripwires = tripwires;
  page.changed();
}

/** @param {Card[]} cards */
function showAlert(cards) {
  const tripped = cards.flatMap(({ name, trip }) => {
    return trip ? [`“${name}” at tick ${count(trip.tick)}${trip.system ? `, after ${trip.system}` : ""}`] : [];
  });
  const lost = cards.filter((wire) => wire.lost).length;
  const more = tripped.length > 1 ? ` and ${tripped.length - 1} more` : "";
  const loss = lost ? `The host restarted, and lost ${plural(lost, "tripwire")}.` : "";
  setText(byId("tripped"), tripped.length ? `Tripped: ${tripped[0]}${more}` : loss);
  const alerts = tripped.length + lost;
  setText(byId("tripwire-badge"), alerts ? String(alerts) : "");
}

/** @param {Page} page */
function recordedTrips(page) {
  const runs = page.isFile ? (page.recording?.runs ?? []) : [];
  return runs.flatMap(({ run, marks }) =>
    marks
      .filter(({ kind }) => kind === "trip")
      .map(({ tick, text }) => {
        const when = tickLink(page, { run, tick }, `tick ${count(tick)}${runs.length > 1 ? ` of run ${run}` : ""}`);
        return el("p", { className: "note" }, when, `: ${text}`);
      }),
  );
}

/**
 * Returns where a trip is in the recording, or undefined if that does not have it.
 * @param {Page} page
 * @param {Trip} trip
 * @returns {Place | undefined}
 */
function placeOf({ recording }, { tick }) {
  const runs = recording?.runs ?? [];
  const marked = runs.findLast(({ marks }) => marks.some((mark) => mark.kind === "trip" && mark.tick === tick));
  const run = marked ?? runs.at(-1); // the page may have yet to hear of the mark
  return run && BigInt(tick) >= BigInt(run.first) ? { run: run.run, tick } : undefined;
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {(name: string) => void} forget removes the card of a lost tripwire
 */
function card(page, name, forget) {
  const state = el("span", { className: "verdict" });
  const where = el("code");
  const details = el("div");
  const fault = el("pre", { className: "error" });
  const rearm = el("button", {}, "Re-arm");
  const remove = el("button", {}, "Remove");
  const title = el("b", { title: name }, name);
  const heading = el("div", { className: "line" }, title, state, rearm, remove);
  const element = el("div", { className: "card" }, heading, where, fault, details);
  let shown = "";
  return {
    element,
    /** @param {Card} wire */
    update({ trip, lost = false, ...wire }) {
      rearm.onclick = () => page.attempt(() => arm(page, { name, where: wire.where }));
      remove.onclick = () => (lost ? forget(name) : page.attempt(() => change(page, "DELETE", { name })));
      setText(where, wire.where);
      title.hidden = name === wire.where;
      setText(fault, wire.fault ?? wire.left_out ?? "");
      element.classList.toggle("tripped", Boolean(trip) || lost);
      rearm.hidden = !trip && !lost;

      // While the world stands at the trip, its entities open there without leaving the live world.
      const isOnShow = trip !== undefined && !page.moment?.past && page.moment?.tick === trip.tick;
      const place = trip && placeOf(page, trip);
      const signature = JSON.stringify([trip, lost, place, isOnShow]);
      if (signature === shown) return;
      shown = signature;
      state.replaceChildren(...(trip ? whenOf(page, trip, place) : [lost ? "lost in a restart" : "armed"]));
      const offenders = (trip?.offenders ?? []).map((found) => offenderRow(page, found, isOnShow ? undefined : place));
      const isOutOfReach = offenders.length > 0 && !isOnShow && !place;
      details.replaceChildren(
        trip?.values ? el("p", { className: "note mono" }, valuesText(trip.values)) : "",
        ...offenders,
        remark(isOutOfReach ? "That tick is not recorded, so these open as they are now." : ""),
      );
    },
  };
}

/**
 * @param {Page} page
 * @param {Trip} trip
 * @param {Place | undefined} place
 */
function whenOf(page, { tick, system = "", matched, values }, place) {
  const matches = values ? "" : `, ${plural(matched, "match", "matches")}`;
  if (!place) return [`tick ${count(tick)}`, system && `, after ${system}`, matches];
  const goAfter = () => page.attempt(async () => page.nav.go(await afterSystem(page, place, system)));
  const after = system ? [", after ", link(system, "Show the world after this system", goAfter)] : [];
  return [tickLink(page, place), ...after, matches];
}
