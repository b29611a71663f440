// The engine's names and limits, which pages.py writes into the page.

/** @typedef {Record<string, number>} Terms A sum of points, as in `{points: 10, per_trick: 1}`. */
/** @typedef {Record<string, Terms>} Dials A scoring, as in `{made: {points: 10}, missed: {}}`. */
/** @typedef {import("common/language.js").Text} Text */
/**
 * A rule with a few values, of which the first is the classic game's. See house_rules.py.
 * @typedef {{name: string, label: Text, isAboutCards: boolean,
 *   values: {value: string | boolean, label: Text}[]}} Choice
 */
/** @typedef {Record<string, any>} Settings The arguments of Python's `Rules`. */

/**
 * @typedef {object} EngineFacts
 * @property {Record<string, Dials>} scorings the named scorings
 * @property {string[]} terms the keys of `Terms`
 * @property {string[]} dials the keys of `Dials`
 * @property {Choice[]} choices the house rules that have a few values each
 * @property {string[]} schedules the named orders of hand sizes
 * @property {string[]} trumpRules the values of the rule `trump`, when it is one word
 * @property {string[]} listedTrumps what that rule may hold, when it is a list by round
 * @property {string[]} roundsTrumps every way in which one round can get its trumps
 * @property {string[]} rotation the list that "rotating" stands for
 * @property {number} usualPeak the longest hand of the classic game
 * @property {number} smallestDeck
 * @property {number} fullDeck
 * @property {number} fewestPlayers
 * @property {number} mostSeats at a table whose cards the engine deals
 * @property {number} mostPlayers in a game whose score alone is kept
 * @property {number} mostRounds
 * @property {number} mostPoints
 * @property {number} longestHand
 * @property {number} longestName in characters
 * @property {number} longestReason in characters, for an adjustment to the score
 */

/** @type {EngineFacts} */
export const ENGINE = JSON.parse(document.getElementById("engine")?.textContent ?? "");

/** @type {Record<string, string>} */
export const SUIT_SIGNS = { spades: "♠︎", hearts: "♥︎", diamonds: "♦︎", clubs: "♣︎" };

/**
 * Lists the whole numbers from `first` to `last`.
 * @param {number} first
 * @param {number} last
 */
export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => first + n);

/** An error to show to the user. Its `cause` is the server's error code, if there is one. */
export class Refusal extends Error {}
