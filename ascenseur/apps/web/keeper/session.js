// The game that this tab shows. Every change goes through here, and is saved at once.
import { Refusal } from "common/engine.js";
import { closeDialog } from "common/widgets.js";
import { Book } from "keeper/book.js";
import { tidy } from "keeper/names.js";
import { askForLastingStorage, bookOf, keep, notes, textOf } from "keeper/shelf.js";
import { t } from "keeper/texts.js";

export const session = {
  id: "",
  /** @type {Book | null} */
  book: null,
  /** @type {string | null} What the shelf held when `book` was read or written. */
  text: null,
  /** @type {{seat: number, part: "bids" | "tricks"} | null} A number chosen to be entered again. */
  picked: null,
  /** @type {Book[]} What each redo would bring back, the latest last. */
  undone: [],
  hasBeenUnfinished: false, // at any time since the game was opened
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
    undone: [],
    hasBeenUnfinished: book instanceof Book && book.game.now !== null,
    problem: "",
  });
}

/** Reloads the game if another tab has changed it, and says whether one had. */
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
  resume(keep(book));
  askForLastingStorage();
}

/**
 * Show and save `book`, which was made from the one shown.
 * @param {Book} book
 * @param {Book[]} undone what can then be redone
 */
export function change(book, undone = []) {
  if (catchUp()) {
    session.problem = t("changedElsewhere");
  } else {
    const hasOtherNames = book.names.join() !== session.book?.names.join();
    if (book.game.now || hasOtherNames) rememberPlayers(book.names);
    const text = textOf(keep(book));
    session.hasBeenUnfinished ||= book.game.now !== null;
    Object.assign(session, { book, text, undone, picked: null, problem: "" });
  }
  session.redraw();
}

/**
 * Keeps the names for the next game. The same people stay in the order in which they were typed.
 * @param {string[]} names
 */
function rememberPlayers(names) {
  const { table } = notes.get();
  const remembered = table.names.map(tidy).filter(Boolean);
  const areTheSame = remembered.sort().join() === [...names].sort().join();
  if (!areTheSame) notes.set({ table: { ...table, names, dealer: null } });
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
