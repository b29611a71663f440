// The engine's names and limits, which pages.py writes into the page.

/** @typedef {Record<string, number>} Terms */
/** @typedef {Record<string, Terms>} Dials By the names in `ENGINE.dials`. */
/** @typedef {import("common/language.js").Text} Text */
/**
 * A rule with a few values, of which the first is the classic game's. See house_rules.py.
 * @typedef {{name: string, label: Text, isAboutCards: boolean,
 *   values: {value: string | boolean, label: Text}[]}} Choice
 */
/** @typedef {Record<string, any>} Settings The arguments of Python's `Rules`. */

/**
 * @type {{scorings: Record<string, Dials>, terms: string[], dials: string[],
 *   choices: Choice[], schedules: string[], trumpRules: string[], listedTrumps: string[],
 *   roundsTrumps: string[],
 *   rotation: string[], usualPeak: number, smallestDeck: number, fullDeck: number,
 *   fewestPlayers: number, mostSeats: number, mostPlayers: number, mostRounds: number,
 *   mostPoints: number, longestHand: number, longestName: number, longestReason: number}}
 */
export const ENGINE = JSON.parse(document.getElementById("engine")?.textContent ?? "");

/** @type {Record<string, string>} */
export const SUIT_SIGNS = { spades: "♠︎", hearts: "♥︎", diamonds: "♦︎", clubs: "♣︎" };

/**
 * Lists the whole numbers from `first` to `last`.
 * @param {number} first
 * @param {number} last
 */
export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => first + n);

/** Says why something cannot be done. Its `cause` is the server's name for that, if it has one. */
export class Refusal extends Error {}
