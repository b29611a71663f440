// The engine's names and limits, which pages.py writes into the page.

/** @typedef {Record<string, number>} Terms */
/** @typedef {{made: Terms, missed?: Terms, zero?: Terms}} Dials */
/** @typedef {Record<string, any>} Settings The arguments of Python's `Rules`. */

/**
 * @type {{scorings: Record<string, Dials>, terms: string[], choices: Record<string, string[]>,
 *   rotation: string[], usualPeak: number, smallestDeck: number, fullDeck: number,
 *   fewestPlayers: number, mostSeats: number, mostPlayers: number, mostRounds: number,
 *   mostPoints: number, longestHand: number, longestName: number, longestReason: number}}
 */
export const ENGINE = JSON.parse(document.getElementById("engine")?.textContent ?? "");

/** @type {Record<string, string>} */
export const SUIT_SIGNS = { spades: "♠︎", hearts: "♥︎", diamonds: "♦︎", clubs: "♣︎" };

/**
 * The whole numbers from `first` to `last`.
 * @param {number} first
 * @param {number} last
 */
export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => first + n);

/** Why something cannot be done, in words for the person. */
export class Refusal extends Error {} // its `cause` is the server's name for it, if it has one
