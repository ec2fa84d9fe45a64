// The values of one job that have arrived so far.

import { frames } from "./server.js";

/** @typedef {import("./types.js").Frame} Frame */
/** @typedef {import("./types.js").Numbers} Numbers */

export class Picture {
  /** @param {Frame} frame The one that holds the grid. */
  constructor({ header, arrays }) {
    /** @type {import("./types.js").Tables} The job, with its defaults filled in. */
    this.job = header.grid;
    /** @type {boolean} */
    this.preview = header.preview;
    /** @type {boolean} */
    this.interpreted = header.interpreted;
    /** @type {boolean} Each orbit has a twin. */
    this.twin = header.twin;
    /** @type {import("./types.js").Variable[]} What the variables are. */
    this.described = header.variables;
    this.names = [...arrays.keys()];
    this.coordinates = [...arrays.values()];
    /** Points are numbered down each column in turn. */
    this.columns = this.coordinates[0]?.length ?? 1;
    this.rows = this.coordinates[1]?.length ?? 1;
    this.known = new Uint8Array(this.columns * this.rows);
    this.count = 0;
    this.done = false;
    /** @type {Map<string, Float64Array>} */
    this.variables = new Map();
    /** @type {import("./types.js").Attractor[]} */
    this.attractors = [];
  }

  /** @param {Frame} frame */
  add({ header, arrays }) {
    const points = /** @type {Numbers} */ (arrays.get("point"));
    for (const [name, values] of arrays) {
      if (name === "point" || points.length === 0) continue;
      const width = values.length / points.length;
      const all = this.variables.get(name) ?? new Float64Array(width * this.known.length).fill(NaN);
      this.variables.set(name, all);
      for (let i = 0; i < points.length; i++) {
        for (let k = 0; k < width; k++) all[points[i] * width + k] = values[i * width + k];
      }
    }
    for (const point of points) {
      this.count += 1 - this.known[point];
      this.known[point] = 1;
    }
    this.attractors = header.attractors ?? [];
    this.done = header.done;
  }

  /**
   * A variable's values for all points, and how many each point has.
   * @param {string} name
   */
  variable(name) {
    const values = this.variables.get(name) ?? new Float64Array(this.known.length).fill(NaN);
    return { values, width: values.length / this.known.length };
  }

  /**
   * Every point's first value of a variable. In a list, such as of exponents, that is the largest.
   * @param {string} name
   */
  firstValues(name) {
    const { values, width } = this.variable(name);
    return width === 1 ? values : values.filter((_, i) => i % width === 0);
  }

  /**
   * A point's first value of a variable.
   * @param {string} name
   */
  value(name, point = 0) {
    const { values, width } = this.variable(name);
    return values[point * width];
  }

  /**
   * The computed point that stands for this cell, from the finest lattice that has one, or -1.
   * @param {number} column
   * @param {number} row
   */
  nearest(column, row) {
    const { columns, rows, known } = this;
    for (let stride = 1; stride < 2 * Math.max(columns, rows); stride *= 2) {
      const i = Math.min(column + (stride >> 1), columns - 1) & -stride;
      const j = Math.min(row + (stride >> 1), rows - 1) & -stride;
      if (known[i * rows + j]) return i * rows + j;
    }
    return -1;
  }
}

/**
 * Yields a picture each time that it has grown: previews perhaps, and then the job's own.
 * @param {object} request
 * @param {AbortSignal} signal
 * @param {(warning: string) => void} [warn]
 */
export async function* pictures(request, signal, warn) {
  let picture;
  for await (const frame of frames("map", request, signal)) {
    if (frame.header.warning) {
      warn?.(frame.header.warning);
    } else if (frame.header.grid) {
      picture = new Picture(frame);
    } else if (picture) {
      picture.add(frame);
      yield picture;
    }
  }
}
