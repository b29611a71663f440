// Building the page. Text only ever becomes text nodes, so a name cannot become markup.
import { screenDrawn } from "common/taps.js";

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {(Child | (Child | Child[])[])[]} Children */

const HTML = "http://www.w3.org/1999/xhtml";
const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(["svg", "path", "g", "line", "circle", "text", "polyline", "rect"]);

/**
 * Makes an element, as in `h("p.note", {id: "a"}, "text")`. The attributes may be left out, and a
 * function among them is a listener. The short name is the one that hyperscript libraries use.
 * @param {string} selector
 * @param {(Record<string, any> | Children[number])[]} parts
 * @returns {HTMLElement}
 */
export function h(selector, ...parts) {
  const hasAttributes = parts[0]?.constructor === Object;
  const attributes = /** @type {object} */ (hasAttributes ? parts.shift() : {});
  const [tag, ...classNames] = selector.split(".");
  const element = document.createElementNS(SVG_TAGS.has(tag) ? SVG : HTML, tag);
  for (const [name, value] of Object.entries(attributes)) setAttribute(element, name, value);
  if (classNames.length) element.classList.add(...classNames);
  element.append(...nodes(/** @type {Children} */ (parts)));
  return /** @type {HTMLElement} */ (element);
}

/**
 * Sets an attribute or a listener. False and null leave it out, but ARIA spells out its booleans.
 * @param {Element} element
 * @param {string} name
 * @param {any} value
 */
function setAttribute(element, name, value) {
  if (typeof value === "function") {
    Object.assign(element, { [name]: value });
  } else if (name.startsWith("aria-") && typeof value === "boolean") {
    element.setAttribute(name, `${value}`);
  } else if (value !== false && value != null) {
    element.setAttribute(name, value === true ? "" : value);
  }
}

/**
 * Turns nested children into a flat list of nodes. False and null stand for no child.
 * @param {Children} children
 */
function nodes(children) {
  const shown = children.flat(2).filter((child) => child !== false && child != null);
  return shown.map((child) => (child instanceof Node ? child : new Text(String(child))));
}

/**
 * Joins the names in `flags` whose values are true, to make a class attribute.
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

/**
 * Replaces the whole screen.
 * @param {Children} children
 */
export function draw(...children) {
  fill(/** @type {Element} */ (document.getElementById("app")), ...children);
  screenDrawn();
}

/**
 * Draws a screen of text and buttons, and leaves its unchanged parts in place. A button that
 * is replaced under a finger gets no click, and a phone is slow to paint a whole screen.
 * @param {Children} children
 */
export function drawChanges(...children) {
  patch(/** @type {Element} */ (document.getElementById("app")), nodes(children));
  screenDrawn();
}

/**
 * Makes the children of `parent` match `wanted`, and reuses each child of the same tag and key.
 * @param {Element} parent
 * @param {Node[]} wanted
 */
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

/**
 * Gives `old` the attributes, the click listener and the children of `element`.
 * @param {Element} old
 * @param {HTMLElement} element
 */
function copyOnto(old, element) {
  // Equal nodes may still differ in their listeners.
  const hasListeners = element.onclick || element.querySelector("button");
  if (!hasListeners && old.isEqualNode(element)) return;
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
 * Makes a button.
 * @param {string} key identifies the button from one drawing to the next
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
 * Makes a line drawing on a grid of 24 by 24.
 * @param {string} path in the notation of SVG
 */
export const icon = (path) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: path }));

/** @param {Child[]} headings @param {Children} rows */
export function table(headings, ...rows) {
  const cells = headings.map((heading) => h("th", { scope: "col" }, heading));
  return h("table", h("thead", h("tr", cells)), h("tbody", ...rows));
}

/**
 * Writes points with a true minus sign.
 * @param {number} number
 */
export const points = (number) => `${number}`.replace("-", "−");

/**
 * Writes a gain or a loss of points, as "+5" or "−5".
 * @param {number} number
 */
export const signedPoints = (number) => (number > 0 ? `+${number}` : points(number));
