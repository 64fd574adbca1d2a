// The viewport's colours. Those of the rest of the page are in theme.css.

/**
 * @typedef {object} Palette
 * @property {number[]} paper the background, as red, green and blue from 0 to 1
 * @property {number[]} grid
 * @property {number[]} sparse where the density map has one entity in a cell
 * @property {number[]} dense where it has the most
 * @property {[number, number]} lumaRange the brightness that stands out against all of those
 * @property {string} halo around marks
 * @property {string} plate behind text
 * @property {string} trail
 * @property {string} accent
 * @property {string} match
 */

/** @param {number} hex */
const rgb = (hex) => [hex >> 16, (hex >> 8) & 255, hex & 255].map((channel) => channel / 255);

/** @type {Palette} */
export const DARK = {
  paper: rgb(0x0b0e13),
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
  paper: rgb(0xfbfcfd),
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

/** How a pooled entity's dark grey is shown, which on a light ground would be the heaviest mark. */
export const DIMMED = { grey: 64, shownAs: 128, opacity: 0.4 };

/** @param {ArrayLike<number>} color */
export function isDimmed(color) {
  return color[0] === DIMMED.grey && color[1] === DIMMED.grey && color[2] === DIMMED.grey;
}

/**
 * Returns an item's colour for CSS, as the shader in shapes.js adjusts it.
 * @param {Uint8Array | number[]} color
 * @param {Palette} palette
 */
export function legible([r, g, b, a], { lumaRange: [lo, hi] }) {
  if (isDimmed([r, g, b])) return `rgb(${`${DIMMED.shownAs} `.repeat(3)}/ ${DIMMED.opacity})`;
  const luma = (0.299 * r + 0.587 * g + 0.114 * b) / 255;
  const lift = luma < lo ? (lo - luma) / (1 - luma) : 0;
  const dim = luma > hi ? hi / luma : 1;
  return `rgb(${[r, g, b].map((channel) => (channel + (255 - channel) * lift) * dim).join(" ")} / ${a / 255})`;
}
