// The games that this browser keeps: one item each, so two tabs never overwrite each other.
import { Refusal } from "common/engine.js";
import { readItem, remembered, storedKeys, writeItem } from "common/storage.js";
import { Book, newIdentity } from "keeper/book.js";

const PREFIX = "ascenseur-score:";

/** @typedef {{names: string[], dealer: number | null, rules: import("common/engine.js").Settings}} Table */

/**
 * The id of the game in use, and the table as it last stood. `enoughCards` is how many cards the
 * players of one game have said they have, so that the warning of a short deck is not repeated.
 */
export const notes = remembered("ascenseur-keeper", {
  current: "",
  table: /** @type {Table} */ ({ names: ["", "", "", ""], dealer: null, rules: {} }),
  enoughCards: { id: "", cards: 0 },
});

/** Whether the browser has promised not to delete what it keeps. */
export const storage = { isLasting: false };

export const askForLastingStorage = () =>
  navigator.storage?.persist().then((isLasting) => (storage.isLasting = isLasting));

/** @type {Map<string, string>} By id, the games that the browser would not store. */
export const unsaved = new Map();

/**
 * Gives the time at the start of an id, which is the only date that an old game has.
 * @param {string} id
 */
const dateIn = (id) => new Date(Number(id.match(/^\d{1,13}(?=-|$)/)));

/** Lists the games, the newest first. */
export function games() {
  const stored = storedKeys()
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => key.slice(PREFIX.length));
  return [...new Set([...stored, ...unsaved.keys()])]
    .map((id) => {
      const book = bookOf(id);
      return {
        id,
        book,
        date: book instanceof Book ? new Date(`${book.identity.date}`) : dateIn(id),
      };
    })
    .sort((one, other) => other.date.getTime() - one.date.getTime());
}

/** @param {string} id */
export const textOf = (id) => unsaved.get(id) ?? readItem(PREFIX + id);

/**
 * Gives the game, or why it cannot be opened. It stays on the shelf either way.
 * @param {string} id
 */
export function bookOf(id) {
  try {
    const book = Book.parse(textOf(id) ?? "");
    book.identity = { id, date: book.identity.date ?? newIdentity(dateIn(id)).date };
    return book;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/**
 * Stores a game, and gives its id.
 * @param {Book} book
 */
export function keep(book) {
  const id = String(book.identity.id);
  unsaved.set(id, book.text);
  saveWhatFits();
  return id;
}

/** @param {string} id */
export function discard(id) {
  unsaved.delete(id);
  writeItem(PREFIX + id, null);
  saveWhatFits();
}

function saveWhatFits() {
  for (const [id, text] of unsaved) if (writeItem(PREFIX + id, text)) unsaved.delete(id);
}
