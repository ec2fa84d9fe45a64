// The page. Every control changes the view, and all that is shown follows from the view.

import { element, offer, select } from "./dom.js";
import { Editor } from "./editor.js";
import { addMaps } from "./kinds.js";
import { MapControls } from "./map_controls.js";
import { MapView } from "./map_view.js";
import { MotionView } from "./motion_view.js";
import { clearProblem, showProblem, showWarning } from "./problems.js";
import { watchSave } from "./save.js";
import { ask, serial } from "./server.js";
import { Sliders } from "./sliders.js";
import {
  addressOf,
  firstView,
  fitToModel,
  plainMotion,
  tablesOf,
  viewInAddress,
  viewOfJob,
  without,
} from "./view.js";

/** @typedef {import("./types.js").View} View */
/** @typedef {import("./types.js").Table} Table */

const FIRST_MODEL = "forced-pendulum";
/** The menu's values for the two models that are not built in. */
const [OWN, JOB] = ["own equations", "job file"];
/** Browsers refuse to change the address more often than about once in this many milliseconds. */
const ADDRESS_PAUSE = 350;

export class App {
  /** @param {import("./types.js").Opening} opening */
  constructor(opening) {
    this.opening = opening;
    addMaps(opening.maps);
    this.view = firstView({ model: { name: FIRST_MODEL } });
    /** @type {import("./types.js").Scene | null} */
    this.scene = null;
    this.release = 0;
    /** The request that the scene's model answers. */
    this.described = "";
    this.controls = new MapControls(this);
    this.map = new MapView(this, (job) => this.controls.showDefaults(job));
    this.motion = new MotionView(this);
    this.sliders = new Sliders((knob, value) => this.setKnob(knob, value));
    this.editor = new Editor((tables, sameStates) => {
      const options = sameStates ? this.view.options : {};
      this.release++;
      this.change({
        tables,
        options,
        motion: plainMotion(this.view.motion.ghost),
        ...(!sameStates && { axes: [] }),
      });
    });
    this.refresh = serial(() => this.follow());
    /** The view for the address, until it is written there. */
    this.address = "";
    this.writeAddress = serial(async () => {
      if (this.address) history.replaceState(null, "", this.address);
      await new Promise((resolve) => setTimeout(resolve, ADDRESS_PAUSE));
    });

    watchSave(this);
    element("show-map").addEventListener("click", () => this.change({ tab: "map" }));
    element("show-motion").addEventListener("click", () => this.change({ tab: "motion" }));
    select("model").addEventListener("change", () => this.chooseModel(select("model").value));
    addEventListener("popstate", () => this.readAddress());
    this.readAddress();
  }

  get model() {
    return this.scene?.model;
  }

  readAddress() {
    this.address = "";
    let view = null;
    let damaged = false;
    try {
      view = viewInAddress();
    } catch {
      damaged = true;
    }
    if (view) this.begin(view);
    else this.chooseModel(this.opening.job ? JOB : FIRST_MODEL);
    if (damaged)
      showWarning("The view in the address is damaged, so this is the first view instead.");
  }

  /** @param {string} name */
  chooseModel(name) {
    const { tab, size } = this.view;
    if (name === JOB && this.opening.job) {
      const { view, note } = viewOfJob(this.opening.job);
      this.begin(view);
      showWarning(note);
    } else if (name === OWN) {
      const model = {
        equations: "x'' = -delta*x' - sin(x) + F*cos(w*t)",
        angles: ["x"],
        period: "2*pi/w",
      };
      const bodies = [{ position: ["sin(x)", "-cos(x)"] }];
      this.begin({
        ...firstView({ model, parameters: { F: 1.66, delta: 0.2, w: 1 }, bodies }),
        kind: "basins",
        tab,
        size,
      });
      element("editor").setAttribute("open", "");
      element("equations").focus();
    } else {
      this.begin({ ...firstView({ model: { name } }), tab, size });
    }
  }

  /** @param {View} view */
  begin(view) {
    this.editor.discard();
    this.motion.stop();
    this.view = view;
    this.release++;
    showWarning("");
    this.change({});
  }

  /** @param {Partial<View>} changes */
  change(changes) {
    if (changes.tab && changes.tab !== this.view.tab && this.address) {
      // So that Back leads from an orbit to its map.
      history.replaceState(null, "", this.address);
      history.pushState(null, "", this.address);
    }
    Object.assign(this.view, changes);
    if (Object.keys(changes).some((key) => key !== "axes" && key !== "range")) showWarning("");
    this.refresh();
  }

  /**
   * Changes the motion's own values, after which it is no longer the map's orbit.
   * @param {{parameters?: Table, initial?: Table}} values
   * @param {boolean} restarts
   */
  changeMotion({ parameters, initial }, restarts) {
    const old = this.view.motion;
    const motion = {
      ...old,
      parameters: { ...old.parameters, ...parameters },
      initial: { ...old.initial, ...initial },
      origin: null,
    };
    if (restarts) this.release++;
    this.change({ motion });
  }

  /**
   * @param {import("./types.js").Knob} knob
   * @param {number | string | undefined} value Undefined for the model's own.
   */
  setKnob({ table, name, sets }, value) {
    const { tab, tables, motion } = this.view;
    const given = value === undefined ? {} : { [name]: value };
    if (tab === "motion") {
      motion[table] = without(motion[table], [name]);
      this.changeMotion({ [table]: given }, sets === "start");
    } else {
      const values =
        value === undefined && tables.model.name
          ? without(tables[table], [name])
          : { ...tables[table], ...given };
      this.change({ tables: { ...tables, [table]: values }, motion: plainMotion(motion.ghost) });
    }
  }

  /** Works from a copy of the view, so that the page updates while a slider is still moving. */
  async follow() {
    this.showFrame();
    const { release } = this;
    /** @type {View} */
    const view = structuredClone(this.view);
    const before = JSON.stringify(view);
    const swept = view.tab === "map" ? view.axes.map((axis) => axis.name) : [];
    const request = { job: tablesOf(view), swept };
    let model = this.scene?.model;
    try {
      if (!model || JSON.stringify(request) !== this.described) {
        model = /** @type {import("./types.js").Model} */ ((await ask("model", request)).header);
      }
    } catch (error) {
      showProblem("model", error);
      return;
    }
    clearProblem("model");
    if (view.tab !== this.view.tab) return;
    fitToModel(view, model);
    this.described = JSON.stringify(request);
    this.scene = { view, model, release };
    if (before === JSON.stringify(this.view)) {
      this.view = structuredClone(view);
      this.showControls(model);
    }
    (view.tab === "map" ? this.map : this.motion).show(this.scene);
  }

  /** What does not depend on the model. */
  showFrame() {
    const { tab, tables } = this.view;
    for (const name of ["map", "motion"]) {
      element(`show-${name}`).setAttribute("aria-pressed", String(tab === name));
      element(`${name}-view`).hidden = element(`${name}-controls`).hidden = tab !== name;
    }
    (tab === "map" ? this.motion : this.map).stop();
    const { job, models } = this.opening;
    const isJob = job && JSON.stringify(job.tables.model) === JSON.stringify(tables.model);
    const choices = [
      ...(job ? [[JOB, job.name]] : []),
      ...models.map(({ name, title }) => [name, title]),
      [OWN, "Your own equations"],
    ];
    offer(select("model"), choices, tables.model.name ?? (isJob ? JOB : OWN));
  }

  /** @param {import("./types.js").Model} model */
  showControls(model) {
    const { view } = this;
    this.editor.show(model);
    this.sliders.show(model, view.tab === "map" ? view.axes.map((axis) => axis.name) : []);
    this.controls.show(model);
    this.address = addressOf(view);
    this.writeAddress();
  }
}

ask("opening", {})
  .then(({ header }) => new App(header))
  .catch((error) => showProblem("opening", error));
