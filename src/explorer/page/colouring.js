// From a map's values to colours, with the legend and the words that explain them.

import { describeAttractor } from "./attractors.js";
import * as palette from "./palette.js";
import { Scale } from "./scale.js";
import { FAILURES, numeral, percent, withUnit } from "./text.js";

/** @typedef {import("./picture.js").Picture} Picture */
/** @typedef {import("./types.js").Range} Range */

/**
 * @typedef {object} Category Points that share a legend entry, or else a colour bar.
 * @property {string} words
 * @property {string[]} colours From the lowest level to the highest.
 * @property {boolean} listed
 */

/**
 * @typedef {object} Scheme
 * @property {(point: number) => number} code A category's number; those of failures are set aside.
 * @property {(code: number) => Category} category
 * @property {(point: number) => string} describe
 * @property {{title: string, colours: string[], range: Range, level: (point: number) => number}} [bar]
 */

const MOST_LISTED = 12;
/** This share of the points at each end may leave the scale, so that outliers do not flatten it. */
const OUTLIERS = 0.005;
/** Starts on the very edge escape in next to no time, and would flatten a log scale too. */
const WIDEST_RATIO = 1000;
const FIRST_FAILURE = -10;

/** @type {(words: string, colour: string) => Category} */
const plain = (words, colour) => ({ words, colours: [colour], listed: true });

/**
 * The least and the greatest of most of the finite values above a floor.
 * @param {Float64Array} values
 */
export function spread(values, floor = -Infinity, width = 1, outliers = OUTLIERS) {
  /** @type {number[]} */
  const usable = [];
  for (let i = 0; i < values.length; i += width) {
    if (values[i] > floor && values[i] < Infinity) usable.push(values[i]);
  }
  const step = Math.ceil(usable.length / 4001);
  const sample = Float64Array.from(
    { length: usable.length / step || 0 },
    (_, i) => usable[i * step],
  ).sort();
  const skipped = Math.floor(outliers * sample.length);
  return sample.length > 0 ? [sample[skipped], sample[sample.length - 1 - skipped]] : null;
}

/**
 * A bar for times, on a log scale.
 * @param {string} title
 * @param {string[]} colours
 * @param {Float64Array} times
 */
function timeBar(title, colours, times) {
  const [low, high] = spread(times, 0) ?? [1, 10];
  const from = Math.max(low, high / WIDEST_RATIO);
  const range = {
    from,
    to: Math.max(high, (colours === palette.SEQUENTIAL ? 1.01 : 4) * from),
    log: true,
  };
  const scale = new Scale(range, 0, 1);
  return {
    title,
    colours,
    range,
    level: (/** @type {number} */ point) => scale.pixel(times[point]),
  };
}

/**
 * @param {Picture} picture
 * @param {number[]} colours A place in the palette for each attractor.
 * @param {string} unit
 * @returns {Scheme}
 */
function basinScheme(picture, colours, unit) {
  const labels = picture.variable("basin").values;
  const times = picture.variable("capture_time").values;
  const { attractors } = picture;
  const category = (/** @type {number} */ code) => {
    if (code < 0)
      return code === -2
        ? plain("unbounded", palette.UNBOUNDED)
        : plain("undecided", palette.UNDECIDED);
    const words = `attractor ${code}: ${describeAttractor(attractors[code])}`;
    return { words, colours: palette.shades(palette.distinct(colours[code])), listed: true };
  };
  return {
    code: (point) => (labels[point] === -3 ? NaN : labels[point]),
    category,
    describe: (point) =>
      category(labels[point]).words +
      (labels[point] < 0 ? "" : ` · capture time ${withUnit(numeral(times[point]), unit)}`),
    bar: timeBar(`capture time${unit && ` (${unit})`}`, palette.shades("#e6e6e6"), times),
  };
}

/**
 * @param {Picture} picture
 * @param {"divergence" | "escape"} kind
 * @param {string} unit
 * @returns {Scheme}
 */
function timeScheme(picture, kind, unit) {
  const times = picture.variable(`${kind}_time`).values;
  const { duration, when } = picture.job[kind];
  const never = `not within ${typeof duration === "number" ? withUnit(numeral(duration), unit) : duration}`;
  const by = (/** @type {number} */ point) =>
    when ? `, by ${[when].flat()[picture.value("exit", point)]}` : "";
  return {
    code: (point) => (times[point] === Infinity ? -1 : 0 * times[point]),
    category: (code) =>
      code < 0
        ? plain(never, palette.NEVER)
        : { words: "", colours: palette.SEQUENTIAL, listed: false },
    describe: (point) =>
      `${kind} ${times[point] === Infinity ? never : `time ${withUnit(numeral(times[point]), unit)}${by(point)}`}`,
    bar: timeBar(`${kind} time${unit && ` (${unit})`}`, palette.SEQUENTIAL, times),
  };
}

/**
 * @param {Picture} picture
 * @returns {Scheme}
 */
function periodScheme(picture) {
  const periods = picture.variable("period").values;
  const none = `no period up to ${picture.job.bifurcation.max_period}`;
  const category = (/** @type {number} */ code) =>
    code === 0 ? plain(none, palette.NEVER) : plain(`period ${code}`, palette.distinct(code - 1));
  return {
    code: (point) => (periods[point] < 0 ? NaN : periods[point]),
    category,
    describe: (point) => category(periods[point]).words,
  };
}

/**
 * @param {Picture} picture
 * @param {string} unit
 * @returns {Scheme}
 */
function lyapunovScheme(picture, unit) {
  const { values, width } = picture.variable("lyapunov");
  const [low, high] = spread(values, -Infinity, width) ?? [-1, 1];
  const reach = Math.max(-low, high) || 1;
  const per = unit && `1/${unit}`;
  return {
    code: (point) => 0 * values[point * width],
    category: () => ({ words: "", colours: palette.DIVERGING, listed: false }),
    describe: (point) =>
      withUnit(
        `largest exponent ${numeral(values[point * width])} ± ${numeral(picture.value("lyapunov_error", point), 1)}`,
        per,
      ),
    bar: {
      title: `largest Lyapunov exponent${per && ` (${per})`}`,
      colours: palette.DIVERGING,
      range: { from: -reach, to: reach },
      level: (point) => 0.5 + values[point * width] / (2 * reach),
    },
  };
}

/**
 * @param {import("./types.js").Kind} kind
 * @param {Picture} picture
 * @param {number[]} colours For basins, a place in the palette for each attractor.
 * @param {string} unit Of time.
 */
export function schemeOf(kind, picture, colours, unit) {
  if (kind === "basins") return basinScheme(picture, colours, unit);
  if (kind === "divergence" || kind === "escape") return timeScheme(picture, kind, unit);
  return kind === "lyapunov" ? lyapunovScheme(picture, unit) : periodScheme(picture);
}

/**
 * A point's value in words, or why it has none.
 * @param {Picture} picture
 * @param {Scheme} scheme
 * @param {number} point
 */
export function describePoint(picture, scheme, point) {
  return Number.isNaN(scheme.code(point))
    ? `failed: ${FAILURES.get(picture.value("status", point))}`
    : scheme.describe(point);
}

/**
 * @param {Picture} picture
 * @param {Scheme} scheme
 * @returns {{pixels: Uint32Array, legend: import("./dom.js").LegendEntry[]}} A pixel for each point.
 */
export function colourPoints(picture, scheme) {
  const statuses = picture.variable("status").values;
  const pixels = new Uint32Array(picture.known.length);
  /** @type {Map<number, Category & {ramp: Uint32Array, count: number}>} */
  const found = new Map();
  for (let point = 0; point < pixels.length; point++) {
    if (!picture.known[point]) continue;
    const own = scheme.code(point);
    const code = Number.isNaN(own) ? FIRST_FAILURE - statuses[point] : own;
    let entry = found.get(code);
    if (!entry) {
      const failure = plain(
        describePoint(picture, scheme, point),
        palette.FAILED[statuses[point]] || palette.UNDECIDED,
      );
      const category = Number.isNaN(own) ? failure : scheme.category(code);
      found.set(code, (entry = { ...category, ramp: palette.ramp(category.colours), count: 0 }));
    }
    entry.count++;
    const level = entry.colours.length > 1 && scheme.bar ? scheme.bar.level(point) : 0;
    pixels[point] = entry.ramp[level > 0 ? Math.min(Math.round(255 * level), 255) : 0];
  }
  const listed = [...found]
    .filter(([, entry]) => entry.listed)
    .sort(([, a], [, b]) => b.count - a.count);
  const order = (/** @type {number} */ code) => (code < 0 ? 1e9 - code : code);
  const legend = listed
    .filter(([code], place) => place < MOST_LISTED || code < 0)
    .sort(([a], [b]) => order(a) - order(b))
    .map(([, { words, colours, count }]) => ({
      colour: colours[0],
      words: `${words} (${percent(count / picture.count)})`,
    }));
  if (legend.length < listed.length)
    legend.push({ colour: "transparent", words: `and ${listed.length - legend.length} smaller` });
  return { pixels, legend };
}
