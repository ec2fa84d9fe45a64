// Draws the mechanism: rods, springs and bobs, with a trail, a ghost and vectors.

import { canvas, input, showLegend } from "./dom.js";
import { apart } from "./gestures.js";
import { LINES } from "./palette.js";
import { Sheet } from "./plot.js";

/** @typedef {import("./tape.js").Tape} Tape */
/** @typedef {import("./types.js").Body} Body */

const TRAIL_SECONDS = 3;
/** A length's grip sits this far along its rod. */
export const GRIP = 0.5;
const VECTORS = new Map([
  ["velocity", { words: "velocity", colour: "#009e73" }],
  ["weight", { words: "weight", colour: "#e69f00" }],
  ["rod", { words: "rod's force", colour: "#cc79a7" }],
  ["net", { words: "net force", colour: "#d55e00" }],
]);

/** @type {(a: number[], b: number[]) => number} */
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
/** @type {(a: number[], b: number[], share: number) => number[]} */
export const between = (a, b, share) => a.map((value, i) => value + share * (b[i] - value));

export class Stage {
  constructor() {
    this.canvas = canvas("stage");
    /** Where a mechanism in space is seen from, in radians. */
    this.azimuth = 0.5;
    this.elevation = 0.35;
    /** The directions in space of the screen's axes. */
    this.right = [1, 0];
    this.up = [0, 1];
    /** The distance from the origin to the stage's edge; 0 until a motion sets it. */
    this.extent = 0;
    this.pixels = 1;
    this.centre = [0, 0];
    /** The scale holds still under the user's hand. */
    this.held = false;
    /** The largest so far, which set the scales. */
    this.largest = { reach: 0, velocity: 0, force: 0 };
    /** @type {{position: number[], anchor: number[]}[]} The bodies as they were last drawn. */
    this.drawn = [];
  }

  /** @param {boolean} newModel */
  restart(newModel) {
    this.largest = { reach: 0, velocity: 0, force: 0 };
    if (newModel) this.extent = 0;
  }

  /** @param {number[]} point */
  project(point) {
    return [this.centre[0] + this.pixels * dot(point, this.right), this.centre[1] - this.pixels * dot(point, this.up)];
  }

  /**
   * The distances from the origin along `right` and `up` of a place on the screen.
   * @param {number[]} place
   */
  unproject([x, y]) {
    return [(x - this.centre[0]) / this.pixels, (this.centre[1] - y) / this.pixels];
  }

  /**
   * @param {Tape} tape
   * @param {Body[]} bodies
   * @param {string} ghostWords
   */
  draw(tape, bodies, ghostWords) {
    const { quantities, dimensions, vectors, pace } = tape.layout;
    /** @type {(values: Float64Array, slot: number) => number[]} */
    const point = (values, slot) => [...values.subarray(quantities.length + slot * dimensions).subarray(0, dimensions)];
    const places = (/** @type {Float64Array} */ values) =>
      bodies.map((_, b) => ({ position: point(values, 2 * b), anchor: point(values, 2 * b + 1) }));
    const vectorsOf = (/** @type {Float64Array} */ values) =>
      vectors.map((name, v) => ({ name, vector: point(values, 2 * bodies.length + v) }));

    // What is about to come sets the scales too, so that they seldom change.
    for (let i = tape.index; i < tape.samples.length; i += 16) {
      this.measure(places(tape.samples[i].orbit), vectorsOf(tape.samples[i].orbit));
    }
    const sheet = new Sheet(this.canvas);
    this.aim(sheet, dimensions);
    const now = tape.now();
    this.drawn = places(now.orbit);
    if (dimensions === 3) this.drawSphere(sheet, this.drawn[0]);
    const trail = tape.recent(TRAIL_SECONDS * pace * (dimensions === 3 ? 5 : 1), dimensions === 3 ? 3 : 1);
    const colourOf = (/** @type {number} */ b) => LINES[bodies.slice(0, b).filter((body) => body.moves).length % LINES.length];
    bodies.forEach((body, b) => {
      if (body.moves && !body.ghost) drawTrail(sheet, trail.map(({ orbit }) => this.project(point(orbit, 2 * b))), colourOf(b));
    });
    const { muted } = sheet.colours;
    if (now.ghost) this.drawBodies(sheet, bodies, places(now.ghost), (b) => (bodies[b].moves && !bodies[b].ghost ? muted : ""), true);
    this.drawBodies(sheet, bodies, this.drawn, (b) => (bodies[b].ghost ? colourOf(b) : ""), true);
    this.drawBodies(sheet, bodies, this.drawn, (b) => (bodies[b].ghost ? "" : bodies[b].moves ? colourOf(b) : muted), false);

    const legend = bodies.flatMap((body, b) => (bodies.length > 1 && body.moves ? [{ colour: colourOf(b), words: body.name }] : []));
    if (now.ghost) legend.push({ colour: muted, words: ghostWords });
    for (const { name, vector } of vectorsOf(now.orbit)) {
      const style = VECTORS.get(name);
      if (!style || !input(name === "velocity" ? "velocity" : "forces").checked) continue;
      const { position } = this.drawn[bodies.findIndex((body) => body.moves)];
      const scale = (0.4 * this.extent) / (this.largest[name === "velocity" ? "velocity" : "force"] || 1);
      drawArrow(sheet, this.project(position), this.project(position.map((value, i) => value + scale * vector[i])), style.colour);
      legend.push(style);
    }
    showLegend("stage-legend", legend);
  }

  /**
   * @param {{position: number[], anchor: number[]}[]} places
   * @param {{name: string, vector: number[]}[]} vectors
   */
  measure(places, vectors) {
    const grow = (/** @type {"reach" | "velocity" | "force"} */ name, /** @type {number} */ size) => {
      if (size > this.largest[name] && size < Infinity) this.largest[name] = size;
    };
    for (const { position, anchor } of places) grow("reach", Math.hypot(...anchor) + apart(position, anchor));
    for (const { name, vector } of vectors) grow(name === "velocity" ? name : "force", Math.hypot(...vector));
  }

  /**
   * The scale changes only when the mechanism no longer suits it, so that a longer rod looks longer.
   * @param {Sheet} sheet
   * @param {number} dimensions
   */
  aim(sheet, dimensions) {
    const reach = this.largest.reach || 1;
    if (this.extent === 0) this.extent = 1.4 * reach;
    const suitable = Math.min(Math.max(this.extent, 1.2 * reach), 4 * reach);
    if (!this.held) this.extent = suitable;
    this.pixels = Math.min(sheet.width, sheet.height) / (2 * this.extent);
    this.centre = [sheet.width / 2, 0.46 * sheet.height];
    const [sin, cos] = [Math.sin(this.azimuth), Math.cos(this.azimuth)];
    const tilt = Math.sin(this.elevation);
    this.right = dimensions === 3 ? [cos, sin, 0] : [1, 0];
    this.up = dimensions === 3 ? [-sin * tilt, cos * tilt, Math.cos(this.elevation)] : [0, 1];
  }

  /**
   * The sphere that the first body moves on, and its shadow on a floor.
   * @param {Sheet} sheet
   * @param {{position: number[], anchor: number[]}} body
   */
  drawSphere(sheet, { position, anchor }) {
    const radius = apart(position, anchor);
    const turn = Array.from({ length: 49 }, (_, i) => (i * Math.PI) / 24);
    /** @type {(down: number, round: number) => number[]} */
    const on = (down, round) => {
      const direction = [Math.sin(down) * Math.cos(round), Math.sin(down) * Math.sin(round), -Math.cos(down)];
      return this.project(direction.map((value, i) => anchor[i] + radius * value));
    };
    for (let k = 1; k < 6; k++) sheet.line(turn.map((round) => on((k * Math.PI) / 6, round)), k === 3 ? sheet.colours.line : sheet.colours.grid);
    for (let k = 0; k < 4; k++) sheet.line(turn.map((down) => on(down, (k * Math.PI) / 4)), sheet.colours.grid);
    const floor = anchor[2] - radius;
    const shadow = this.project([position[0], position[1], floor]);
    sheet.line(turn.map((round) => this.project([radius * Math.cos(round), radius * Math.sin(round), floor])), sheet.colours.line);
    sheet.line([this.project(anchor), on(0, 0), shadow, this.project(position)], sheet.colours.line);
    sheet.dot(shadow, 4, sheet.colours.line);
  }

  /**
   * @param {Sheet} sheet
   * @param {Body[]} bodies
   * @param {{position: number[], anchor: number[]}[]} places
   * @param {(body: number) => string} colourOf Empty for a body that is left out.
   * @param {boolean} faint
   */
  drawBodies(sheet, bodies, places, colourOf, faint) {
    const { ink, card, muted } = sheet.colours;
    const ends = places.map(({ position, anchor }) => [this.project(anchor), this.project(position)]);
    const shown = bodies.map((body, b) => ({ body, colour: colourOf(b), ends: ends[b] })).filter(({ colour }) => colour);
    sheet.pen.globalAlpha = faint ? 0.45 : 1;
    for (const { body, colour, ends: [anchor, position] } of shown) {
      if (body.spring >= 0) drawSpring(sheet, between(anchor, position, 0.72), between(ends[body.spring][0], ends[body.spring][1], 0.72), muted);
      if (body.shape === "rigid") sheet.line([anchor, between(anchor, position, 1.3)], colour, 22);
      if (body.moves) sheet.line([anchor, position], faint ? colour : ink, 2);
      if (body.moves) sheet.dot(anchor, 4, ink);
    }
    for (const { body, colour, ends: [anchor, position] } of shown) {
      sheet.dot(position, body.moves && body.shape === "bob" ? 13 : 7, body.shape === "rigid" ? ink : colour, card);
      if (body.length && !faint) sheet.dot(between(anchor, position, GRIP), 5, card, ink);
    }
    sheet.pen.globalAlpha = 1;
  }
}

/**
 * A line that fades towards its beginning.
 * @param {Sheet} sheet
 * @param {(number[] | null)[]} points
 * @param {string} colour
 */
export function drawTrail(sheet, points, colour, width = 1.5) {
  const parts = 10;
  const size = Math.ceil(points.length / parts);
  sheet.pen.lineCap = "butt";
  for (let part = 0; part < parts; part++) {
    sheet.pen.globalAlpha = 0.8 - 0.07 * part;
    sheet.line(points.slice(Math.max(points.length - (part + 1) * size - 1, 0), Math.max(points.length - part * size, 0)), colour, width);
  }
  Object.assign(sheet.pen, { globalAlpha: 1, lineCap: "round" });
}

/** @type {(sheet: Sheet, from: number[], to: number[], colour: string) => void} */
function drawSpring(sheet, from, to, colour) {
  const length = apart(from, to) || 1;
  const side = [(from[1] - to[1]) / length, (to[0] - from[0]) / length];
  const coils = Array.from({ length: 14 }, (_, i) =>
    between(from, to, 0.15 + (0.7 * (i + 0.5)) / 14).map((value, d) => value + (i % 2 === 0 ? 6 : -6) * side[d]),
  );
  sheet.line([from, between(from, to, 0.15), ...coils, between(from, to, 0.85), to], colour, 1.5);
}

/** @type {(sheet: Sheet, from: number[], to: number[], colour: string) => void} */
function drawArrow(sheet, from, to, colour) {
  const length = apart(from, to);
  if (!(length > 2)) return;
  const [x, y] = from.map((value, i) => ((value - to[i]) * Math.min(9, length)) / length);
  const barb = (/** @type {number} */ side) => [to[0] + x + side * y, to[1] + y - side * x];
  sheet.line([from, to, null, barb(0.45), to, barb(-0.45)], colour, 2.2);
}
