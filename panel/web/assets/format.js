// Numbers as people read them.

const whole = new Intl.NumberFormat("en-US");

/** @param {number | string} n a string holds a 64-bit integer */
export function count(n) {
  return whole.format(typeof n === "string" ? BigInt(n) : n);
}

/**
 * @param {number} n
 * @param {string} one
 * @param {string} [many]
 */
export function plural(n, one, many = `${one}s`) {
  return `${count(n)} ${n === 1 ? one : many}`;
}

/**
 * @param {number} x
 * @param {number} [digits] significant ones
 */
export function short(x, digits = 5) {
  const rounded = Number(x.toPrecision(digits));
  return rounded !== 0 && (Math.abs(x) >= 1e9 || Math.abs(x) < 1e-4) ? rounded.toExponential() : String(rounded);
}

/** @param {number} ms */
export function duration(ms) {
  return ms < 0.1 ? `${Math.round(ms * 1000)} µs` : `${ms.toFixed(ms < 10 ? 2 : 0)} ms`;
}

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(n, 1)) / 10));
  return power ? `${(n / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB` : `${n} B`;
}
