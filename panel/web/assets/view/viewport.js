// The picture of the world, and the camera that the user steers.

import { byId, setText } from "../dom.js";
import { Items, Shape } from "../items.js";
import { Camera } from "./camera.js";
import { listenForGestures } from "./gestures.js";
import { densityRequest } from "./ground.js";
import { Labels } from "./labels.js";
import { showLegend } from "./legend.js";
import { Marks } from "./marks.js";
import { Overview } from "./overview.js";
import { DARK, LIGHT } from "./palette.js";
import { nearestItem } from "./pick.js";
import { showScale } from "./scale.js";
import { Scene } from "./scene.js";
import { Trail } from "./trail.js";
import { diagonal, mix } from "./vec.js";

/** @import { Page } from "../page.js" */
/** @import { Density, Frame, Update, Vec } from "../types.js" */

const FLIGHT_MS = 450;
/** The view's height in metres after flying to an entity, unless it was closer already. */
const CLOSE_UP = 40;
/** How far outside the view an entity may stand and have its shapes drawn, in metres. */
const REACH = 3;
/**
 * The first view normally fits the whole population. It fits the drawn items instead if there are at least
 * FIT_DRAWN_ITEMS of them, and they span less than FIT_DRAWN_FRACTION of the population.
 */
const FIT_DRAWN_ITEMS = 50;
const FIT_DRAWN_FRACTION = 0.1;

export class Viewport {
  camera = new Camera();
  items = Items.EMPTY;
  /** @type {Frame | undefined} */
  #frame;
  /** @type {Density | undefined} */
  #density;
  /** @type {{x: number, y: number} | undefined} where the pointer rests on the view */
  #pointer;
  /** @type {{start: number, from: Vec, to: Vec, fromSpan: number, toSpan: number} | undefined} */
  #flight;
  /** Whether to fit the camera when the server next sends the population's bounds. */
  #fitting = true;
  /** Whether to fly to the selection once the server has said where it is now. */
  #flyNext = false;
  #savedLook = "";
  #scheduled = false;
  #surface = byId("surface");
  #marks = byId("marks", HTMLCanvasElement);

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.scene = new Scene(page, this);
    this.overview = new Overview(page, this);
    this.trail = new Trail(page, () => this.redraw());
    listenForGestures(this.#surface, this);
    new ResizeObserver(() => this.#resize()).observe(this.#surface);
    this.#resize();
    matchMedia("(prefers-color-scheme: light)").addEventListener("change", () => this.redraw());
    page.settings.watch([], () => this.#readSettings());
    page.on("update", (update) => this.#onUpdate(update));
    page.on("fly", () => {
      this.#flyNext = true;
      page.emit("hurry");
    });
    page.watch(
      () => this.redraw(),
      () => [page.matches()],
    );
    page.watch(
      () => {
        if (page.moment) return;
        this.items = Items.EMPTY;
        this.#frame = undefined;
        this.#density = undefined;
        this.#fitting ||= !this.#savedLook;
        this.redraw();
      },
      () => [page.moment === undefined],
    );
  }

  /** Returns the view to ask the server for: the settings, and the parameters that depend on the camera. */
  request() {
    const params = this.page.settings.forServer();
    params.set("camera", [...this.#distanceOrigin(), ...this.camera.basis().top].join());
    if (this.#fitting) params.set("fit", "1");
    if (byId("view").hidden) params.set("shapes", "0");
    if (this.#fitting || !this.page.world || byId("view").hidden) return params;
    if (this.page.settings.flag("in_view")) {
      params.set("view", this.camera.planes(REACH * this.page.world.unit).join());
      params.set("crossing", "1");
    }
    for (const [key, value] of Object.entries(densityRequest(this.camera))) params.set(key, value);
    return params;
  }

  /** Shows the whole population, once the server has measured it. */
  fit() {
    this.#fitting = true;
    this.page.settings.set("follow", false);
    this.page.emit("hurry");
  }

  /** Shows what is drawn. */
  fitDrawn() {
    const bounds = this.items.bounds();
    if (!bounds) return;
    // Fitting moves the eye. If distances were measured from the eye, other entities would then be drawn.
    const { settings } = this.page;
    if (settings.get("rank") === "nearest" || Number(settings.get("distance")) > 0) settings.set("from", "centre");
    this.camera.fit(...bounds, this.#closeUp());
    this.moveTo(this.camera.target);
  }

  /** @param {Vec} target */
  moveTo(target) {
    this.page.settings.set("follow", false);
    this.camera.target = target;
    this.#cameraMoved();
  }

  /** @type {Camera["pan"]} */
  pan(dx, dy) {
    this.page.settings.set("follow", false);
    this.camera.pan(dx, dy);
    this.#cameraMoved();
  }

  /** @type {Camera["turn"]} */
  turn(dx, dy) {
    this.camera.turn(dx, dy);
    this.#cameraMoved();
  }

  /** @type {Camera["zoom"]} */
  zoom(factor, x, y) {
    if (this.page.settings.flag("follow")) this.camera.zoom(factor);
    else this.camera.zoom(factor, x, y);
    this.#cameraMoved();
  }

  /** @param {{x: number, y: number} | undefined} pointer */
  hover(pointer) {
    this.#pointer = pointer;
    const item = pointer && nearestItem(this.items, this.camera, pointer.x, pointer.y);
    const tip = byId("tip");
    this.#surface.classList.toggle("picking", item !== undefined);
    tip.hidden = item === undefined;
    if (!pointer || item === undefined) return;
    const category = this.#frame?.drawn[this.items.category(item)]?.key ?? "";
    // An item has its entity's index in place of a UID that the entity lacks, and does not say so.
    const uid = this.items.uid(item);
    const mayLackUID = this.page.world?.uid && uid === String(this.items.entity(item));
    setText(tip, mayLackUID ? `${category}, index ${uid}` : `${category} #${uid}`);
    const left = Math.min(pointer.x + 14, this.camera.width - tip.offsetWidth);
    tip.style.translate = `${left}px ${pointer.y + 16}px`;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  click(x, y) {
    const item = nearestItem(this.items, this.camera, x, y);
    if (item !== undefined) return this.#pick(item, false);
    const project = this.camera.projector();
    const match = this.page.matches().find(({ position }) => {
      const at = position && project(position);
      return at && Math.hypot(at.x - x, at.y - y) < 10;
    });
    if (match) this.page.nav.select(match, false);
  }

  /**
   * Selects the drawn entity after or before the selected one, by index.
   * @param {1 | -1} direction
   */
  cycle(direction) {
    const order = Array.from({ length: this.items.length }, (_, item) => item);
    order.sort((a, b) => direction * (this.items.entity(a) - this.items.entity(b)));
    const current = Number.parseInt(this.page.settings.get("select"), 10);
    const item = order.find((i) => direction * (this.items.entity(i) - current) > 0) ?? order[0];
    if (item !== undefined) this.#pick(item, true);
  }

  redraw() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      this.#advanceFlight();
      this.#draw();
    });
  }

  /**
   * @param {number} item
   * @param {boolean} fly
   */
  #pick(item, fly) {
    const index = this.items.entity(item);
    const uid = this.items.uid(item);
    this.page.attempt(async () => {
      const { entity } = await this.page.api.call(`entity/${index}`, this.page.at);
      if (entity.uid !== uid) throw new Error(`Entity #${uid} is gone.`);
      this.page.nav.select(entity, fly);
    });
  }

  /** The selected entity, if it is alive at the moment on show. */
  get #selected() {
    const { selection, settings, moment } = this.page;
    return moment && selection?.id === settings.get("select") ? selection.entity : undefined;
  }

  #closeUp() {
    return CLOSE_UP * (this.page.world?.unit ?? 1);
  }

  /** Returns the point that distances are measured from. */
  #distanceOrigin() {
    return this.camera.orbit && this.page.settings.get("from") === "eye" ? this.camera.eye() : this.camera.target;
  }

  #readSettings() {
    const { settings, world } = this.page;
    if (world) this.camera.axes = world.axes;
    const orbit = settings.get("mode") === "orbit" && !this.scene.isSVG;
    if (orbit !== this.camera.orbit) this.page.emit("hurry");
    this.camera.orbit = orbit;
    if (settings.get("look") !== this.#savedLook) {
      this.#savedLook = settings.get("look");
      this.#fitting = !this.camera.load(this.#savedLook);
      this.#flight = undefined;
      this.page.emit("hurry");
    }
    if (!settings.flag("density")) this.#density = undefined;
    this.redraw();
  }

  /** @param {Update} update */
  #onUpdate({ world, frame, density, bounds, selection, tick }) {
    if (tick === undefined) return;
    const { settings } = this.page;
    if (frame) {
      this.items = frame.items;
      this.#frame = frame;
      if (frame.legend?.hues) settings.set("hues", frame.legend.hues);
      else if (settings.get("color") === "layers") settings.set("hues", "");
    }
    if (world) this.page.emit("hurry"); // without the world's axes, the page could not say what is in view
    if (density && settings.flag("density")) this.#density = density;
    if (bounds && this.#fitting && !byId("view").hidden) {
      this.camera.fit(...this.#boundsToFit(bounds), this.#closeUp());
      this.#cameraMoved();
    }
    const isSelected = selection?.id === settings.get("select");
    const position = this.#selected?.position;
    // The entity may have been chosen together with a moment that has yet to arrive.
    if (this.#flyNext && isSelected && ["", tick].includes(settings.get("tick"))) {
      this.#flyNext = false;
      if (position) this.#fly(position);
    }
    if (position && settings.flag("follow")) this.#follow(position);
    this.redraw();
  }

  /**
   * Chooses between the population's bounds and the drawn items' bounds; see FIT_DRAWN_ITEMS.
   * @param {[Vec, Vec]} population
   */
  #boundsToFit(population) {
    if (this.page.settings.get("placed")) return this.items.bounds() ?? population;
    if (this.#savedLook || this.page.settings.flag("in_view")) return population;
    if (this.items.length < FIT_DRAWN_ITEMS) return population;
    const drawn = this.items.bounds();
    const isSpeck = drawn && diagonal(drawn) < diagonal(population) * FIT_DRAWN_FRACTION;
    return isSpeck ? drawn : population;
  }

  /** @param {Vec} position the followed entity's position */
  #follow(position) {
    if (this.#flight) {
      this.#flight.to = position;
      return;
    }
    // Moving the camera brings other entities into view. The server does not resend a tick that stands
    // still, so ask for it.
    const moved = position.join() !== this.camera.target.join();
    if (!moved) return;
    if (!this.page.moment?.running) this.page.emit("hurry");
    this.camera.target = position;
    this.#saveCamera();
  }

  /** Ends any fit or flight, saves the camera in the settings, and asks for the new view. */
  #cameraMoved() {
    this.#fitting = false;
    this.#flight = undefined;
    this.#saveCamera();
    this.page.emit("hurry");
    this.redraw();
  }

  #saveCamera() {
    this.#savedLook = this.camera.save();
    this.page.settings.set("look", this.#savedLook);
  }

  /** @param {Vec} to */
  #fly(to) {
    const { target: from, span: fromSpan } = this.camera;
    const toSpan = Math.min(fromSpan, this.#closeUp());
    const skip = matchMedia("(prefers-reduced-motion: reduce)").matches ? FLIGHT_MS : 0;
    this.#flight = { start: performance.now() - skip, from, to, fromSpan, toSpan };
    this.redraw();
  }

  #advanceFlight() {
    if (!this.#flight) return;
    const { start, from, to, fromSpan, toSpan } = this.#flight;
    const progress = (performance.now() - start) / FLIGHT_MS;
    const remaining = Math.max(1 - progress, 0) ** 2;
    this.camera.span = fromSpan ** remaining * toSpan ** (1 - remaining);
    // The remaining distance shrinks with the span, so that the destination stays in view during the zoom.
    const away = (remaining * this.camera.span) / fromSpan;
    this.camera.target = mix(from, away, to, 1 - away);
    if (remaining > 0) this.redraw();
    else this.#cameraMoved();
  }

  #resize() {
    this.camera.width = Math.max(this.#surface.clientWidth, 1);
    this.camera.height = Math.max(this.#surface.clientHeight, 1);
    for (const canvas of this.#surface.querySelectorAll("canvas")) {
      canvas.width = Math.round(this.camera.width * devicePixelRatio);
      canvas.height = Math.round(this.camera.height * devicePixelRatio);
    }
    this.page.emit("hurry");
    this.#draw(); // at once, because resizing clears a canvas
  }

  /** Returns the boxes of the controls that float over the view. */
  #coveredBoxes() {
    const origin = this.#surface.getBoundingClientRect();
    const floating = byId("stage").querySelectorAll(
      "#notices > *, #position-doubt, #view-tools > *, #legend, #overview, #warnings li, #scale > *",
    );
    return [...floating].map((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return new DOMRect(x - origin.x, y - origin.y, width, height);
    });
  }

  #draw() {
    const { camera, items } = this;
    const { settings } = this.page;
    const palette = document.documentElement.dataset.theme === "light" ? LIGHT : DARK;
    this.scene.draw(this.#density, palette);
    this.overview.draw(palette);
    const context = this.#marks.getContext("2d");
    if (!context) return;

    const marks = new Marks(context, camera, palette);
    const reach = Number(settings.get("distance"));
    if (reach > 0 && this.#distanceOrigin() === camera.target) marks.ring(camera.target, reach);
    marks.matches(this.page.matches().flatMap(({ position }) => (position ? [position] : [])));
    marks.trail(this.trail.positions());
    const selected = this.#selected;
    if (selected?.position) marks.reticle(selected.position, items.radiusOf(selected.index));
    let hiddenLabels = 0;
    if (!this.scene.isSVG && items.counts[Shape.STRING]) {
      const stepScale = Number(settings.get("label_step")) || 1;
      const labels = new Labels(context, camera, palette, this.#coveredBoxes(), marks.reticleBox);
      hiddenLabels = labels.draw(items, stepScale, selected?.index, this.#frame?.overlay_names ?? []);
    }
    const colorMode = settings.get("color");
    const legendTitle = colorMode === "field" ? settings.get("color_by") : colorMode;
    showLegend(this.#frame, legendTitle, palette);
    showScale(camera, this.page.world, this.#density, hiddenLabels);
    this.hover(this.#pointer); // something else may be under the pointer now
  }
}
