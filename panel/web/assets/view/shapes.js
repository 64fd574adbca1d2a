// Draws a frame's shapes with one instanced call for each kind. The bytes from the socket are the
// instance buffer, and every segment becomes a quad, since WebGL's own lines are one pixel wide.

import { Items, Offset, Shape } from "../items.js";
import { Program } from "./gl.js";
import { outline } from "./outlines.js";
import { DIMMED } from "./palette.js";

/** @import { Camera } from "./camera.js" */
/** @import { Palette } from "./palette.js" */

/** The shapes that become a dot when they are too small to show their lines. */
const BODIES = [Shape.SPHERE, Shape.CIRCLE, Shape.CAPSULE];
/** A dot's radius. */
const DOT_PIXELS = 2.5;
/** A dot's radius in a crowd, where full-size dots would hide the density map. */
const CROWD_DOT_PIXELS = 1.4;
/** More items of one shape than this are a crowd. */
const CROWD = 2000;

const VERTEX = `
layout(location = 0) in vec4 from;
layout(location = 1) in vec4 to;
layout(location = 2) in vec2 corner; // which end of the segment, and which side
layout(location = 3) in vec4 body;   // position and radius
layout(location = 4) in vec3 a;      // end, axis, first axis, or yaw and angle
layout(location = 5) in vec3 b;      // half height, or second axis
layout(location = 6) in vec4 color;

uniform float shape, orbit, eyeDistance, unitsPerPixel, thickness, pixelRatio;
uniform float dotPixels; // the minimum radius, so that an entity is visible from any distance
uniform vec2 halfSize, lumaRange;
uniform vec3 target, right, top, gaze, up, groundU, groundV;

out vec4 tint;
out vec3 edge; // in device pixels: xy is the offset from the middle of the line or dot, and z is its half width

const float NEAR = 0.01;

float depthOf(vec3 p) { return 1.0 + orbit * dot(p, gaze) / eyeDistance; }

vec3 across(vec3 direction, vec3 normal, vec3 otherwise) {
  vec3 side = cross(direction, normal);
  return dot(side, side) > 1e-12 ? normalize(side) : otherwise;
}

// Returns a template point's position relative to the camera's target.
vec3 positionOf(vec4 p) {
  vec3 centre = body.xyz - target;
  int kind = int(shape);
  if (kind == ${Shape.LINE} || kind == ${Shape.ARROW}) { // x is along the shaft, y across it
    vec3 shaft = a - body.xyz;
    float reach = length(shaft);
    return centre + shaft * p.x + across(shaft / max(reach, 1e-30), up, groundU) * reach * p.y;
  }
  float radius = max(abs(body.w), dotPixels * unitsPerPixel * depthOf(centre));
  if (kind == ${Shape.CIRCLE}) return centre + (a * p.x + b * p.y) * radius;
  if (kind == ${Shape.SECTOR}) { // x is a fraction of the opening angle, y of the radius; z marks an edge
    float angle = a.x + a.y * p.x;
    float reach = p.z > 0.0 && a.y > 6.28318 ? 1.0 : p.y;
    return centre + (groundU * cos(angle) + groundV * sin(angle)) * radius * reach;
  }
  // A sphere is a capsule without a shaft: x, y and z are on a cap, and w says which cap.
  vec3 axis = kind == ${Shape.CAPSULE} ? a : up;
  float halfHeight = kind == ${Shape.CAPSULE} ? b.x : radius;
  float cap = min(radius, halfHeight);
  vec3 u = across(axis, vec3(0, 0, 1), vec3(1, 0, 0));
  return centre + (u * p.x + cross(axis, u) * p.y) * radius + axis * (cap * p.z + (halfHeight - cap) * p.w);
}

vec2 pixelOf(vec3 p) { return vec2(dot(p, right), dot(p, top)) / (unitsPerPixel * depthOf(p)); }

// Keeps yellow legible on white, and blue on black. It must match legible in palette.js.
vec3 legible(vec3 rgb) {
  float luma = dot(rgb, vec3(0.299, 0.587, 0.114));
  if (luma < lumaRange.x) return mix(rgb, vec3(1), (lumaRange.x - luma) / (1.0 - luma));
  return luma > lumaRange.y ? rgb * lumaRange.y / luma : rgb;
}

void main() {
  tint = vec4(legible(color.rgb), color.a);
  bool dimmed = round(color.rgb * 255.0) == vec3(${DIMMED.grey});
  if (dimmed) tint = vec4(vec3(${DIMMED.shownAs}) / 255.0, ${DIMMED.opacity});
  gl_Position = vec4(2, 2, 2, 1); // out of sight, unless it is set below

  // A body too small to show its lines is one dot, made of its first quad.
  vec3 centre = body.xyz - target;
  float size = int(shape) == ${Shape.CAPSULE} ? max(abs(body.w), b.x) : abs(body.w);
  bool solid = ${BODIES.map((body) => `int(shape) == ${body}`).join(" || ")};
  if (solid && size < dotPixels * unitsPerPixel * depthOf(centre)) {
    float reach = dotPixels + thickness / 2.0;
    edge = vec3(corner, 1) * reach * pixelRatio;
    if (gl_VertexID < 4) gl_Position = vec4((pixelOf(centre) + corner * reach) / halfSize, 0, 1);
    return;
  }

  // Clip the segment to the near plane.
  vec3 p = positionOf(from);
  vec3 q = positionOf(to);
  float pDepth = depthOf(p);
  float qDepth = depthOf(q);
  if (max(pDepth, qDepth) < NEAR) return;
  if (pDepth < NEAR) p = mix(p, q, (NEAR - pDepth) / (qDepth - pDepth));
  else if (qDepth < NEAR) q = mix(q, p, (NEAR - qDepth) / (pDepth - qDepth));

  vec2 start = pixelOf(p);
  vec2 end = pixelOf(q);
  vec2 along = distance(start, end) > 1e-4 ? normalize(end - start) : vec2(1, 0);
  float reach = thickness / 2.0 + 0.5 / pixelRatio;
  vec2 endpoint = corner.x > 0.0 ? end : start;
  vec2 overrun = along * corner.x * thickness * 0.35;
  vec2 sideways = vec2(-along.y, along.x) * corner.y * reach;
  vec2 pixel = endpoint + overrun + sideways;
  gl_Position = vec4(pixel / halfSize, 0, 1);
  edge = vec3(0, corner.y, 1) * reach * pixelRatio;
}`;

const FRAGMENT = `
in vec4 tint;
in vec3 edge;
out vec4 pixel;

void main() {
  pixel = vec4(tint.rgb, 1) * tint.a * clamp(edge.z - length(edge.xy), 0.0, 1.0);
}`;

const CORNERS = [
  [-1, -1],
  [-1, 1],
  [1, -1],
  [1, 1],
];
const TRIANGLES = [0, 1, 2, 2, 1, 3];
const VERTEX_BYTES = 40;

export class ShapeRenderer {
  #items = Items.EMPTY;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {boolean} flat whether the world is two-dimensional
   */
  constructor(gl, flat) {
    this.gl = gl;
    this.flat = flat;
    this.program = new Program(gl, VERTEX, FRAGMENT);
    this.instances = gl.createBuffer();
    this.templates = Array.from({ length: Shape.STRING }, (_, shape) => this.#template(shape));
  }

  /**
   * @param {Items} items
   * @param {Camera} camera
   * @param {Palette} palette
   * @param {number} thickness in CSS pixels
   */
  draw(items, camera, palette, thickness) {
    const { gl } = this;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.instances);
    if (items !== this.#items) gl.bufferData(gl.ARRAY_BUFFER, items.bytes, gl.STREAM_DRAW);
    this.#items = items;

    const { right, top, gaze } = camera.basis();
    const isCrowd = BODIES.some((shape) => items.counts[shape] > CROWD);
    const dotPixels = isCrowd ? CROWD_DOT_PIXELS : DOT_PIXELS;
    this.program.use({
      dotPixels,
      right,
      top,
      gaze,
      thickness,
      target: camera.target,
      orbit: camera.orbit,
      eyeDistance: camera.distance,
      unitsPerPixel: camera.unitsPerPixel,
      halfSize: [camera.width / 2, camera.height / 2],
      pixelRatio: devicePixelRatio,
      lumaRange: palette.lumaRange,
      up: camera.axes.up,
      groundU: camera.axes.ground_u,
      groundV: camera.axes.ground_v,
    });
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    for (const [shape, template] of this.templates.entries()) {
      if (!items.counts[shape]) continue;
      const start = items.first(shape) * Items.BYTES;
      gl.bindVertexArray(template.array);
      gl.vertexAttribPointer(3, 4, gl.FLOAT, false, Items.BYTES, start + Offset.POS);
      gl.vertexAttribPointer(4, 3, gl.FLOAT, false, Items.BYTES, start + Offset.A);
      gl.vertexAttribPointer(5, 3, gl.FLOAT, false, Items.BYTES, start + Offset.B);
      gl.vertexAttribPointer(6, 4, gl.UNSIGNED_BYTE, true, Items.BYTES, start + Offset.COLOR);
      this.program.use({ shape });
      // A dot needs only one quad. If every item is a dot, skip the rest of the template.
      const allDots = !camera.orbit && BODIES.includes(shape) && items.reach(shape) < dotPixels * camera.unitsPerPixel;
      const indexCount = allDots ? TRIANGLES.length : template.indices;
      gl.drawElementsInstanced(gl.TRIANGLES, indexCount, gl.UNSIGNED_SHORT, 0, items.counts[shape]);
    }
    gl.bindVertexArray(null);
    gl.disable(gl.BLEND);
  }

  /** @param {number} shape */
  #template(shape) {
    const { gl } = this;
    const segments = outline(shape, this.flat);
    const vertices = segments.flatMap(([from, to]) => CORNERS.flatMap((corner) => [...from, ...to, ...corner]));
    const indices = segments.flatMap((_, i) => TRIANGLES.map((corner) => i * CORNERS.length + corner));

    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vertices), gl.STATIC_DRAW);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint16Array(indices), gl.STATIC_DRAW);
    gl.vertexAttribPointer(0, 4, gl.FLOAT, false, VERTEX_BYTES, 0);
    gl.vertexAttribPointer(1, 4, gl.FLOAT, false, VERTEX_BYTES, 16);
    gl.vertexAttribPointer(2, 2, gl.FLOAT, false, VERTEX_BYTES, 32);
    for (let location = 0; location <= 6; location++) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribDivisor(location, location < 3 ? 0 : 1); // locations 3 and up are per instance
    }
    gl.bindVertexArray(null);
    return { array, indices: indices.length };
  }
}
