// What the table shows now.

/** @typedef {import("play/api.js").Frame} Frame */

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
   * A whole game's review has a rating, which is null until it comes.
   * @type {{decisions: import("play/api.js").Decision[], index: number,
   *   rating?: import("play/api.js").Rating | null} | null}
   */
  review: null,
  /**
   * Set while a new game is being chosen.
   * @type {{choices: import("play/api.js").Choices, earlier: import("play/api.js").Earlier[]} | null}
   */
  setup: null,
  /** The turn that the server has taken a move for. */
  answeredTurn: "",
  isAsking: false,
  isHinting: false,
  problem: "",
  /** Why no news comes, if none does. */
  outage: "",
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
  table.answeredTurn === table.game?.turn ||
  (table.coming.length > 0 && !table.frame?.scores);
