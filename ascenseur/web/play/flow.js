// What the table shows now, and how it moves on: one frame at a time, at a pace that can be read.
import { focusOn } from "common/dom.js";
import { Refusal } from "common/engine.js";
import { preferences } from "common/language.js";
import { ask, OutOfStep } from "play/api.js";

/** @typedef {import("play/api.js").Game} Game */
/** @typedef {import("play/api.js").Frame} Frame */

const MOVE_MS = 500;
const TRICK_MS = 1500;
const DOUBLE_TAP_MS = 250; // before the person's turn, so that a second tap finds nothing to play
/** @type {Record<string, number>} */
export const PACES = { slow: 1.7, normal: 1, fast: 0.55 };

export const table = {
  /** @type {Game | null} */
  game: null,
  /** @type {Frame | null} */
  frame: null,
  /** @type {Frame[]} Those still to be shown. */
  coming: [],
  /** @type {import("play/api.js").Hint[]} */
  hints: [],
  hintGoal: "points",
  /** @type {{decisions: import("play/api.js").Decision[], index: number} | null} */
  review: null,
  /** @type {import("play/api.js").Choices | null} Set while a new game is being chosen. */
  choices: null,
  isBusy: false,
  problem: "",
  redraw() {},
};

/** @param {number} ms */
const pause = (ms) =>
  new Promise((done) => setTimeout(done, ms * (PACES[preferences.get().pace] ?? 1)));

/**
 * Do one thing at a time, so that a second tap does nothing.
 * @param {() => Promise<unknown>} action
 */
async function busyWith(action) {
  if (table.isBusy) return;
  Object.assign(table, { isBusy: true, problem: "" });
  table.redraw();
  try {
    await action().catch(async (error) => {
      if (!(error instanceof OutOfStep)) throw error;
      await fetchGame();
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    table.problem = error.message;
  } finally {
    table.isBusy = false;
    table.redraw();
    if (document.activeElement === document.body) focusOn(".dock :is(.primary, .legal)");
  }
}

/** Show the coming frames, up to the person's turn or the end of a round. */
async function showComing() {
  for (let frame; (frame = table.coming.shift()); ) {
    Object.assign(table, { frame, hints: [] });
    table.redraw();
    const endsTrick = frame.lastWinner !== null && !frame.trick.length;
    await pause(endsTrick ? TRICK_MS : table.coming.length ? MOVE_MS : DOUBLE_TAP_MS);
    if (frame.scores) return;
  }
}

/**
 * Show where `game` stands, without playing its frames through.
 * @param {Game} game
 */
export function sitDown(game) {
  const [frame, ...coming] = game.frames;
  Object.assign(table, {
    game,
    frame,
    coming,
    hints: [],
    review: null,
    choices: null,
    problem: "",
  });
}

async function fetchGame() {
  const game = await ask("game");
  if (game) sitDown(game);
  else table.choices = await ask("choices");
}

export const resume = () => busyWith(fetchGame);

export const chooseGame = () => busyWith(async () => (table.choices = await ask("choices")));

export const nextRound = () => busyWith(showComing);

/** @param {import("play/api.js").Move} move */
export const makeMove = (move) =>
  busyWith(async () => {
    const game = await ask("move", { turn: table.game?.turn, move });
    Object.assign(table, { game, coming: game.frames });
    await showComing();
  });

/** A hint is for points. Asking again turns it to the game's win, and back. */
export const showHints = () =>
  busyWith(async () => {
    const goal = table.hints.length && table.hintGoal === "points" ? "win" : "points";
    const hints = await ask("hint", { turn: table.game?.turn, goal });
    Object.assign(table, { hints, hintGoal: goal });
  });

/** @param {number | null} round or null for all that are finished */
export const startReview = (round) =>
  busyWith(async () => (table.review = { decisions: await ask("review", { round }), index: 0 }));

/** @param {number | null} index or null to go back to the game */
export function stepReview(index) {
  table.review = table.review && index !== null ? { ...table.review, index } : null;
  table.redraw();
}
