// The kinds of picture: the bifurcation diagram, and each map that the program offers.

/** @typedef {import("./types.js").Offer} Offer */

/**
 * In the order of the menu. `addMaps` completes it when the page opens.
 * @type {Record<import("./types.js").Kind, Offer>}
 */
export const KINDS = {
  diagram: {
    analysis: "bifurcation",
    title: "Bifurcation diagram",
    sweeps: "equations",
    section: true,
  },
};

/**
 * The kind that is an analysis's map. Addresses hold these names.
 * @param {string} analysis
 */
export function mapOf(analysis) {
  return analysis === "bifurcation" ? "period" : analysis;
}

/** @param {Offer[]} offers */
export function addMaps(offers) {
  for (const offer of offers) KINDS[mapOf(offer.analysis)] = offer;
}

/**
 * The tables of a job that hold a kind's settings.
 * @param {import("./types.js").Kind} kind
 * @param {boolean} withSkeleton
 */
export function tablesRead(kind, withSkeleton) {
  const { analysis, section } = KINDS[kind];
  return [analysis, ...(section ? ["section"] : []), ...(withSkeleton ? ["continuation"] : [])];
}
