// The equations as text. An edit is tried as it is typed, and taken once the program accepts it.

import { element, input, make, textarea } from "./dom.js";
import { clearProblem, showProblem } from "./problems.js";
import { ask, serial } from "./server.js";
import { namesBehind, namesIn } from "./text.js";
import { without } from "./view.js";

/** @typedef {import("./types.js").Model} Model */
/** @typedef {import("./types.js").Tables} Tables */

const TYPING_PAUSE = 350;
const FORMS = ["equations", "lagrangian", "hamiltonian"];
const MECHANICS = ["coordinates", "momenta", "dissipation", "forces"];

/**
 * The key of [model] that holds its text.
 * @param {Tables} tables
 */
const formOf = ({ model }) => FORMS.find((key) => key in model) ?? FORMS[0];

/** @param {string} text Lines of `name = expression`. */
function readDefinitions(text) {
  const lines = text.split("\n").filter((line) => line.replace(/#.*/, "").trim() !== "");
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value] = /^\s*([^=]+?)\s*=\s*(.+?)\s*$/.exec(line) ?? [];
      if (!name)
        throw new Error(`job.parameters: expected \`name = expression\`, not \`${line.trim()}\``);
      if (value.startsWith("[")) return [name, JSON.parse(value)];
      return [name, Number.isFinite(Number(value)) ? Number(value) : value];
    }),
  );
}

export class Editor {
  /** @param {(tables: Tables, sameStates: boolean) => void} take */
  constructor(take) {
    this.take = take;
    /** @type {Model | null} The model that the edits began from. */
    this.base = null;
    this.edits = 0;
    this.settled = true;
    this.equations = textarea("equations");
    this.definitions = textarea("definitions");
    this.angles = input("angles");
    this.period = input("period");
    this.submit = serial(() => this.tryEdit());
    let timer = 0;
    element("editor").addEventListener("input", () => {
      this.edits++;
      this.settled = false;
      this.fitHeight();
      clearTimeout(timer);
      timer = setTimeout(this.submit, TYPING_PAUSE);
    });
  }

  fitHeight() {
    this.equations.style.height = "auto";
    this.equations.style.height = `${Math.min(this.equations.scrollHeight + 2, 240)}px`;
  }

  /** Gives up an edit that was never accepted. */
  discard() {
    this.edits++;
    this.settled = true;
    this.base = null;
    clearProblem("editor");
  }

  /** @param {Model} model */
  show(model) {
    const { description = "", angles = [], period = "" } = model.tables.model;
    element("description").textContent = description;
    if (this.base && (!this.settled || element("editor").contains(document.activeElement))) return;
    this.base = model;
    const named = without(
      model.tables.parameters,
      model.knobs.map((knob) => knob.name),
    );
    this.equations.value = model.tables.model[formOf(model.tables)].trim();
    this.definitions.value = Object.entries(named)
      .map(([name, value]) => `${name} = ${Array.isArray(value) ? JSON.stringify(value) : value}`)
      .join("\n");
    this.definitions.rows = Math.min(Object.keys(named).length + 1, 8);
    this.angles.value = this.angles.defaultValue = [angles].flat().join(", ");
    this.period.value = this.period.defaultValue = String(period);
    this.fitHeight();
  }

  /**
   * The tables that the text fields hold. Angles and a period that the user has not edited are
   * dropped once the names that they use are gone.
   * @param {Model} base
   */
  bareTables(base) {
    const numbers = Object.entries(base.tables.parameters ?? {}).filter(([name]) =>
      base.knobs.some((knob) => knob.name === name),
    );
    const parameters = {
      ...Object.fromEntries(numbers),
      ...readDefinitions(this.definitions.value),
    };
    const text = this.equations.value;
    // A Lagrangian or a Hamiltonian is one expression, so an equals sign makes it equations.
    const form = /[^<>=!]=[^=]/.test(text) ? FORMS[0] : formOf(base.tables);
    const kept = Object.entries(base.tables.model).filter(
      ([key]) => form !== FORMS[0] && MECHANICS.includes(key),
    );
    const used = namesBehind(`${text} ${JSON.stringify(kept)}`, parameters);
    const touched = (/** @type {HTMLInputElement} */ field) => field.value !== field.defaultValue;
    const angles = namesIn(this.angles.value).filter(
      (name) => touched(this.angles) || used.has(name),
    );
    const period = this.period.value.trim();
    const stillDrives =
      used.has("t") &&
      namesIn(period).every((name) => used.has(name) || !Object.hasOwn(parameters, name));
    const model = {
      ...Object.fromEntries(kept),
      [form]: text,
      ...(angles.length > 0 && { angles }),
      ...(period !== "" && (touched(this.period) || stillDrives) && { period }),
    };
    // A Lagrangian may be written in terms of observables, such as `kinetic`.
    const observables = form === FORMS[0] ? undefined : base.tables.observables;
    return { model, parameters, ...(observables && { observables }) };
  }

  /**
   * The edited model, with the original's initial values, events, bodies and observables if they apply.
   * The original's theory is never kept, since it may no longer be true.
   * @param {Model} base
   * @returns {Promise<[Tables, boolean]>}
   */
  async accepted(base) {
    const bare = this.bareTables(base);
    const theory = base.theory.map((entry) => entry.name);
    const replaced = ["title", "description", "angles", "period", ...FORMS, ...MECHANICS];
    const inherited = without(base.tables.model, replaced);
    const full = {
      ...without(base.tables, ["theory"]),
      units: without(base.tables.units, theory),
      labels: without(base.tables.labels, theory),
      model: { ...inherited, ...bare.model },
      parameters: bare.parameters,
    };
    const describe = async (/** @type {Tables} */ job) =>
      /** @type {Model} */ ((await ask("model", { job })).header);
    const { indices, events } = base.tables;
    const model = await describe(full)
      .catch(() => describe({ ...bare, indices, events }))
      .catch(() => describe({ ...bare, indices }))
      .catch(() => describe(bare));
    const names = (/** @type {Model} */ each) => each.states.map((state) => state.name).join();
    const parameters = without(model.tables.parameters, model.unused);
    const units = without(model.tables.units, model.unused);
    const labels = without(model.tables.labels, model.unused);
    // The origin is often an equilibrium, so it makes a poor initial condition.
    const initial = model.tables.initial ?? { [model.states[0].name]: 1 };
    return [{ ...model.tables, parameters, initial, units, labels }, names(model) === names(base)];
  }

  async tryEdit() {
    const { base, edits } = this;
    if (!base || this.settled) return;
    try {
      const [tables, sameStates] = await this.accepted(base);
      if (edits !== this.edits) return;
      this.settled = true;
      clearProblem("editor");
      this.take(tables, sameStates);
    } catch (error) {
      if (edits === this.edits)
        this.offerParameter(showProblem("editor", error, element("editor")));
    }
  }

  /** @param {HTMLElement} note */
  offerParameter(note) {
    const name = /unknown name `([^`]+)`/.exec(note.textContent ?? "")?.[1];
    if (!name) return;
    const button = make("button", { type: "button" }, `Add ${name} as a parameter`);
    button.addEventListener("click", () => {
      this.definitions.value = `${this.definitions.value}\n${name} = 1`.trim();
      this.equations.focus();
      this.submit();
    });
    note.append(button);
  }
}
