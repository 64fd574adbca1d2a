// Draws the background, the density map and the grid in one pass, by following each pixel's ray to
// the ground. It works in plan coordinates (right, forward, up) relative to the ground below the target.

import { Program } from "./gl.js";
import { dot } from "./vec.js";

/** @import { Density, Vec } from "../types.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Palette } from "./palette.js" */

const VERTEX = `
out vec2 screen;

void main() {
  screen = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  gl_Position = vec4(screen, 0, 1);
}`;

const FRAGMENT = `
in vec2 screen;
out vec4 pixel;

uniform sampler2D levels;
uniform float orbit, lift, showGrid, cell, full;
uniform vec2 gridOffset;
uniform vec3 right, top, toEye, background, grid, sparse, dense;
uniform vec4 area; // corner and size

const float ONE = 32.0, PER_DOUBLING = 16.0; // the scale of the levels; see shade.go

// Returns how much of the pixel the grid's lines cover. Lines fade out as they get crowded.
float lines(vec2 at, float spacing) {
  vec2 cells = at / spacing;
  vec2 perPixel = fwidth(cells);
  vec2 away = abs(fract(cells + 0.5) - 0.5) / perPixel;
  float crowded = smoothstep(0.01, 0.14, max(perPixel.x, perPixel.y));
  return (1.0 - min(min(away.x, away.y), 1.0)) * (1.0 - crowded);
}

void main() {
  vec3 through = right * screen.x + top * screen.y + vec3(0, 0, lift);
  vec3 ray = through - vec3(0, 0, lift) - toEye;
  float steps = -through.z / ray.z;
  vec2 at = through.xy + orbit * ray.xy * steps;
  float visible = orbit > 0.0 && steps < -1.0 ? 0.0 : 1.0;

  vec2 uv = (at - area.xy) / area.zw;
  float level = texture(levels, uv).r * 255.0;
  vec2 border = min(uv, 1.0 - uv);
  float inside = full > 0.0 ? smoothstep(0.0, 1e-6 + 0.04 * orbit, min(border.x, border.y)) : 0.0;
  float share = min(exp2((level - ONE) / PER_DOUBLING) / max(full, 1.0), 1.0);
  // Texture filtering spreads a lone entity over the area of four cells. This shrinks it to a dot again.
  float cover = smoothstep(0.0, ONE * 0.6, level);
  vec3 densityColor = mix(sparse, dense, max(share, cover / max(full, 1.0)));
  vec3 color = mix(background, densityColor, cover * inside * visible);

  vec2 onGrid = at + gridOffset;
  float ink = 0.09 * lines(onGrid, cell) + 0.09 * lines(onGrid, cell * 10.0);
  pixel = vec4(mix(color, grid, ink * showGrid * visible), 1);
}`;

/** The width of one cell of the density map, in CSS pixels. */
const CELL_PIXELS = 2;
/** The server's limit on the number of cells along each side. */
const MAX_CELLS = 512;

export class GroundRenderer {
  /** @type {Density | undefined} */
  #density;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, VERTEX, FRAGMENT);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    this.#upload(1, 1, new Uint8Array(1));
  }

  /**
   * @param {Density | undefined} density
   * @param {Camera} camera
   * @param {Palette} palette
   * @param {boolean} showGrid
   */
  draw(density, camera, palette, showGrid) {
    if (density && density !== this.#density) this.#upload(density.columns, density.rows, density.levels);
    this.#density = density;

    const { axes } = camera;
    /** @type {(v: Vec, scale: number) => number[]} */
    const plan = (v, scale) => [axes.right, axes.forward, axes.up].map((axis) => dot(v, axis) * scale);
    const { right, top, gaze } = camera.basis();
    const [x, y, height] = plan(camera.target, 1);
    const [left, bottom, across, along] = density?.area ?? [0, 0, 1, 1];
    const cell = gridCell(camera);
    this.program.use({
      cell,
      showGrid,
      orbit: camera.orbit,
      lift: height - camera.ground,
      right: plan(right, (camera.unitsPerPixel * camera.width) / 2),
      top: plan(top, camera.span / 2),
      toEye: plan(gaze, -camera.distance),
      gridOffset: [x % (cell * 10), y % (cell * 10)],
      area: [left - x, bottom - y, across, along],
      full: density?.full ?? 0,
      background: palette.background,
      grid: palette.grid,
      sparse: palette.sparse,
      dense: palette.dense,
    });
    this.gl.drawArrays(this.gl.TRIANGLES, 0, 3);
  }

  /**
   * @param {number} columns
   * @param {number} rows
   * @param {Uint8Array} levels
   */
  #upload(columns, rows, levels) {
    const { gl } = this;
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.R8, columns, rows, 0, gl.RED, gl.UNSIGNED_BYTE, levels);
  }
}

/**
 * Returns the distance between the grid's fine lines: a power of ten.
 * @param {Camera} camera
 */
function gridCell(camera) {
  return 10 ** Math.ceil(Math.log10(camera.unitsPerPixel * 14));
}

/**
 * Returns the area and the resolution of the density map to request: what is in view, plus a margin. The
 * area is snapped to whole cells, because otherwise the map would shimmer as the camera pans.
 * @param {Camera} camera
 */
export function densityRequest(camera) {
  const orbitSide = Math.max(camera.width, camera.height) * 2.4;
  const pixels = camera.orbit ? [orbitSide, orbitSide] : [camera.width * 1.1, camera.height * 1.1];
  const cellPixels = Math.max(CELL_PIXELS, Math.max(...pixels) / (MAX_CELLS - 1));
  // Round the cell's size up, to one of four steps for each doubling.
  const cell = 2 ** (Math.ceil(Math.log2(cellPixels * camera.unitsPerPixel) * 4) / 4);
  const cells = pixels.map((length) => Math.ceil((length * camera.unitsPerPixel) / cell));
  // An orbit view sees more ground beyond the target than before it.
  const shiftAhead = camera.orbit ? orbitSide * camera.unitsPerPixel * 0.2 * Math.cos(camera.pitch) : 0;
  const { ahead } = camera.basis();
  const corner = [camera.axes.right, camera.axes.forward].map((axis, i) => {
    const centre = dot(camera.target, axis) + dot(ahead, axis) * shiftAhead;
    return Math.round(centre / cell - cells[i] / 2) * cell;
  });
  const size = cells.map((n) => n * cell);
  return { area: [...corner, ...size].join(), cells: cells.join() };
}
