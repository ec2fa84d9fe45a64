// The kinds of picture, and the analysis behind each.

/** @typedef {import("./types.js").Kind} Kind */
/** @typedef {import("./types.js").Model} Model */

/**
 * @typedef {object} KindFacts
 * @property {string} title
 * @property {string[]} tables The analysis, and the other tables that it reads.
 * @property {string[]} variables
 */

/** @type {Record<Kind, KindFacts>} */
export const KINDS = {
  diagram: {
    title: "Bifurcation diagram",
    tables: ["bifurcation", "section"],
    variables: ["period"],
  },
  basins: {
    title: "Basins of attraction",
    tables: ["basins", "section"],
    variables: ["basin", "capture_time"],
  },
  divergence: { title: "Divergence time", tables: ["divergence"], variables: ["divergence_time"] },
  escape: { title: "Escape time", tables: ["escape"], variables: ["escape_time", "exit"] },
  period: { title: "Period", tables: ["bifurcation", "section"], variables: ["period"] },
  lyapunov: {
    title: "Lyapunov exponent",
    tables: ["lyapunov"],
    variables: ["lyapunov", "lyapunov_error"],
  },
};

/**
 * Settings that stand unless the user gives others. A job's defaults are meant for a final figure,
 * and some of them would keep a map coarse for minutes.
 * @param {Kind} kind
 * @param {Model} model
 * @returns {import("./types.js").Table}
 */
export function quickSettings(kind, model) {
  const span = (/** @type {number} */ cycles) =>
    model.period > 0 ? `${cycles} periods` : cycles * (model.timeUnit === "s" ? 0.5 : 2);
  const angles = model.states.filter((state) => state.angle);
  const flips = angles.flatMap(({ name }) => [`${name} > pi`, `${name} < -pi`]);
  switch (kind) {
    case "period":
      return { transient: span(100), samples: 32, keep: 0, max_period: 16 };
    case "lyapunov":
      return { transient: span(30), duration: span(100), exponents: 1 };
    case "divergence":
      return { duration: span(60) };
    case "escape":
      return {
        when: flips.length > 0 ? flips : [`abs(${model.states[0].name}) > 10`],
        duration: span(40),
      };
    default:
      return {};
  }
}
