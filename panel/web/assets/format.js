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

/**
 * Writes a value in full. One that a float32 holds has no more digits than that needs.
 * @param {number} x
 * @param {string} [unit] of a summary: "duration" for nanoseconds, or "time" for seconds since 1970
 */
export function exact(x, unit = "") {
  if (unit) return distinct([x], unit)[0];
  if (Number.isSafeInteger(x)) return count(x);
  if (Math.fround(x) !== x) return short(x, 10);
  let digits = 1;
  while (Math.fround(Number(x.toPrecision(digits))) !== x) digits++;
  return short(x, digits);
}

/**
 * Writes the labels of an axis, with enough digits to show how they differ.
 * @param {number[]} values
 * @param {string} [unit] as for exact
 */
export function distinct(values, unit = "") {
  if (unit === "time") return values.map((x) => new Date(x * 1000).toJSON() ?? String(x));
  const sorted = [...new Set(values)].sort((a, b) => a - b);
  const gap = Math.min(...sorted.slice(1).map((x, i) => x - sorted[i]));
  const largest = Math.max(...values.map(Math.abs));
  const digits = Math.min(Math.max(Math.ceil(Math.log10(largest / gap)) + 2, 5), 17);
  if (unit !== "duration") return values.map((x) => (Number.isSafeInteger(x) ? count(x) : short(x, digits)));
  const power = Math.min(Math.floor(Math.log10(Math.max(largest, 1)) / 3), 3);
  return values.map((x) => `${short(x / 1000 ** power, digits)} ${["ns", "µs", "ms", "s"][power]}`);
}

/**
 * Reads a whole number as people type it, such as 1,053.
 * @param {string} text
 */
export function parseWhole(text) {
  return /^\s*-?(\d+|\d{1,3}([,_]\d{3})+)\s*$/.test(text) ? BigInt(text.replace(/[,_\s]/g, "")) : undefined;
}

/**
 * Splits a list at its commas, but for those within brackets.
 * @param {string} text
 */
export function splitList(text) {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth += Number("([".includes(character)) - Number(")]".includes(character));
    if (character === "," && depth <= 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 0.001) return `${Math.round(ms * 1e6)} ns`;
  return ms < 0.1 ? `${Math.round(ms * 1000)} µs` : `${ms.toFixed(ms < 10 ? 2 : 0)} ms`;
}

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(n, 1)) / 10));
  return power ? `${(n / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB` : `${n} B`;
}
