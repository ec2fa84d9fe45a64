// The branches and bifurcations of [continuation], over a diagram or over a map of two parameters.

import { element } from "./dom.js";
import { LINES } from "./palette.js";
import { clearProblem, showProblem, showWarning } from "./problems.js";
import { frames } from "./server.js";
import { hasSkeleton, skeletonJob } from "./view.js";

/** @typedef {import("./plot.js").Plot} Plot */
/** @typedef {import("./types.js").Numbers} Numbers */
/** @typedef {import("./dom.js").LegendEntry} LegendEntry */

/** By `special_kind`, from 1. A curve's colour is none of a map's. */
const KINDS = [
  { words: "fold", colour: LINES[2], curve: "#ffe81a" },
  { words: "period doubling", colour: LINES[4], curve: "#ffffff" },
  { words: "torus", colour: LINES[3], curve: "#ff4dff" },
  { words: "branch point", colour: LINES[5], curve: "#00f0f0" },
  { words: "Hopf", colour: LINES[1], curve: "#8cff1a" },
];
/** The view must rest for so many milliseconds first, so that the map gets the cores. */
const PAUSE = 300;
/** Among more branches than this, those that are never stable over a few pixels are faint. */
const FEW_BRANCHES = 12;
const DASHES = [5, 4];

export class Skeleton {
  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
    this.work = new AbortController();
    /** The request that is being answered, or has been; and all of it but the ranges. */
    this.asked = "";
    this.family = "";
    /** @type {Map<string, Numbers> | null} The result's variables. */
    this.tables = null;
  }

  stop() {
    this.work.abort();
    this.asked = "";
    element("skeleton-status").textContent = "";
    clearProblem("skeleton");
  }

  /** @param {import("./types.js").Scene} scene */
  async show({ view, model }) {
    const state = view.kind === "diagram" ? view.shown : model.states[0].name;
    const request = hasSkeleton(view, model) && { ...skeletonJob(view, model), state };
    if (JSON.stringify(request) === this.asked) return;
    this.stop();
    this.asked = JSON.stringify(request);
    const names = view.axes.map(({ name }) => name);
    const family = JSON.stringify(request && { ...request, job: { ...request.job, sweep: names } });
    if (family !== this.family) Object.assign(this, { family, tables: null });
    if (!request) return;
    const { signal } = (this.work = new AbortController());
    element("skeleton-status").textContent = "Following branches…";
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    try {
      for await (const { header, arrays } of frames("skeleton", request, signal)) {
        if (header.warning ?? header.remarks[0]) showWarning(header.warning ?? header.remarks[0]);
        if (arrays.size > 0) this.tables = arrays;
      }
      const [noun, plural] = names.length > 1 ? ["curve", "curves"] : ["branch", "branches"];
      const { length } = this.column(`${noun}_number`);
      element("skeleton-status").textContent = `${length} ${length === 1 ? noun : plural}`;
    } catch (error) {
      if (signal.aborted) return;
      this.stop();
      showProblem("skeleton", error);
    }
    this.redraw();
  }

  /** @param {string} name */
  column(name) {
    return this.tables?.get(name) ?? new Float64Array();
  }

  /**
   * @param {Plot} plot
   * @param {string[]} names Of the swept axes.
   * @param {boolean} wraps The vertical axis of a diagram is an angle.
   * @returns {LegendEntry[]}
   */
  draw(plot, names, wraps) {
    if (!this.tables) return [];
    return names.length > 1 ? this.drawCurves(plot, names) : this.drawBranches(plot, names, wraps);
  }

  /**
   * @param {Plot} plot
   * @param {string[]} names
   * @param {boolean} wraps
   */
  drawBranches(plot, [name], wraps) {
    const [numbers, unstable, periods, x] = ["", "_unstable", "_period", `_${name}`].map((suffix) =>
      this.column(`branch${suffix}`),
    );
    const section = this.column("section");
    const returns = this.column("branch_return").length;
    const isJoined = (/** @type {number} */ i) =>
      numbers[i] === numbers[i - 1] && periods[i] === periods[i - 1];
    const isStable = (/** @type {number} */ i) => unstable[i] + unstable[i - 1] === 0;
    const widths = new Float64Array(this.column("branch_number").length);
    numbers.forEach((number, i) => {
      if (isJoined(i) && isStable(i))
        widths[number] += Math.abs(plot.x.pixel(x[i]) - plot.x.pixel(x[i - 1]));
    });
    const isMajor = (/** @type {number} */ i) =>
      widths.length <= FEW_BRANCHES || periods[i] <= 1 || widths[numbers[i]] >= 3;
    const points = (/** @type {(i: number) => boolean} */ isDrawn) =>
      Array.from({ length: returns }).flatMap((_, k) => {
        const y = (/** @type {number} */ i) => section[i * returns + k];
        const jumps = (/** @type {number} */ i) => wraps && Math.abs(y(i) - y(i - 1)) > Math.PI;
        const place = (/** @type {number} */ i) => plot.at(x[i], y(i));
        return chords(x.length, (i) => isJoined(i) && isDrawn(i) && !jumps(i), place);
      });
    dashed(plot, points((i) => !isStable(i) && !isMajor(i)), `${LINES[1]}38`, 0.5);
    dashed(plot, points((i) => !isStable(i) && isMajor(i)), LINES[1], 1.2);
    plot.line(points(isStable), LINES[2], 1.8);

    const [kinds, samples] = [this.column("special_kind"), this.column("special_sample")];
    const marked = new Set();
    samples.forEach((i, point) => {
      if (!isMajor(i)) return;
      const { colour } = KINDS[kinds[point] - 1];
      marked.add(colour);
      for (const y of section.subarray(i * returns, (i + 1) * returns)) {
        if (unstable[i] === 0) plot.dot(plot.at(x[i], y), 3.5, colour, plot.colours.ink);
        else plot.dot(plot.at(x[i], y), 2.5, plot.colours.card, colour);
      }
    });
    return [
      { colour: LINES[2], words: "stable branch", shape: "line" },
      { colour: LINES[1], words: "unstable branch", shape: "dashes" },
      ...KINDS.filter(({ colour }) => marked.has(colour)).map((kind) => ({ ...kind, shape: "dot" })),
    ];
  }

  /**
   * A curve is solid where it bounds a stable solution.
   * @param {Plot} plot
   * @param {string[]} names
   */
  drawCurves(plot, names) {
    const [numbers, kinds, unstable, x, y] = ["", "_kind", "_unstable", ...names.map((name) => `_${name}`)].map((suffix) =>
      this.column(`curve${suffix}`),
    );
    return KINDS.flatMap((kind, k) => {
      const [others, bounds] = [false, true].map((stable) =>
        chords(
          x.length,
          (i) => kinds[i] === k + 1 && numbers[i] === numbers[i - 1] && (unstable[i] + unstable[i - 1] === 0) === stable,
          (i) => plot.at(x[i], y[i]),
        ),
      );
      dashed(plot, others, kind.curve, 0.7);
      plot.line(bounds, "#000000", 2.6);
      plot.line(bounds, kind.curve, 1.4);
      return others.length + bounds.length > 0 ? [{ words: kind.words, colour: kind.curve, shape: "curve" }] : [];
    });
  }
}

/**
 * The points of a line that has only some of its chords.
 * @param {number} count
 * @param {(i: number) => boolean} isDrawn Of the chord that ends at a sample.
 * @param {(i: number) => number[]} place
 */
function chords(count, isDrawn, place) {
  /** @type {(number[] | null)[]} */
  const points = [];
  for (let i = 1, down = false; i < count; i++) {
    const drawn = isDrawn(i);
    if (drawn && !down) points.push(null, place(i - 1));
    if (drawn) points.push(place(i));
    down = drawn;
  }
  return points;
}

/**
 * @param {Plot} plot
 * @param {(number[] | null)[]} points
 * @param {string} colour
 * @param {number} width
 */
function dashed(plot, points, colour, width) {
  plot.pen.setLineDash(DASHES);
  plot.line(points, colour, width);
  plot.pen.setLineDash([]);
}
