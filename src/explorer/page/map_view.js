// The map view: computes what the view asks for, draws it, and lets the user move about in it.

import { AttractorColours } from "./attractors.js";
import { basinScheme, lyapunovScheme, periodScheme, timeScheme } from "./colouring.js";
import { canvas, element, onNextFrame, progress, showLegend } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { KINDS } from "./kinds.js";
import { Layer } from "./layer.js";
import { pictures } from "./picture.js";
import { Plot, Scale, ticksOf } from "./plot.js";
import { clearProblem, showProblem, showWarning } from "./problems.js";
import { serial } from "./server.js";
import { digitsFor, numeral, titleOf, typed } from "./text.js";
import { mapJob, plainMotion } from "./view.js";

/** @typedef {import("./types.js").Range} Range */
/** @typedef {import("./types.js").Scene} Scene */
/** @typedef {import("./main.js").App} App */

const INVALID_START = 4;
const MOST_LAYERS = 5;
/** While a slider moves, each job gets up to this many milliseconds to show something. */
const GRACE = 250;
/** Neighbouring points must stay different doubles. */
const DEEPEST_ZOOM = 1e-12;

/**
 * The scale's range after a move, with no more digits than it needs.
 * @param {Scale} scale
 * @param {number} from
 * @param {number} to
 * @param {number} factor
 * @returns {Range}
 */
function moved(scale, from, to, factor) {
  const ends = [scale.first, scale.last].map((pixel) => scale.value(from + (pixel - to) / factor));
  const span = ends[1] - ends[0];
  const size = Math.max(...ends.map(Math.abs));
  if (
    !(span > DEEPEST_ZOOM * size && span > 1e-100 && size < 1e100) ||
    (ends.includes(0) && scale.range.log)
  )
    return scale.range;
  const [low, high] = ends.map((end) =>
    Number(typed(end, digitsFor(end, Math.min(span, scale.range.log ? Math.abs(end) : span)) + 4)),
  );
  return { from: low, to: high };
}

export class MapView {
  /**
   * @param {App} app
   * @param {(job: import("./types.js").Tables) => void} showDefaults
   */
  constructor(app, showDefaults) {
    this.app = app;
    this.showDefaults = showDefaults;
    this.canvas = canvas("map");
    this.colours = new AttractorColours();
    /** @type {Layer[]} The latest last. */
    this.layers = [];
    /** What the layers have in common: the axes' names, and all of the job but their ranges. */
    this.layout = "";
    this.family = "";
    /** The request that is being answered, or has been. */
    this.asked = "";
    this.work = new AbortController();
    this.busy = false;
    /** @type {Plot | null} */
    this.plot = null;
    /** @type {number[] | null} */
    this.pointer = null;
    this.redraw = onNextFrame(() => this.draw());
    this.compute = serial(() => this.begin());

    const centre = () =>
      this.plot ? [this.plot.x, this.plot.y].map(({ first, last }) => (first + last) / 2) : [0, 0];
    const home = () => app.change({ axes: app.view.home, range: null });
    watchGestures(this.canvas, {
      move: (from, to, factor) => this.move(from, to, factor),
      point: (place) => this.pointAt(place),
      pick: (place) => this.pick(place),
      centre,
      home,
    });
    element("zoom-in").addEventListener("click", () => this.move(centre(), centre(), 2));
    element("zoom-out").addEventListener("click", () => this.move(centre(), centre(), 0.5));
    element("zoom-home").addEventListener("click", home);
    for (const name of ["focus", "blur"]) this.canvas.addEventListener(name, this.redraw);
    new ResizeObserver(this.redraw).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", this.redraw);
  }

  /** @param {Scene} scene */
  show({ view: { kind, axes, shown } }) {
    const layout = JSON.stringify([
      kind,
      axes.map(({ name, log }) => [name, !log]),
      kind === "diagram" && shown,
    ]);
    if (layout !== this.layout) {
      this.work.abort();
      Object.assign(this, { layout, layers: [], asked: "" });
    }
    this.redraw();
    this.compute();
  }

  /** Unfinished work is begun again when the map is next shown. */
  stop() {
    this.work.abort();
    if (this.busy) this.asked = "";
    clearProblem("map");
  }

  /** Starts the view's job in place of the last, and returns once it has had its chance. */
  async begin() {
    const { scene } = this.app;
    if (scene?.view.tab !== "map" || this.app.view.tab !== "map") return;
    const { view, model } = scene;
    const section = view.kind === "diagram" ? `section_${view.shown}` : "";
    const request = {
      ...mapJob(view, model),
      variables: [...KINDS[view.kind].variables, section, "status"],
    };
    if (JSON.stringify(request) === this.asked) return;
    this.asked = JSON.stringify(request);
    this.work.abort();
    this.work = new AbortController();
    await new Promise((shown) => {
      setTimeout(shown, GRACE);
      this.receive(request, section, scene, () => shown(null));
    });
  }

  /**
   * @param {import("./types.js").JobRequest} request
   * @param {string} section
   * @param {Scene} scene
   * @param {() => void} shown
   */
  async receive(request, section, { view: { kind, axes }, model }, shown) {
    const { signal } = this.work;
    const family = JSON.stringify({ ...request, job: { ...request.job, sweep: null } });
    const inEquations = axes.filter(
      ({ name }) => model.knobs.find((knob) => knob.name === name)?.sets !== "start",
    );
    const equations = family + JSON.stringify(inEquations);
    const began = performance.now();
    this.report("Computing…", 0, 1);
    try {
      for await (const picture of pictures(request, signal, showWarning)) {
        const scheme =
          kind === "basins"
            ? basinScheme(
                picture,
                this.colours.assign(picture.attractors, model.states, equations),
                model.timeUnit,
              )
            : kind === "divergence" || kind === "escape"
              ? timeScheme(picture, kind, model.timeUnit)
              : kind === "lyapunov"
                ? lyapunovScheme(picture, model.timeUnit)
                : periodScheme(picture);
        const kept = this.layers.filter(
          (layer) =>
            family === this.family &&
            layer.picture !== picture &&
            !(layer.picture.preview && picture.count >= layer.picture.count),
        );
        this.layers = [...kept, new Layer(picture, request, scheme, section)].slice(-MOST_LAYERS);
        this.family = family;
        clearProblem("map");
        this.showDefaults(picture.job);
        const size = section
          ? `${picture.columns} points`
          : `${picture.columns} × ${picture.rows} points`;
        if (!picture.preview) {
          const words = picture.done
            ? `${size} in ${((performance.now() - began) / 1000).toFixed(2)} s`
            : `Sharpening to ${size}…`;
          this.report(words, picture.count, picture.known.length);
        } else {
          this.report(
            picture.interpreted
              ? "Interpreted preview, while the kernel compiles…"
              : "Preview, while the attractors are surveyed…",
            0,
            1,
          );
        }
        this.redraw();
        shown();
      }
    } catch (error) {
      if (signal.aborted) return;
      this.asked = "";
      if (family !== this.family) this.layers = [];
      this.report("Not computed", 0, 1, false);
      showProblem("map", error);
      this.redraw();
      shown();
    }
  }

  /**
   * @param {string} words
   * @param {number} value
   * @param {number} max
   */
  report(words, value, max, busy = value < max) {
    this.busy = busy;
    element("map-status").textContent = words;
    Object.assign(progress("map-progress"), { max, value });
    this.canvas.setAttribute("aria-busy", String(busy));
  }

  /** The layers in the order of drawing: the sharpest last, unless the latest is complete. */
  stack() {
    const latest = this.layers.at(-1)?.picture;
    const rank = (/** @type {Layer} */ layer) =>
      layer.picture === latest && latest.done && !latest.preview ? 0 : layer.coarseness;
    return [...this.layers].sort((a, b) => rank(b) - rank(a));
  }

  draw() {
    if (this.app.scene?.view.tab !== "map" || this.app.view.tab !== "map") return;
    const { view, model } = this.app.scene;
    const latest = this.layers.at(-1);
    /** @type {(name: string, range: Range) => import("./plot.js").PlotAxis} */
    const axis = (name, range) => {
      const named = model.knobs.find((knob) => knob.name === name) ?? { name, label: "", unit: "" };
      return { ...range, title: titleOf(named), angle: named.unit === "rad" };
    };
    const [across, up] = view.axes;
    const vertical = up
      ? axis(up.name, up)
      : axis(view.shown, view.range ?? latest?.fittingRange() ?? { from: -1, to: 1 });
    const hasBar = !["diagram", "period"].includes(view.kind);
    const plot = new Plot(this.canvas, axis(across.name, across), vertical, hasBar ? 84 : 16);
    this.plot = plot;
    plot.inside(() => this.stack().forEach((layer) => layer.draw(plot)));
    if (latest?.scheme.bar) drawBar(plot, latest.scheme.bar);
    if (this.canvas.matches(":focus-visible")) drawCrosshair(plot);
    if (latest || !this.busy) showLegend("legend", latest?.legend ?? []);
    this.pointAt(this.pointer);
  }

  /** @param {number[] | null} place */
  find(place) {
    if (!place || !this.plot?.holds(place)) return null;
    const values = [this.plot.x.value(place[0]), this.plot.y.value(place[1])];
    const found = this.stack().map((layer) => ({
      layer,
      point: layer.pointAt(values),
      height: values[1],
    }));
    return found.filter(({ point }) => point >= 0).at(-1) ?? null;
  }

  /** @param {number[] | null} place */
  pointAt(place) {
    this.pointer = place;
    const found = this.find(place);
    let words = "";
    if (found && this.plot) {
      const { layer, point, height } = found;
      const places = layer.placeOf(point).map((each) => each.words);
      if (layer.section)
        places.push(
          `${this.app.view.shown} = ${numeral(height, digitsFor(height, this.plot.y.span) + 3)}`,
        );
      words = `${places.join(", ")} · ${layer.describe(point)}`;
    }
    if (element("readout").textContent !== words) element("readout").textContent = words;
  }

  /**
   * Over an axis's numbers, only that axis moves.
   * @param {number[]} from
   * @param {number[]} to
   * @param {number} factor
   */
  move(from, to, factor) {
    const { plot, app } = this;
    const [across, up] = app.view.axes;
    if (!plot || !across) return;
    const zooms = factor !== 1;
    const x =
      zooms && from[0] < plot.x.first
        ? {}
        : moved(new Scale(across, plot.x.first, plot.x.last), from[0], to[0], factor);
    const vertical = new Scale(up ?? app.view.range ?? plot.y.range, plot.y.first, plot.y.last);
    const { from: low, to: high } =
      zooms && from[1] > plot.y.first ? vertical.range : moved(vertical, from[1], to[1], factor);
    const y = { from: low, to: high };
    app.change(
      up
        ? {
            axes: [
              { ...across, ...x },
              { ...up, ...y },
            ],
          }
        : { axes: [{ ...across, ...x }], range: y },
    );
  }

  /** @param {number[]} place */
  pick(place) {
    const found = this.find(place);
    const { view, model } = this.app;
    if (!found || !model || found.layer.picture.value("status", found.point) === INVALID_START)
      return;
    const { layer, point } = found;
    const motion = plainMotion(view.kind === "divergence" ? "twin" : view.motion.ghost);
    const places = layer.placeOf(point);
    for (const { name, value } of places) {
      motion[
        name === "t" || model.states.some((state) => state.name === name) ? "initial" : "parameters"
      ][name] = value;
    }
    const { job, settings } = layer.request;
    const words = `${places.map((each) => each.words).join(", ")} · ${layer.describe(point)}`;
    motion.origin = { job: { ...job, sweep: layer.picture.job.sweep }, settings, point, words };
    this.app.change({ tab: "motion", motion });
  }
}

/**
 * @param {Plot} plot
 * @param {{title: string, colours: string[], range: Range}} bar
 */
function drawBar(plot, { title, colours, range }) {
  const { pen, x, y } = plot;
  const gradient = pen.createLinearGradient(0, y.first, 0, y.last);
  colours.forEach((colour, i) => gradient.addColorStop(i / (colours.length - 1), colour));
  pen.fillStyle = gradient;
  pen.fillRect(x.last + 10, y.last, 11, y.first - y.last);
  const scale = new Scale(range, y.first, y.last);
  for (const { value, words } of ticksOf(range, 6))
    plot.write(words, [x.last + 25, scale.pixel(value)], "left");
  plot.title({ base: title }, [plot.width - 11, (y.first + y.last) / 2], true);
}

/** @param {Plot} plot */
function drawCrosshair(plot) {
  const [x, y] = [plot.x, plot.y].map(({ first, last }) => (first + last) / 2);
  const arms = [[x - 9, y], [x + 9, y], null, [x, y - 9], [x, y + 9]];
  plot.line(arms, "#ffffff", 4);
  plot.line(arms, "#000000", 1.5);
}
