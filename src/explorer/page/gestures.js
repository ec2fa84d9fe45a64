// Pan, zoom and pick on a canvas, by mouse, touch and keyboard.

import { apart } from "./shapes.js";

/**
 * @typedef {object} Gestures Places are in pixels from the canvas's corner.
 * @property {(from: number[], to: number[], factor: number) => void} move What lay at `from` comes
 *     to lie at `to`, this many times larger.
 * @property {(place: number[] | null) => void} point
 * @property {(place: number[]) => void} pick
 * @property {() => number[]} centre
 * @property {() => void} home
 */

/** A press that moves less than this many pixels is a click. */
const SLACK = 4;
const KEY_STEP = 40;
export const ARROWS = new Map([
  ["ArrowLeft", [-1, 0]],
  ["ArrowRight", [1, 0]],
  ["ArrowUp", [0, -1]],
  ["ArrowDown", [0, 1]],
]);

/**
 * @param {MouseEvent} event
 * @param {Element} canvas
 */
export function placeOf(event, canvas) {
  const { left, top } = canvas.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Gestures} on
 */
export function watchGestures(canvas, on) {
  /** @type {Map<number, number[]>} Where each pressed pointer was when it last moved the view. */
  const pressed = new Map();
  let dragged = false;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    dragged = pressed.size > 0;
    pressed.set(event.pointerId, placeOf(event, canvas));
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const place = placeOf(event, canvas);
    const last = pressed.get(event.pointerId);
    on.point(place);
    if (!last || (!dragged && apart(last, place) < SLACK)) return;
    dragged = true;
    pressed.set(event.pointerId, place);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    const middle = (/** @type {number[]} */ end) =>
      end.map((value, i) => (value + (other ?? end)[i]) / 2);
    on.move(
      middle(last),
      middle(place),
      other ? (apart(place, other) + 1) / (apart(last, other) + 1) : 1,
    );
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && !dragged) on.pick(placeOf(event, canvas));
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => on.point(null));
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const place = placeOf(event, canvas);
      // A pinch on a touchpad comes as a slow wheel with the control key.
      const pixels =
        event.deltaY * (event.deltaMode !== event.DOM_DELTA_PIXEL ? 33 : event.ctrlKey ? 4 : 1);
      on.move(place, place, 2 ** Math.min(Math.max(-pixels / 240, -2), 2));
    },
    { passive: false },
  );
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const centre = on.centre();
    const arrow = ARROWS.get(event.key);
    if (arrow)
      on.move(
        centre.map((value, i) => value + arrow[i] * (event.shiftKey ? 2 : KEY_STEP)),
        centre,
        1,
      );
    else if (["+", "=", "-"].includes(event.key))
      on.move(centre, centre, event.key === "-" ? 0.5 : 2);
    else if (event.key === "Home") on.home();
    else if (event.key === "Enter") on.pick(centre);
    else return;
    event.preventDefault();
    on.point(centre);
  });
}
