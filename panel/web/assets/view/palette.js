// The viewport's colours. The rest of the page gets its colours from theme.css.

/**
 * @typedef {object} Palette
 * @property {number[]} background red, green and blue, from 0 to 1
 * @property {number[]} grid
 * @property {number[]} sparse the density map's colour for a cell with one entity
 * @property {number[]} dense the density map's colour for the fullest cells
 * @property {[number, number]} lumaRange the range of brightness that stands out against the colours above
 * @property {string} halo the outline around marks
 * @property {string} plate the rectangle behind text
 * @property {string} trail
 * @property {string} accent
 * @property {string} match
 */

/** @param {number} hex */
const rgb = (hex) => [hex >> 16, (hex >> 8) & 255, hex & 255].map((channel) => channel / 255);

/** @type {Palette} */
export const DARK = {
  background: rgb(0x0b0e13),
  grid: rgb(0x8fa3c0),
  sparse: rgb(0x1b2b45),
  dense: rgb(0x4f86b0),
  lumaRange: [0.36, 1],
  halo: "#0b0e13e0",
  plate: "#0b0e13",
  trail: "#ffb454",
  accent: "#ffffff",
  match: "#ff7ad9",
};

/** @type {Palette} */
export const LIGHT = {
  background: rgb(0xfbfcfd),
  grid: rgb(0x33445c),
  sparse: rgb(0xdbe6f4),
  dense: rgb(0x7fa6d2),
  lumaRange: [0, 0.42],
  halo: "#fbfcfde8",
  plate: "#fbfcfd",
  trail: "#c25e00",
  accent: "#10151d",
  match: "#c2188f",
};

/** Pooled entities arrive in dark grey, which would stand out most on a light background. They are shown faded. */
export const DIMMED = { grey: 64, shownAs: 128, opacity: 0.4 };

/** @param {ArrayLike<number>} color */
export function isDimmed(color) {
  return color[0] === DIMMED.grey && color[1] === DIMMED.grey && color[2] === DIMMED.grey;
}

/**
 * Returns an item's colour for CSS, with the same adjustments as the shader in shapes.js makes.
 * @param {Uint8Array | number[]} color
 * @param {Palette} palette
 */
export function legible([r, g, b, a], { lumaRange: [lo, hi] }) {
  if (isDimmed([r, g, b])) {
    const grey = DIMMED.shownAs;
    return `rgb(${grey} ${grey} ${grey} / ${DIMMED.opacity})`;
  }
  const luma = (0.299 * r + 0.587 * g + 0.114 * b) / 255;
  const lift = luma < lo ? (lo - luma) / (1 - luma) : 0;
  const dim = luma > hi ? hi / luma : 1;
  const channels = [r, g, b].map((channel) => (channel + (255 - channel) * lift) * dim);
  return `rgb(${channels.join(" ")} / ${a / 255})`;
}
