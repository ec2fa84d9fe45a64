// Elements. Text only ever enters the page as text nodes and properties, never as markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page lacks #${id}`);
  return element;
}

export const element = (/** @type {string} */ id) => find(id, HTMLElement);
export const input = (/** @type {string} */ id) => find(id, HTMLInputElement);
export const select = (/** @type {string} */ id) => find(id, HTMLSelectElement);
export const textarea = (/** @type {string} */ id) => find(id, HTMLTextAreaElement);
export const canvas = (/** @type {string} */ id) => find(id, HTMLCanvasElement);
export const dialog = (/** @type {string} */ id) => find(id, HTMLDialogElement);
export const progress = (/** @type {string} */ id) => find(id, HTMLProgressElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * @param {HTMLSelectElement} menu
 * @param {string[][]} choices Each is a value, and its words if they differ.
 * @param {string} chosen If it is not among them, the first is chosen.
 */
export function offer(menu, choices, chosen) {
  if (isNew(menu, choices)) {
    menu.replaceChildren(...choices.map(([value, words]) => new Option(words ?? value, value)));
  }
  menu.selectedIndex = Math.max(
    choices.findIndex(([value]) => value === chosen),
    0,
  );
}

/** @type {WeakMap<Element, string>} */
const contents = new WeakMap();

/**
 * Whether a container must be rebuilt, which would take the focus from what it holds.
 * @param {Element} container
 * @param {unknown} content What it is built from.
 */
export function isNew(container, content) {
  const text = JSON.stringify(content);
  const differs = contents.get(container) !== text;
  contents.set(container, text);
  return differs;
}

/** @typedef {{colour: string, words: string, shape?: string}} LegendEntry */

/**
 * @param {string} id
 * @param {LegendEntry[]} entries
 */
export function showLegend(id, entries) {
  if (!isNew(element(id), entries)) return;
  const items = entries.map(({ colour, words, shape = "" }) => {
    const swatch = make("span", { class: `swatch ${shape}` });
    swatch.style.background = colour;
    return make("li", {}, swatch, words);
  });
  element(id).replaceChildren(...items);
}

/**
 * Calls `draw` once before the next repaint, however often it is asked to.
 * @param {() => void} draw
 */
export function onNextFrame(draw) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      draw();
    });
  };
}
