// The pieces that both pages show.
import { button, field, h, select, valueOf } from "common/dom.js";
import { Refusal, SUIT_SIGNS } from "common/engine.js";
import { applyPreferences, LANGUAGES, listed, preferences } from "common/language.js";
import { named, t } from "common/texts.js";

/** @typedef {import("common/dom.js").Children} Children */

/**
 * A form that shows a `Refusal` from `submit`, and keeps what was typed.
 * @param {(data: FormData) => unknown} submit
 * @param {Children} body
 * @param {Children} buttons
 */
export function form(submit, body, buttons) {
  const problem = h("p.problem", { role: "alert" });
  const element = /** @type {HTMLFormElement} */ (
    h("form", ...body, h("div.closing", problem, h("div.buttons", ...buttons)))
  );
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await submit(new FormData(element));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problem.textContent = error.message;
    }
  });
  return element;
}

/**
 * @param {string} title
 * @param {Children} body
 * @param {{label: string, run: (data: FormData) => unknown}} [action]
 */
export function openDialog(title, body, action) {
  /** @param {FormData} data */
  function submit(data) {
    action?.run(data);
    closeDialog();
  }
  const buttons = [
    button("cancel", t(action ? "cancel" : "close"), closeDialog),
    action && h("button.primary", action.label),
  ];
  const dialog = /** @type {HTMLDialogElement} */ (
    h(
      "dialog",
      { "aria-label": title, onclose: () => dialog.remove() },
      h("h2", title),
      form(submit, body, buttons),
    )
  );
  document.body.append(dialog);
  dialog.showModal();
}

export function closeDialog() {
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.close();
    dialog.remove();
  }
}

/**
 * @param {"language" | "theme" | "pace"} name
 * @param {string[][]} options
 * @param {() => void} redraw
 */
export function preferenceSelect(name, options, redraw) {
  /** @param {Event} event */
  function onchange(event) {
    preferences.set({ [name]: valueOf(event) });
    applyPreferences();
    redraw();
  }
  return select(name, options, preferences.get()[name], { onchange });
}

/** @param {() => void} redraw */
export const languageAndTheme = (redraw) =>
  h(
    "div.fields",
    field(t("language"), preferenceSelect("language", Object.entries(LANGUAGES), redraw)),
    field(
      t("theme"),
      preferenceSelect(
        "theme",
        ["auto", "light", "dark"].map((name) => [name, named(name)]),
        redraw,
      ),
    ),
  );

/** @param {string} trump a suit, "turned" or "none" */
export const trumpLabel = (trump) =>
  h(
    "span",
    trump in SUIT_SIGNS && h(`b.suit.${trump}`, { "aria-hidden": true }, SUIT_SIGNS[trump], " "),
    named(trump),
  );

/**
 * The game's rounds as steps, with those played filled in.
 * @param {number[]} sizes
 * @param {number} now
 */
export function lift(sizes, now) {
  const tallest = Math.max(...sizes) + 1;
  const steps = sizes.map((size, index) =>
    h("rect", {
      class: index < now ? "past" : index === now && "now",
      x: index,
      y: tallest - size - 1,
      width: 0.75,
      height: size + 1,
    }),
  );
  return h(
    "svg.lift",
    {
      viewBox: `0 0 ${Math.max(sizes.length, 10)} ${tallest}`,
      preserveAspectRatio: "none",
      "aria-hidden": true,
    },
    steps,
  );
}

/** @param {string[]} names */
export const winnersLine = (names) =>
  t(names.length > 1 ? "shareWin" : "wins", { names: listed(names) });
