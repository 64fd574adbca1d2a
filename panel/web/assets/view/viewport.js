// The picture of the world, and the camera that the user steers.

import { byId, setText } from "../dom.js";
import { Items } from "../items.js";
import { Camera } from "./camera.js";
import { listenForGestures } from "./gestures.js";
import { densityRequest } from "./ground.js";
import { showLegend } from "./legend.js";
import { Marks } from "./marks.js";
import { Overview } from "./overview.js";
import { DARK, LIGHT } from "./palette.js";
import { nearestItem } from "./pick.js";
import { Scene } from "./scene.js";
import { diagonal, mix } from "./vec.js";

/** @import { Page } from "../page.js" */
/** @import { Density, Entity, Frame, Update, Vec } from "../types.js" */

const FLIGHT_MS = 450;
/** The view's height in metres after flying to an entity, unless it was closer already. */
const CLOSE_UP = 40;
const CROWD = 50;
const SPECK = 0.1;

export class Viewport {
  camera = new Camera();
  items = Items.EMPTY;
  /** @type {Frame["drawn"]} */
  #categories = [];
  /** @type {Density | undefined} */
  #density;
  /** @type {Entity | undefined} */
  #selected;
  /** @type {Entity[]} */
  #matches = [];
  /** @type {{start: number, from: Vec, to: Vec, fromSpan: number, toSpan: number} | undefined} */
  #flight;
  #fitting = true;
  #savedLook = "";
  #scheduled = false;
  #surface = byId("surface");
  #marks = byId("marks", HTMLCanvasElement);

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.scene = new Scene(page, this);
    this.overview = new Overview(page, this);
    listenForGestures(this.#surface, this);
    new ResizeObserver(() => this.#resize()).observe(this.#surface);
    this.#resize();
    matchMedia("(prefers-color-scheme: light)").addEventListener("change", () => this.redraw());
    page.settings.watch([], () => this.#readSettings());
    page.on("update", (update) => this.#take(update));
    page.on("fly", (to) => this.#fly(to));
    page.on("matches", (matches) => {
      this.#matches = matches;
      this.redraw();
    });
    page.on("leave", () => {
      [this.items, this.#density, this.#selected] = [Items.EMPTY, undefined, undefined];
      this.#fitting ||= !this.#savedLook;
      this.redraw();
    });
  }

  /** Returns the view to ask the server for: the settings, and what follows from the camera. */
  request() {
    const params = this.page.settings.forServer();
    params.set("camera", [...this.#vantage(), ...this.camera.basis().top].join());
    if (this.#fitting) params.set("fit", "1");
    if (this.#fitting || !this.page.world) return params;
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
    this.camera.fit(...bounds, this.#closeUp());
    this.moveTo(this.camera.target);
  }

  /** @param {Vec} target */
  moveTo(target) {
    this.page.settings.set("follow", false);
    this.camera.target = target;
    this.#steered();
  }

  /** @type {Camera["pan"]} */
  pan(dx, dy) {
    this.page.settings.set("follow", false);
    this.camera.pan(dx, dy);
    this.#steered();
  }

  /** @type {Camera["turn"]} */
  turn(dx, dy) {
    this.camera.turn(dx, dy);
    this.#steered();
  }

  /** @type {Camera["zoom"]} */
  zoom(factor, x, y) {
    if (this.page.settings.flag("follow")) this.camera.zoom(factor);
    else this.camera.zoom(factor, x, y);
    this.#steered();
  }

  /** @param {{x: number, y: number} | undefined} pointer */
  hover(pointer) {
    const item = pointer && nearestItem(this.items, this.camera, pointer.x, pointer.y);
    const tip = byId("tip");
    this.#surface.classList.toggle("picking", item !== undefined);
    tip.hidden = item === undefined;
    if (!pointer || item === undefined) return;
    setText(tip, `${this.#categories[this.items.category(item)]?.key ?? ""} #${this.items.uid(item)}`);
    tip.style.translate = `${Math.min(pointer.x + 14, this.camera.width - tip.offsetWidth)}px ${pointer.y + 16}px`;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  click(x, y) {
    const item = nearestItem(this.items, this.camera, x, y);
    if (item !== undefined) return this.#pick(item, false);
    const project = this.camera.projector();
    const match = this.#matches.find(({ position }) => {
      const at = position && project(position);
      return at && Math.hypot(at.x - x, at.y - y) < 10;
    });
    if (match) this.page.select(match, false);
  }

  /**
   * Selects the drawn entity after or before the selected one, by index.
   * @param {1 | -1} direction
   */
  cycle(direction) {
    const order = Array.from({ length: this.items.length }, (_, item) => item);
    order.sort((a, b) => direction * (this.items.entity(a) - this.items.entity(b)));
    const current = this.#selected?.index ?? Number.NaN;
    const item = order.find((i) => direction * (this.items.entity(i) - current) > 0) ?? order[0];
    if (item !== undefined) this.#pick(item, true);
  }

  /** Returns the category that the selection is drawn in, or else the first. */
  selectedCategory() {
    for (let item = 0; item < this.items.length; item++) {
      if (this.items.entity(item) === this.#selected?.index) return this.#categories[this.items.category(item)].key;
    }
    return this.page.world?.categories[0]?.key ?? "";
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
    const [index, uid] = [this.items.entity(item), this.items.uid(item)];
    this.page.attempt(async () => {
      const { entity } = await this.page.api.call(`entity/${index}`);
      if (entity.uid !== uid) throw new Error(`Entity #${uid} is gone.`);
      this.page.select(entity, fly);
    });
  }

  #closeUp() {
    return CLOSE_UP * (this.page.world?.unit ?? 1);
  }

  /** Returns the point that distances are measured from. */
  #vantage() {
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
      this.page.emit("hurry");
    }
    if (!settings.get("select")) this.#selected = undefined;
    if (!settings.flag("density")) this.#density = undefined;
    this.redraw();
  }

  /** @param {Update} update */
  #take({ frame, density, bounds, selection }) {
    if (!this.page.live) return;
    if (frame) [this.items, this.#categories] = [frame.items, frame.drawn];
    if (density && this.page.settings.flag("density")) this.#density = density;
    // Just after another world is picked, answers about the last one may still arrive.
    const picked = this.page.settings.get("world");
    if (bounds && this.#fitting && (!picked || picked === this.page.world?.name)) {
      // The first view shows what is drawn, if that is a crowd and yet a speck in the population.
      const drawn = !this.#savedLook && this.items.length >= CROWD && this.items.bounds();
      const isSpeck = drawn && diagonal(drawn) < diagonal(bounds) * SPECK;
      this.camera.fit(...(isSpeck ? drawn : bounds), this.#closeUp());
      this.#steered();
    }
    this.#selected = selection?.id === this.page.settings.get("select") ? selection.entity : undefined;
    const followed = this.page.settings.flag("follow") && this.#selected?.position;
    if (followed && this.#flight) this.#flight.to = followed;
    else if (followed) this.camera.target = followed;
    this.redraw();
  }

  #steered() {
    this.#fitting = false;
    this.#flight = undefined;
    this.#savedLook = this.camera.save();
    this.page.settings.set("look", this.#savedLook);
    this.page.emit("hurry");
    this.redraw();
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
    const left = Math.max(1 - (performance.now() - start) / FLIGHT_MS, 0) ** 2;
    this.camera.span = fromSpan ** left * toSpan ** (1 - left);
    // The way left shrinks with the span, so that the goal stays in view during the zoom.
    const away = (left * this.camera.span) / fromSpan;
    this.camera.target = mix(from, away, to, 1 - away);
    if (left > 0) this.redraw();
    else this.#steered();
  }

  #resize() {
    this.camera.width = Math.max(this.#surface.clientWidth, 1);
    this.camera.height = Math.max(this.#surface.clientHeight, 1);
    for (const canvas of this.#surface.querySelectorAll("canvas")) {
      canvas.width = Math.round(this.camera.width * devicePixelRatio);
      canvas.height = Math.round(this.camera.height * devicePixelRatio);
    }
    this.page.emit("hurry");
    this.#draw(); // now, since a resized canvas is blank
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
    if (reach > 0 && this.#vantage() === camera.target) marks.ring(camera.target, reach);
    marks.matches(this.#matches.flatMap(({ position }) => (position ? [position] : [])));
    if (this.#selected?.position) marks.reticle(this.#selected.position, items.radiusOf(this.#selected.index));
    const hidden = this.scene.isSVG
      ? 0
      : marks.labels(items, Number(settings.get("label_step")) || 1, this.#selected?.index);
    showLegend(camera, this.page.world, this.#density, hidden);
  }
}
