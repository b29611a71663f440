// The games that this browser keeps: one item each, so that two tabs never write over each other's.
import { Refusal } from "common/engine.js";
import { readItem, remembered, storedKeys, writeItem } from "common/storage.js";
import { Book } from "keeper/book.js";

const PREFIX = "ascenseur-score:";

/** @typedef {{names: string[], dealer: number | null, rules: import("common/engine.js").Settings}} Table */

/** The game in use, and the table that was last set up. */
export const notes = remembered("ascenseur-keeper", {
  current: "",
  table: /** @type {Table} */ ({ names: ["", "", "", ""], dealer: null, rules: {} }),
});

/** @type {Map<string, string>} By id, the games that the browser would not store. */
export const unsaved = new Map();

/** An id starts with the moment at which its game began. */
export const newId = () => `${Date.now()}-${Math.random().toString(36).slice(2, 8)}`;

/** @param {string} id */
export const dateOf = (id) => new Date(parseInt(id) || 0);

/** The newest first. */
export function ids() {
  const stored = storedKeys()
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => key.slice(PREFIX.length));
  return [...new Set([...stored, ...unsaved.keys()])].sort().reverse();
}

/** @param {string} id */
export const textOf = (id) => unsaved.get(id) ?? readItem(PREFIX + id);

/**
 * The game, or why it cannot be opened. It stays on the shelf either way.
 * @param {string} id
 */
export function bookOf(id) {
  try {
    return Book.parse(textOf(id) ?? "");
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** @param {string} id @param {Book} book */
export function keep(id, book) {
  unsaved.set(id, book.text);
  saveWhatFits();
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
