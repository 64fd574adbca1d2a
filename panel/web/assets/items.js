/** @import { Vec } from "./types.js" */

/** The shapes, numbered as in package drawq. */
export const Shape = { SPHERE: 0, LINE: 1, ARROW: 2, CIRCLE: 3, CAPSULE: 4, SECTOR: 5, STRING: 6 };

/** Byte offsets within an item; wire.go writes them. */
export const Offset = {
  POS: 0,
  RADIUS: 12,
  A: 16,
  B: 28,
  COLOR: 40,
  ENTITY: 44,
  UID: 48,
  CATEGORY: 56,
  NEGATIVE: 58,
  OVERLAY: 59,
};

const decoder = new TextDecoder();

/** A frame's items, grouped by shape and read in place. */
export class Items {
  static BYTES = 60;
  static EMPTY = new Items([0, 0, 0, 0, 0, 0, 0], new Uint8Array(), new Uint8Array());

  /**
   * @param {number[]} counts how many there are of each shape
   * @param {Uint8Array} bytes
   * @param {Uint8Array} texts
   */
  constructor(counts, bytes, texts) {
    this.counts = counts;
    this.bytes = bytes;
    this.texts = texts;
    this.length = counts.reduce((sum, n) => sum + n);
    this.data = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  /**
   * Returns the index of a shape's first item.
   * @param {number} shape
   */
  first(shape) {
    return this.counts.slice(0, shape).reduce((sum, n) => sum + n, 0);
  }

  /**
   * @param {number} i
   * @returns {Vec}
   */
  position(i) {
    const at = i * Items.BYTES + Offset.POS;
    return [this.data.getFloat32(at, true), this.data.getFloat32(at + 4, true), this.data.getFloat32(at + 8, true)];
  }

  /** @param {number} i */
  radius(i) {
    return Math.abs(this.data.getFloat32(i * Items.BYTES + Offset.RADIUS, true));
  }

  /** @param {number} i */
  color(i) {
    const at = i * Items.BYTES + Offset.COLOR;
    return this.bytes.subarray(at, at + 4);
  }

  /** @param {number} i */
  entity(i) {
    return this.data.getUint32(i * Items.BYTES + Offset.ENTITY, true);
  }

  /** @param {number} i */
  category(i) {
    return this.data.getUint16(i * Items.BYTES + Offset.CATEGORY, true);
  }

  /** @param {number} i */
  uid(i) {
    const bits = this.data.getBigUint64(i * Items.BYTES + Offset.UID, true);
    const isNegative = this.bytes[i * Items.BYTES + Offset.NEGATIVE];
    return String(isNegative ? BigInt.asIntN(64, bits) : bits);
  }

  /**
   * Reports whether a string item is an overlay row. Layers can draw strings too.
   * @param {number} i
   */
  isOverlay(i) {
    return this.bytes[i * Items.BYTES + Offset.OVERLAY] > 0;
  }

  /**
   * Returns the index of the overlay that a string item comes from, or a negative number.
   * @param {number} i
   */
  overlay(i) {
    return this.bytes[i * Items.BYTES + Offset.OVERLAY] - 2;
  }

  /**
   * Returns how far the largest sphere, circle or capsule reaches from its centre.
   * @param {number} shape
   */
  reach(shape) {
    let largest = 0;
    const first = this.first(shape);
    const end = first + this.counts[shape];
    for (let i = first; i < end; i++) {
      const halfHeight = shape === Shape.CAPSULE ? this.data.getFloat32(i * Items.BYTES + Offset.B, true) : 0;
      largest = Math.max(largest, this.radius(i), halfHeight);
    }
    return largest;
  }

  /**
   * Returns the radius of an entity's capsule or sphere, or 0.
   * @param {number} entity
   */
  radiusOf(entity) {
    for (const shape of [Shape.CAPSULE, Shape.SPHERE]) {
      const first = this.first(shape);
      for (let i = first; i < first + this.counts[shape]; i++) {
        if (this.entity(i) === entity) return this.radius(i);
      }
    }
    return 0;
  }

  /**
   * Returns the corners of a box around the items, if there are any.
   * @returns {[Vec, Vec] | undefined}
   */
  bounds() {
    if (!this.length) return undefined;
    const lo = this.position(0);
    const hi = this.position(0);
    for (let i = 0; i < this.length; i++) {
      for (const [axis, x] of this.position(i).entries()) {
        lo[axis] = Math.min(lo[axis], x - this.radius(i));
        hi[axis] = Math.max(hi[axis], x + this.radius(i));
      }
    }
    return [lo, hi];
  }

  /** @param {number} i a string item */
  text(i) {
    const at = i * Items.BYTES + Offset.A;
    const start = this.data.getUint32(at, true);
    const length = this.data.getUint32(at + 4, true);
    return decoder.decode(this.texts.subarray(start, start + length));
  }
}
