// The game that this tab shows. Every change goes through here, and is saved at once.
import { h } from "common/dom.js";
import { Refusal } from "common/engine.js";
import { closeDialog } from "common/widgets.js";
import { Book } from "keeper/book.js";
import { bookOf, dateOf, keep, newId, notes, textOf } from "keeper/shelf.js";
import { t } from "keeper/texts.js";

export const session = {
  id: "",
  /** @type {Book | null} */
  book: null,
  /** @type {string | null} What the shelf held when `book` was read or written. */
  text: null,
  /** @type {{seat: number, part: "bids" | "tricks"} | null} A number chosen to be entered again. */
  picked: null,
  problem: "",
  redraw() {},
};

/** @param {string} id */
export function load(id) {
  const book = bookOf(id);
  Object.assign(session, {
    id,
    book: book instanceof Book ? book : null,
    text: textOf(id),
    picked: null,
    problem: "",
  });
}

/** Take up what another tab has written, and say whether there was any. */
export function catchUp() {
  if (textOf(session.id) === session.text) return false;
  load(session.id);
  closeDialog();
  session.redraw();
  return true;
}

/** @param {string} screen */
export function go(screen) {
  if (location.hash === `#${screen}`) session.redraw();
  else location.hash = screen;
}

/** @param {string} id */
export function resume(id) {
  notes.set({ current: id });
  load(id);
  go("round");
}

/** @param {Book} book */
export function begin(book) {
  const id = newId();
  keep(id, book);
  navigator.storage?.persist?.();
  resume(id);
}

/**
 * Show and save `book`, which was made from the one shown.
 * @param {Book} book
 */
export function change(book) {
  if (catchUp()) {
    session.problem = t("changedElsewhere");
  } else {
    keep(session.id, book);
    Object.assign(session, { book, text: textOf(session.id), picked: null, problem: "" });
  }
  session.redraw();
}

/**
 * Run `action`, and show its refusal if there is one.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    session.problem = error.message;
    session.redraw();
  }
}

/** @param {string} id */
export function download(id) {
  const href = URL.createObjectURL(
    new Blob([textOf(id) ?? "", "\n"], { type: "application/json" }),
  );
  h("a", { href, download: `ascenseur-${dateOf(id).toLocaleDateString("sv")}.json` }).click();
}
