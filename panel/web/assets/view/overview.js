// A small map of the whole population, for when the view shows only a part of it.

import { byId } from "../dom.js";
import { Question } from "../question.js";
import { clamp, dot, mix } from "./vec.js";

/** @import { Page } from "../page.js" */
/** @import { Palette } from "./palette.js" */
/** @import { Viewport } from "./viewport.js" */
/** @typedef {{area: number[], side: number, counts: number[], full: number}} Population */

const SIDE = 132;
const EVERY_MS = 5000;
/** The map appears once the population is this many views across. */
const VIEWS_ACROSS = 2.5;

export class Overview {
  #box = byId("overview");
  #canvas = byId("overview-map", HTMLCanvasElement);
  /** @type {Question<Population>} */
  #question;
  /** @type {{population?: Population, palette?: Palette}} */
  #painted = {};

  /**
   * @param {Page} page
   * @param {Viewport} viewport
   */
  constructor(page, viewport) {
    this.page = page;
    this.camera = viewport.camera;
    // An error is not shown, as the socket reports the same cause.
    this.#question = new Question(page, {
      reads: "moment",
      load: "density",
      everyMs: EVERY_MS,
      wanted: () => {
        const isKnownAndHidden = this.#population?.full && this.#box.hidden;
        return page.settings.flag("density") && page.settings.flag("map") && !isKnownAndHidden;
      },
      params: () => ({ side: String(SIDE), where: page.settings.forServer().get("where") ?? "" }),
    });
    page.watch(
      () => viewport.redraw(),
      () => [this.#population],
    );
    page.watch(() => {
      this.#box.ariaBusy = String(!this.#question.current);
    });

    this.#box.onclick = ({ offsetX, offsetY }) => {
      if (!this.#population) return;
      const [left, bottom, size] = this.#population.area;
      const { right, forward, up } = this.camera.axes;
      const x = offsetX / this.#box.clientWidth;
      const y = 1 - offsetY / this.#box.clientHeight;
      const inPlan = mix(right, left + x * size, forward, bottom + y * size);
      viewport.moveTo(mix(inPlan, 1, up, this.camera.ground));
    };
  }

  /** @param {Palette} palette */
  draw(palette) {
    const { camera } = this;
    const [left, bottom, size] = this.#population?.area ?? [0, 0, 0];
    this.#box.hidden = !this.page.settings.flag("density") || size < camera.span * VIEWS_ACROSS;
    if (!this.#population || this.#box.hidden) return;
    const isPainted = palette === this.#painted.palette && this.#population === this.#painted.population;
    if (!isPainted) this.#paint(this.#population, palette);

    const percent = (/** @type {number} */ length) => `${clamp(length / size, 0, 1) * 100}%`;
    Object.assign(byId("overview-view").style, {
      left: percent(dot(camera.target, camera.axes.right) - left),
      bottom: percent(dot(camera.target, camera.axes.forward) - bottom),
      width: percent(camera.unitsPerPixel * camera.width),
      height: percent(camera.span),
    });
  }

  get #population() {
    return this.#question.answer;
  }

  /**
   * @param {Population} population
   * @param {Palette} palette
   */
  #paint(population, palette) {
    const { side, counts, full } = population;
    this.#painted = { population, palette };
    const image = new ImageData(side, side);
    for (const [cell, count] of counts.entries()) {
      if (!count) continue;
      const share = Math.min(count / full, 1);
      const color = palette.sparse.map((low, i) => 255 * (low + (palette.dense[i] - low) * share));
      const x = cell % side;
      const y = side - 1 - Math.floor(cell / side); // the cells start at the bottom, and the image at the top
      image.data.set([...color, 255], (y * side + x) * 4);
    }
    this.#canvas.height = side;
    this.#canvas.width = side;
    this.#canvas.getContext("2d")?.putImageData(image, 0, 0);
  }
}
