// One guard for every tap and key, against the second of a double.
//
// A control that is still under the finger may be pressed again almost at once, as when four
// players bid 0. One that has only just come under the finger needs time to be seen first.

const REPEAT_MS = 200;
const SETTLING_MS = 300;
const RING_MS = 600;
const FINGER_PX = 44;
const ACTING_KEY = /^(Enter| |\d)$/;
const DIGIT = /^\d$/;

/** @typedef {{key?: string, x: number, y: number, control?: string | null, at: number}} Press */

/** @type {Press | null} The last one that was let through. */
let last = null;
let settledAt = 0;
let isEcho = false;
let isAnswered = true;
let offered = "";

/** What lies under the finger is new. */
export function screenChanged() {
  settledAt = performance.now() + SETTLING_MS;
  isAnswered = true;
}

/** A drawing is a change if it answers a tap or offers other buttons. Others' moves alone are not. */
export function screenDrawn() {
  const buttons = [...document.querySelectorAll("#app button:enabled")];
  const keys = buttons.map((each) => each.getAttribute("data-key")).join();
  if (!isAnswered || keys !== offered) screenChanged();
  offered = keys;
}

/** @param {Press} press */
function isSecondOfDouble(press) {
  if (!last || last.key !== press.key) return false;
  if (Math.hypot(last.x - press.x, last.y - press.y) >= FINGER_PX) return false;
  const isSameControl = press.control && press.control === last.control;
  return press.at < (isSameControl ? last.at + REPEAT_MS : settledAt);
}

/**
 * Ring a control in red when its press was dropped, so that the person knows to press again.
 * @param {Element | null} control
 */
function showDropped(control) {
  control?.animate({ boxShadow: ["0 0 0 4px var(--bad)", "none"] }, RING_MS);
}

/** @param {Event} event @param {{key?: string, x: number, y: number}} place */
function begin(event, place) {
  const target = event.target instanceof Element ? event.target : document.body;
  const isDigit = DIGIT.test(place.key ?? "");
  const control = isDigit ? place.key : target.closest("[data-key]")?.getAttribute("data-key");
  // The event's own time is used, as a busy phone may handle two distant presses together.
  const press = { ...place, control, at: event.timeStamp };
  const isTyping = target.matches("input:not([type=radio], [type=checkbox])");
  const isHeld = event instanceof KeyboardEvent && event.repeat;
  isEcho = (isHeld || isSecondOfDouble(press)) && (!isTyping || press.key === "Enter");
  if (isEcho) return showDropped(target.closest("button"));
  screenChanged();
  last = press;
  isAnswered = false;
}

/** @param {Event} event */
function dropIfEcho(event) {
  if (!isEcho || !event.isTrusted) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  // A screen reader's click has no press before it.
  if (["click", "keyup"].includes(event.type)) isEcho = false;
}

addEventListener("pointerdown", (event) => begin(event, { x: event.x, y: event.y }), true);
addEventListener(
  "keydown",
  (event) => {
    if (ACTING_KEY.test(event.key)) begin(event, { key: event.key, x: 0, y: 0 });
    else [last, isEcho] = [null, false];
  },
  true,
);
for (const type of ["mousedown", "click", "keydown", "keyup"])
  addEventListener(type, dropIfEcho, true);
