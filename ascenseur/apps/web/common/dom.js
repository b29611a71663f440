// Building the page. Text only ever becomes text nodes, so a name cannot become markup.
import { screenDrawn } from "common/taps.js";

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {(Child | (Child | Child[])[])[]} Children */

const SVG_TAGS = new Set(["svg", "path", "g", "line", "circle", "text", "polyline", "rect"]);

/**
 * An element such as `h("p.note", {id: "a"}, "text")`. The attributes may be left out, and a
 * function among them is a listener.
 * @param {string} selector
 * @param {(Record<string, any> | Children[number])[]} parts
 * @returns {HTMLElement}
 */
export function h(selector, ...parts) {
  const props = /** @type {object} */ (parts[0]?.constructor === Object ? parts.shift() : {});
  const [tag, ...classNames] = selector.split(".");
  const space = SVG_TAGS.has(tag) ? "2000/svg" : "1999/xhtml";
  const element = document.createElementNS(`http://www.w3.org/${space}`, tag);
  for (const [name, value] of Object.entries(props)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (name.startsWith("aria-") && typeof value === "boolean")
      element.setAttribute(name, `${value}`);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  if (classNames.length) element.classList.add(...classNames);
  element.append(...nodes(/** @type {Children} */ (parts)));
  return /** @type {HTMLElement} */ (element);
}

/** @param {Children} children */
function nodes(children) {
  const shown = children.flat(2).filter((child) => child !== false && child != null);
  return shown.map((child) => (child instanceof Node ? child : new Text(String(child))));
}

/**
 * The names in `flags` whose value holds.
 * @param {Record<string, unknown>} flags
 */
export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

/**
 * Draw `parent` again. The keyboard's focus stays on the element with the same `data-key`.
 * @param {Element} parent
 * @param {Children} children
 */
export function fill(parent, ...children) {
  const key =
    parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  parent.replaceChildren(...nodes(children));
  if (key) focusOn(`[data-key="${CSS.escape(key)}"]`);
}

/** @param {string} selector */
export function focusOn(selector) {
  /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus({
    preventScroll: true,
  });
}

/** @param {Children} children */
export function draw(...children) {
  fill(/** @type {Element} */ (document.getElementById("app")), ...children);
  screenDrawn();
}

/**
 * As `draw`, for a screen of text and buttons, whose unchanged parts stay in place. A button that
 * is replaced under a finger gets no click, and a phone is slow to paint a whole screen.
 * @param {Children} children
 */
export function drawChanges(...children) {
  patch(/** @type {Element} */ (document.getElementById("app")), nodes(children));
  screenDrawn();
}

/** @param {Element} parent @param {Node[]} wanted */
function patch(parent, wanted) {
  const kind = (/** @type {Node} */ node) =>
    node instanceof Element ? `${node.tagName} ${node.getAttribute("data-key")}` : "";
  for (const [index, node] of wanted.entries()) {
    const old = parent.childNodes[index];
    if (old === node) continue;
    if (!old) parent.append(node);
    else if (kind(old) !== kind(node)) old.replaceWith(node);
    else if (old instanceof Element) copyOnto(old, /** @type {HTMLElement} */ (node));
    else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  }
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** @param {Element} old @param {HTMLElement} element */
function copyOnto(old, element) {
  if (!element.onclick && old.isEqualNode(element) && !element.querySelector("button")) return;
  for (const name of old.getAttributeNames())
    if (!element.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of element.attributes)
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  Object.assign(old, { onclick: element.onclick });
  patch(old, [...element.childNodes]);
}

/**
 * Have a screen reader say `text`.
 * @param {string} text
 */
export function speak(text) {
  const region = /** @type {Element} */ (document.getElementById("spoken"));
  if (region.textContent !== text) region.textContent = text;
}

/**
 * @param {string} key
 * @param {Child | Child[]} label
 * @param {() => unknown} onclick
 * @param {Record<string, any>} [props]
 */
export const button = (key, label, onclick, props = {}) =>
  h("button", { type: "button", "data-key": key, onclick, ...props }, label);

/** @param {string} label @param {Children} controls */
export const field = (label, ...controls) => h("label.field", h("span", label), ...controls);

/**
 * @param {string} name
 * @param {unknown[][]} options each a value and its label
 * @param {unknown} chosen
 * @param {Record<string, any>} [props]
 */
export function select(name, options, chosen, props = {}) {
  const items = options.map(([value, label]) =>
    h("option", { value: `${value}`, selected: `${value}` === `${chosen}` }, `${label ?? value}`),
  );
  return h("select", { name, "data-key": name, ...props }, items);
}

/** @param {Event} event */
export const valueOf = (event) => /** @type {HTMLInputElement} */ (event.target).value;

/**
 * A line drawing on a grid of 24.
 * @param {string} d
 */
export const icon = (d) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d }));

/** @param {Child[]} headings @param {Children} rows */
export const table = (headings, ...rows) =>
  h(
    "table",
    h(
      "thead",
      h(
        "tr",
        headings.map((heading) => h("th", { scope: "col" }, heading)),
      ),
    ),
    h("tbody", ...rows),
  );

/**
 * With a true minus, and a plus if `sign` is asked for.
 * @param {number} number
 */
export const points = (number, sign = false) =>
  `${sign && number > 0 ? "+" : ""}${number}`.replace("-", "−");
