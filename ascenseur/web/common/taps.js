// One guard for every tap and key: the second of a double must not land on what the first put there.

const SETTLING_MS = 300;
const FINGER_PX = 44;
const ACTING_KEY = /^(Enter| |\d)$/;

/** @typedef {{key?: string, x: number, y: number}} Press */

/** @type {Press | null} */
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

/** @param {Event} event @param {Press} input */
function begin(event, input) {
  const isSame =
    last !== null &&
    last.key === input.key &&
    Math.hypot(last.x - input.x, last.y - input.y) < FINGER_PX;
  const isTyping = /** @type {Element} */ (event.target).matches?.(
    "input:not([type=radio], [type=checkbox])",
  );
  const isHeld = event instanceof KeyboardEvent && event.repeat;
  const isTooSoon = isHeld || (isSame && performance.now() < settledAt);
  isEcho = isTooSoon && (!isTyping || input.key === "Enter");
  if (isEcho) return;
  screenChanged();
  [last, isAnswered] = [input, false];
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
