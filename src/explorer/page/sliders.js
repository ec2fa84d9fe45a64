// A slider and a text field for each of the model's numbers.

import { element, isNew, make } from "./dom.js";
import { sweepable, usualRange } from "./presets.js";
import { namesIn, typed, withUnit } from "./text.js";

/** @typedef {import("./types.js").Knob} Knob */
/** @typedef {import("./types.js").Model} Model */
/** @typedef {(knob: Knob, value: number | string | undefined) => void} Setter */

const STEPS = 400;

class Slider {
  /**
   * @param {Knob} knob
   * @param {boolean} positive The model cannot take 0.
   * @param {Setter} set Gets undefined for the model's own value.
   */
  constructor(knob, positive, set) {
    this.knob = knob;
    this.positive = positive;
    const id = `knob-${knob.name}`;
    this.range = make("input", { id, type: "range" });
    this.text = make("input", { "aria-label": `Value of ${knob.name}`, spellcheck: "false" });
    const label = make("label", { for: id }, knob.name, make("small", {}, withUnit("", knob.unit)));
    const place = `job.${knob.table}.${knob.name}`;
    this.row = make(
      "div",
      { class: "field slider", "data-place": place },
      label,
      this.range,
      this.text,
    );
    this.range.addEventListener("input", () => {
      this.text.value = typed(this.range.valueAsNumber);
      set(this.knob, this.range.valueAsNumber);
    });
    this.text.addEventListener("change", () => {
      const text = this.text.value.trim();
      set(this.knob, text === "" ? undefined : Number.isFinite(Number(text)) ? Number(text) : text);
    });
    this.fit();
  }

  fit() {
    const [low, high] = usualRange(this.knob);
    const step = high === Math.PI ? 0.01 : (high - low) / STEPS;
    this.range.step = typed(step);
    this.range.min = typed(
      low === 0 && this.positive ? 10 * step : Math.ceil(low / step - 1e-9) * step,
    );
    this.range.max = typed(high);
  }

  /** @param {Knob} knob */
  show(knob) {
    this.knob = knob;
    if (!Number.isFinite(knob.value)) return;
    const step = Number(this.range.step);
    if (knob.value < Number(this.range.min) - step || knob.value > Number(this.range.max) + step)
      this.fit();
    if (!this.range.matches(":active")) this.range.valueAsNumber = knob.value;
    if (document.activeElement !== this.text || this.text.value === "")
      this.text.value = typed(knob.value, 5);
    this.text.title = knob.formula
      ? `Follows ${knob.formula}`
      : `${knob.value}; a number or an expression`;
  }
}

export class Sliders {
  /** @param {Setter} set */
  constructor(set) {
    this.set = set;
    /** @type {Map<string, Slider>} */
    this.sliders = new Map();
  }

  /**
   * @param {Model} model
   * @param {string[]} swept These have no slider.
   */
  show(model, swept) {
    const knobs = sweepable(model);
    const { title, requires = [], period = "" } = model.tables.model;
    if (isNew(element("parameters"), [title, knobs.map((knob) => knob.name)])) {
      const conditions = [requires].flat().filter((text) => /^\s*\S+\s*>\s*0\s*$/.test(text));
      const positive = namesIn([...conditions, period].join(" "));
      this.sliders = new Map(
        knobs.map((knob) => [knob.name, new Slider(knob, positive.includes(knob.name), this.set)]),
      );
      for (const id of ["parameters", "start"]) {
        const own = [...this.sliders.values()].filter(
          ({ knob }) => (knob.sets === "start") === (id === "start"),
        );
        element(id).replaceChildren(...own.map(({ row }) => row));
      }
    }
    for (const knob of knobs) {
      const slider = /** @type {Slider} */ (this.sliders.get(knob.name));
      slider.row.hidden = swept.includes(knob.name);
      slider.show(knob);
    }
    for (const id of ["parameters", "start"]) {
      const section = /** @type {HTMLElement} */ (element(id).parentElement);
      section.hidden = element(id).querySelector(".slider:not([hidden])") === null;
    }
  }
}
