// Drops the second press of an accidental double tap or double keystroke, on every control.
//
// A control that is still under the finger may be pressed again almost at once, as when four
// players bid 0. A control that has only just appeared there needs time to be seen first.

const REPEAT_MS = 200;
const SETTLING_MS = 300;
const RING_MS = 600;
const FINGER_PX = 44;
const CAPTURING = { capture: true };
const ACTING_KEY = /^(Enter| |\d)$/;
const DIGIT = /^\d$/;

/** @typedef {{key?: string, x: number, y: number, control?: string | null, at: number}} Press */

/** @type {Press | null} The last press that was let through. */
let last = null;
/** The time by which the person has had a chance to see the screen's last change. */
let settledAt = 0;
/** Whether the events of the present press are being dropped. */
let isDropping = false;
/** Whether the screen has been drawn since the last press. */
let isAnswered = true;
/** The keys of the buttons that were on offer at the last drawing. */
let offered = "";

/** Notes that whatever lies under the finger is new. */
export function screenChanged() {
  settledAt = performance.now() + SETTLING_MS;
  isAnswered = true;
}

/** Notes a drawing. It counts as a change only if it answers a press, or offers other buttons. */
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

/**
 * Decides, as a press begins, whether to let it through.
 * @param {Event} event
 * @param {{key?: string, x: number, y: number}} place
 */
function begin(event, place) {
  const target = event.target instanceof Element ? event.target : document.body;
  const isDigit = DIGIT.test(place.key ?? "");
  const control = isDigit ? place.key : target.closest("[data-key]")?.getAttribute("data-key");
  // The event's own time is used, as a busy phone may handle two distant presses together.
  const press = { ...place, control, at: event.timeStamp };
  const isTyping = target.matches("input:not([type=radio], [type=checkbox])");
  const isHeld = event instanceof KeyboardEvent && event.repeat;
  isDropping = (isHeld || isSecondOfDouble(press)) && (!isTyping || press.key === "Enter");
  if (isDropping) return showDropped(target.closest("button"));
  screenChanged();
  last = press;
  isAnswered = false;
}

/** @param {Event} event */
function dropIfSecond(event) {
  if (!isDropping || !event.isTrusted) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  // A screen reader's click has no press before it, so stop dropping as this press ends.
  if (["click", "keyup"].includes(event.type)) isDropping = false;
}

addEventListener("pointerdown", (event) => begin(event, { x: event.x, y: event.y }), CAPTURING);
addEventListener(
  "keydown",
  (event) => {
    if (ACTING_KEY.test(event.key)) {
      begin(event, { key: event.key, x: 0, y: 0 });
    } else {
      last = null;
      isDropping = false;
    }
  },
  CAPTURING,
);
for (const type of ["mousedown", "click", "keydown", "keyup"])
  addEventListener(type, dropIfSecond, CAPTURING);
