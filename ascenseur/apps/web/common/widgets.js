// The pieces that both pages show.
import { button, classes, field, h, select, table, valueOf } from "common/dom.js";
import { Refusal, SUIT_SIGNS } from "common/engine.js";
import { applyPreferences, LANGUAGES, listed, preferences } from "common/language.js";
import { screenChanged } from "common/taps.js";
import { named, t } from "common/texts.js";

/** @typedef {import("common/dom.js").Children} Children */

const FEWEST_LIFT_STEPS = 10; // a shorter game's steps are as wide as in a game this long
const NARROWEST_COLUMN = 5; // in letters
const LETTERS_ACROSS_PHONE = 26;

/**
 * Makes a form that shows a `Refusal` from `submit`, and keeps what was typed.
 * @param {(data: FormData) => unknown} submit
 * @param {Children} body
 * @param {Children} buttons
 */
export function form(submit, body, buttons) {
  const problem = h("p.problem", { role: "alert" });
  const element = /** @type {HTMLFormElement} */ (
    h("form", ...body, h("div.closing", problem, h("div.buttons", ...buttons)))
  );
  let isSubmitting = false;
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSubmitting) return;
    isSubmitting = true;
    problem.textContent = "";
    try {
      await submit(new FormData(element));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problem.textContent = error.message;
    } finally {
      isSubmitting = false;
    }
  });
  return element;
}

/**
 * Opens a dialog. With an `action` it is a question, and otherwise it only has a Close button.
 * @param {string} title
 * @param {Children} body
 * @param {{label: string, run: (data: FormData) => unknown}} [action]
 */
export function openDialog(title, body, action) {
  /** @param {FormData} data */
  async function submit(data) {
    await action?.run(data);
    dismiss(dialog); // this one only, as the action may have opened another
  }
  const buttons = [
    button("cancel", t(action ? "cancel" : "close"), () => dismiss(dialog)),
    action && h("button.primary", action.label),
  ];
  const dialog = /** @type {HTMLDialogElement} */ (
    h(
      "dialog",
      { "aria-label": title, onclose: () => dismiss(dialog) },
      h("h2", title),
      form(submit, body, buttons),
    )
  );
  document.body.append(dialog);
  dialog.showModal();
  dialogsChanged();
  return dialog;
}

/** @param {HTMLDialogElement} dialog */
function dismiss(dialog) {
  if (!dialog.isConnected) return;
  dialog.close();
  dialog.remove();
  dialogsChanged();
}

/** Sends the page a "dialogs" event, once whatever opened or closed one has finished its work. */
function dialogsChanged() {
  screenChanged();
  queueMicrotask(() => dispatchEvent(new Event("dialogs")));
}

/** @param {string} question @param {string} note @param {string} label @param {() => unknown} run */
export const confirmFirst = (question, note, label, run) =>
  openDialog(question, [h("p", note)], { label, run });

/**
 * Closes every dialog.
 * @param {string} [spared] a selector: a dialog that contains a match stays open
 */
export function closeDialog(spared) {
  for (const dialog of document.querySelectorAll("dialog"))
    if (!spared || !dialog.querySelector(spared)) dismiss(dialog);
}

/** @param {string} name @param {Blob} content */
export function saveFile(name, content) {
  h("a", { href: URL.createObjectURL(content), download: name }).click();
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
export function languageAndTheme(redraw) {
  const themes = ["auto", "light", "dark"].map((name) => [name, named(name)]);
  return h(
    "div.fields",
    field(t("language"), preferenceSelect("language", Object.entries(LANGUAGES), redraw)),
    field(t("theme"), preferenceSelect("theme", themes, redraw)),
  );
}

/** @param {string} trump one of `ENGINE.roundsTrumps` */
export const trumpLabel = (trump) =>
  h(
    "span",
    trump in SUIT_SIGNS && h(`b.suit.${trump}`, { "aria-hidden": true }, SUIT_SIGNS[trump], " "),
    named(trump),
  );

/**
 * Draws the game's rounds as steps, with those played filled in.
 * @param {number[]} sizes
 * @param {number} now the index of the round being played
 */
export function lift(sizes, now) {
  const tallest = Math.max(...sizes) + 1;
  const steps = sizes.map((size, index) =>
    h("rect", {
      class: classes({ past: index < now, now: index === now }),
      x: index,
      y: tallest - size - 1,
      width: 0.75,
      height: size + 1,
    }),
  );
  return h(
    "svg.lift",
    {
      viewBox: `0 0 ${Math.max(sizes.length, FEWEST_LIFT_STEPS)} ${tallest}`,
      preserveAspectRatio: "none",
      "aria-hidden": true,
    },
    steps,
  );
}

/**
 * Makes a table with a column for each player. Names that would not fit a phone stand upright.
 * @param {string} corner
 * @param {string[]} names
 * @param {Children} rows
 */
export function sheetTable(corner, names, ...rows) {
  const widths = names.map((name) => Math.max([...name].length, NARROWEST_COLUMN));
  const letters = widths.reduce((sum, width) => sum + width, 0);
  const sheet = table([corner, ...names.map((name) => h("span", name))], ...rows);
  sheet.classList.toggle("crowded", letters > LETTERS_ACROSS_PHONE);
  return sheet;
}

/**
 * Scroll a sheet to its last rows. The names stay above them.
 * @param {Element} parent of the sheet, if there is one
 */
export function showLatestRounds(parent) {
  const sheet = parent.querySelector(".sheet");
  sheet?.scrollTo({ top: sheet.scrollHeight });
}

/** @param {string[]} names */
export const winnersLine = (names) =>
  t(names.length > 1 ? "shareWin" : "wins", { names: listed(names) });
