// The ground and the shapes: in WebGL2, or else as the server's SVG.

import { byId } from "../dom.js";
import { Question } from "../question.js";
import { GroundRenderer } from "./ground.js";
import { ShapeRenderer } from "./shapes.js";

/** @import { Page } from "../page.js" */
/** @import { Density } from "../types.js" */
/** @import { Palette } from "./palette.js" */
/** @import { Viewport } from "./viewport.js" */

const SVG_EVERY_MS = 400;

export class Scene {
  /** @type {GroundRenderer | undefined} */
  #ground;
  /** @type {ShapeRenderer | undefined} */
  #shapes;

  /**
   * @param {Page} page
   * @param {Viewport} viewport
   */
  constructor(page, viewport) {
    this.page = page;
    this.viewport = viewport;
    const canvas = byId("scene", HTMLCanvasElement);
    // The shaders do their own antialiasing. The drawing buffer is preserved so that it can be read back and saved.
    this.gl = canvas.getContext("webgl2", {
      alpha: false,
      antialias: false,
      depth: false,
      preserveDrawingBuffer: true,
    });
    // Preventing the default asks the browser to restore the context.
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.#ground = undefined;
      this.#shapes = undefined;
      viewport.redraw();
    });
    if (!this.gl) this.#fallBack();
  }

  /** Whether the server draws the picture. Its SVG is always top-down, and includes the labels. */
  get isSVG() {
    return !this.gl;
  }

  /**
   * @param {Density | undefined} density
   * @param {Palette} palette
   */
  draw(density, palette) {
    const { gl } = this;
    if (!gl || gl.isContextLost()) return;
    const { settings, world } = this.page;
    const { camera, items } = this.viewport;
    const flat = world?.flat ?? false;
    this.#ground ??= new GroundRenderer(gl);
    if (this.#shapes?.flat !== flat) this.#shapes = new ShapeRenderer(gl, flat);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    this.#ground.draw(density, camera, palette, settings.flag("grid"));
    this.#shapes.draw(items, camera, palette, Number(settings.get("thickness")) || 1);
  }

  #fallBack() {
    const image = byId("fallback", HTMLImageElement);
    document.body.classList.add("no-webgl");
    const { page } = this;
    // After an error the last picture stays, and the socket reports the same cause.
    /** @type {Question<Blob>} */
    const question = new Question(page, {
      reads: "moment",
      everyMs: SVG_EVERY_MS,
      wanted: () => true,
      // The picture is asked for again when the view's settings change, and otherwise follows the camera at its pace.
      params: () => `${page.settings.forServer()}&${page.settings.get("look")}&${page.settings.get("theme")}`,
      load: ({ call }) => call("frame.svg", this.#pictureRequest()),
    });
    page.watch(
      () => {
        if (!question.answer) return;
        URL.revokeObjectURL(image.src);
        image.src = URL.createObjectURL(question.answer);
      },
      () => [question.answer],
    );
  }

  #pictureRequest() {
    const { camera } = this.viewport;
    const params = this.viewport.request();
    params.set("size", [camera.width, camera.height].join());
    params.set("target", camera.target.join());
    params.set("light", document.documentElement.dataset.theme === "light" ? "1" : "0");
    params.set("span", String(camera.unitsPerPixel * camera.width));
    return params;
  }
}
