// Formats numbers for people, and parses what they type.

const integerFormat = new Intl.NumberFormat("en-US");

/** @param {number | string} n a string holds a 64-bit integer */
export function count(n) {
  return integerFormat.format(typeof n === "string" ? BigInt(n) : n);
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
 * Rounds a number, and uses an exponent if it is very large or very small.
 * @param {number} x
 * @param {number} [digits] how many significant digits to keep
 */
export function short(x, digits = 5) {
  const rounded = Number(x.toPrecision(digits));
  const isExtreme = Math.abs(x) >= 1e9 || Math.abs(x) < 1e-4;
  return rounded !== 0 && isExtreme ? rounded.toExponential() : String(rounded);
}

/**
 * Formats a value in full. A value that fits a float32 gets the fewest digits that identify that float32.
 * @param {number} x
 * @param {string} [unit] a summary's unit: "duration" for nanoseconds, or "time" for seconds since 1970
 */
export function exact(x, unit = "") {
  if (unit) return distinctLabels([x], unit)[0];
  if (Number.isSafeInteger(x)) return count(x);
  if (Math.fround(x) !== x) return short(x, 10);
  let digits = 1;
  while (Math.fround(Number(x.toPrecision(digits))) !== x) digits++;
  return short(x, digits);
}

/**
 * Formats several values, such as the labels of an axis, with enough digits to tell them apart.
 * @param {number[]} values
 * @param {string} [unit] as for exact
 */
export function distinctLabels(values, unit = "") {
  if (unit === "time") return values.map((x) => new Date(x * 1000).toJSON() ?? String(x));
  const sorted = [...new Set(values)].sort((a, b) => a - b);
  const smallestGap = Math.min(...sorted.slice(1).map((x, i) => x - sorted[i]));
  const largest = Math.max(...values.map(Math.abs));
  const digitsNeeded = Math.ceil(Math.log10(largest / smallestGap)) + 2;
  const digits = Math.min(Math.max(digitsNeeded, 5), 17);
  if (unit !== "duration") return values.map((x) => (Number.isSafeInteger(x) ? count(x) : short(x, digits)));
  const power = Math.min(Math.floor(Math.log10(Math.max(largest, 1)) / 3), 3);
  const suffix = ["ns", "µs", "ms", "s"][power];
  return values.map((x) => `${short(x / 1000 ** power, digits)} ${suffix}`);
}

/**
 * Reads a whole number as people type it, such as 1,053.
 * @param {string} text
 */
export function parseWhole(text) {
  if (!/^\s*-?(\d+|\d{1,3}([,_]\d{3})+)\s*$/.test(text)) return undefined;
  return BigInt(text.replace(/[,_\s]/g, ""));
}

/**
 * Splits a list at each comma that is not inside brackets.
 * @param {string} text
 */
export function splitList(text) {
  const parts = [""];
  let depth = 0;
  // A token is a quoted string or one character.
  for (const [token] of text.matchAll(/"(?:\\.|[^"\\])*"|`[^`]*`|./gs)) {
    if (token === "(" || token === "[") depth++;
    if (token === ")" || token === "]") depth--;
    if (token === "," && depth <= 0) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 0.001) return `${Math.round(ms * 1e6)} ns`;
  if (ms < 0.1) return `${Math.round(ms * 1000)} µs`;
  return `${ms.toFixed(ms < 10 ? 2 : 0)} ms`;
}

/**
 * Says how far a question about many ticks has come.
 * @param {number} progress from 0 to 1, or negative while it awaits its turn
 */
export function progressText(progress) {
  return progress < 0
    ? "waiting for another question to end…"
    : `reading the recording… ${Math.floor(progress * 100)}%`;
}

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(n, 1)) / 10));
  if (!power) return `${n} B`;
  const prefix = "KMGT"[power - 1];
  return `${(n / 1024 ** power).toFixed(1)} ${prefix}iB`;
}

/**
 * Returns a function that shortens the names of worlds, since a long name is otherwise cut just where it differs. It
 * keeps only the folders that tell a file from the others, and drops a long start that it shares with some of them.
 * @param {string[]} names
 * @returns {(name: string) => string}
 */
export function shortener(names) {
  const maxLength = 28;
  const contextLength = 8;
  /** @param {string} name */
  const tailOf = (name) => {
    const tails = [...name.matchAll(/[/\\]/g)].map(({ index }) => name.slice(index)).reverse();
    const unique = tails.find((tail) => names.every((other) => other === name || !`/${other}`.endsWith(tail)));
    return unique?.slice(1) || name;
  };
  return (name) => {
    const tail = tailOf(name);
    if (tail.length <= maxLength) return tail;
    const letters = [...tail];
    const shared = names.map((other) => [...tailOf(other)].findIndex((letter, i) => letter !== letters[i]));
    const dropped = Math.min(...shared.filter((length) => length > contextLength)) - contextLength;
    return Number.isFinite(dropped) ? `…${letters.slice(dropped).join("")}` : tail;
  };
}

/**
 * Turns a message of the server's into a sentence. A name at its start, such as a file's, keeps its case.
 * @param {string} text
 */
export function sentence(text) {
  const capitalized = text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return text && `${capitalized.replace(/\.$/, "")}.`;
}
