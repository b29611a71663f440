// The state of the page: what the table shows now, and what its seats are called on this screen.
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").Frame} Frame */
/** @typedef {{opponents: string[], seat: number}} Seating */
/**
 * The form for a new game. It has `seating` and `hints` once the host has changed them.
 * @typedef {{earlier: import("play/api.js").Earlier[], seating?: Seating, hints?: boolean}} Setup
 */

export const table = {
  /** @type {import("play/api.js").News | null} The server's latest word. */
  news: null,
  /** @type {import("play/api.js").Game | null} A finished game stays until the person leaves. */
  game: null,
  /** @type {Frame | null} */
  frame: null,
  /** @type {Frame[]} The frames still to be shown. */
  coming: [],
  /** @type {import("play/api.js").Hint[]} */
  hints: [],
  hintGoal: "points",
  /**
   * The review being shown. For a whole game, `round` is null and there may be a `rating`.
   * @type {import("play/api.js").Review & {round: number | null, index: number,
   *   rating?: import("play/api.js").Rating | "coming" | null} | null}
   */
  review: null,
  /** @type {Setup | null} Set while a new game is being chosen. */
  setup: null,
  /** @type {Set<string>} The people waiting for a seat whom the host has been shown. */
  waitingSeen: new Set(),
  /** The turn that the server has taken a move for. */
  answeredTurn: "",
  /** Whether a request is on its way. A hint has its own flag, so that it holds up no move. */
  isAsking: false,
  isHinting: false,
  /** @type {import("common/engine.js").Refusal | null} Why the last action failed. */
  problem: null,
  /** Why no news comes, if none does. */
  outage: "",
  /** Whether the server has dropped this page for a newer one. */
  isCrowdedOut: false,
  redraw() {},
};

/** Says whether the game shown is the one that the server holds. */
export const isCurrent = () => table.game?.id === table.news?.gameId;

/** @param {number | null} seat */
export const personAt = (seat) =>
  isCurrent() ? table.news?.people.find((person) => person.seat === seat) : undefined;

/** Says whether what is shown is about to change. */
export const isMoving = () =>
  table.isAsking ||
  table.isCrowdedOut ||
  table.answeredTurn === table.game?.turn ||
  (table.coming.length > 0 && !table.frame?.scores);

/**
 * Says whether two names are the same but for their case and spaces.
 * @param {string} one
 * @param {string} other
 */
export function isSameName(one, other) {
  const key = (/** @type {string} */ name) => name.normalize().replace(/\s+/g, " ").trim();
  return key(one).toLowerCase() === key(other).toLowerCase();
}

/**
 * Gives a name for each seat, no two alike. The server's names differ already, but it cannot know
 * the words that this language has for "You" and for an empty seat.
 * @param {string[]} names as the server has them, such as "expert#2"
 * @param {import("play/api.js").Person[]} people
 * @param {number} [ownSeat] which is called "You"
 */
export function seatNames(names, people, ownSeat) {
  const taken = [t("you")];
  return names.map((name, seat) => {
    if (seat === ownSeat) return t("you");
    const isUnnamed = people.some((person) => person.seat === seat && !person.name);
    let shown = isUnnamed ? t("seatN", { n: seat + 1 }) : name.replace(/#(\d+)$/, " $1");
    while (taken.some((each) => isSameName(each, shown))) shown += ` (${seat + 1})`;
    taken.push(shown);
    return shown;
  });
}

/** @param {import("play/api.js").Game} game */
export function namesIn(game) {
  const people = (isCurrent() && table.news?.people) || [];
  return seatNames(game.names, people, game.seat);
}

/** @param {import("play/api.js").Game} game @param {number} seat */
export const nameOf = (game, seat) => namesIn(game)[seat];
