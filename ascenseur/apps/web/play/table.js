// What the table shows now.

/** @typedef {import("play/api.js").Frame} Frame */
/** @typedef {{opponents: string[], seat: number}} Seating */
/**
 * The form for a new game. It has `seating` and `hints` once the host has changed them.
 * @typedef {{earlier: import("play/api.js").Earlier[], seating?: Seating, hints?: boolean}} Setup
 */

export const table = {
  /** @type {import("play/api.js").News | null} The server's latest word. */
  news: null,
  /** @type {import("play/api.js").Game | null} A finished one stays until the person leaves it. */
  game: null,
  /** @type {Frame | null} */
  frame: null,
  /** @type {Frame[]} Those still to be shown. */
  coming: [],
  /** @type {import("play/api.js").Hint[]} */
  hints: [],
  hintGoal: "points",
  /**
   * Its `round` is null for a whole game, which also has a rating, or null if there is none to give.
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

/** Whether the game shown is the one that the server holds. */
export const isCurrent = () => table.game?.id === table.news?.gameId;

/** @param {number | null} seat */
export const personAt = (seat) =>
  isCurrent() ? table.news?.people.find((person) => person.seat === seat) : undefined;

/** Whether what is shown is about to change. */
export const isMoving = () =>
  table.isAsking ||
  table.isCrowdedOut ||
  table.answeredTurn === table.game?.turn ||
  (table.coming.length > 0 && !table.frame?.scores);
