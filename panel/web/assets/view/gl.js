/** A linked pair of shaders. */
export class Program {
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #locations = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} vertex
   * @param {string} fragment
   */
  constructor(gl, vertex, fragment) {
    this.gl = gl;
    this.program = gl.createProgram();
    const vertexLog = this.#attach(gl.VERTEX_SHADER, vertex);
    const fragmentLog = this.#attach(gl.FRAGMENT_SHADER, fragment);
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS) && !gl.isContextLost()) {
      const logs = [vertexLog, fragmentLog];
      throw new Error(`A shader did not compile: ${logs.join(" ")} ${gl.getProgramInfoLog(this.program)}`);
    }
  }

  /**
   * Makes the program current and sets some of its float and vector uniforms.
   * @param {Record<string, number | boolean | number[]>} uniforms
   */
  use(uniforms) {
    const { gl } = this;
    gl.useProgram(this.program);
    for (const [name, value] of Object.entries(uniforms)) {
      const numbers = Array.isArray(value) ? value : [Number(value)];
      const setter = [gl.uniform1fv, gl.uniform2fv, gl.uniform3fv, gl.uniform4fv][numbers.length - 1];
      setter.call(gl, this.location(name), numbers);
    }
  }

  /** @param {string} name */
  location(name) {
    if (!this.#locations.has(name)) this.#locations.set(name, this.gl.getUniformLocation(this.program, name));
    return this.#locations.get(name) ?? null;
  }

  /**
   * Compiles and attaches a shader, and returns the compiler's log.
   * @param {number} type
   * @param {string} source
   */
  #attach(type, source) {
    const shader = this.gl.createShader(type);
    if (!shader) return "";
    this.gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
    this.gl.compileShader(shader);
    this.gl.attachShader(this.program, shader);
    return this.gl.getShaderInfoLog(shader);
  }
}
