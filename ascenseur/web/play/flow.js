// How the table moves on: by the server's news, one frame at a time, at a pace that can be read.
import { Refusal } from "common/engine.js";
import { preferences } from "common/language.js";
import { closeDialog, saveFile } from "common/widgets.js";
import { ask, fetched, listen } from "play/api.js";
import { refusalText } from "play/refusals.js";
import { isCurrent, personAt, table } from "play/table.js";

/** @typedef {import("play/api.js").Game} Game */

const MOVE_MS = 500;
const TRICK_MS = 1500;
/** @type {Record<string, number>} */
const PACES = { slow: 1.7, normal: 1, fast: 0.55 };

/** @type {number | undefined} Runs while the frame shown is being read. */
let reading;
let expectsAnotherGame = false;
let listenAfresh = () => {};

export function connect() {
  listenAfresh = listen(receive, lose, () => table.answeredTurn === table.game?.turn);
}

/** @param {import("play/api.js").News} news */
function receive(news) {
  const { game, news: earlier } = table;
  Object.assign(table, { news, outage: "" });
  if (table.problem === refusalText("noServer")) table.problem = "";
  if (news.isStuck && !earlier) tryAgain();
  const staysOnResult = game?.winners.length && !isCurrent() && !expectsAnotherGame;
  if (staysOnResult) return table.redraw();
  if (news.game) follow(news.game, news.isSequel);
  else {
    if (game) closeDialog();
    Object.assign(table, { game: null, frame: null, coming: [], review: null });
    if (news.isHost && !table.setup) chooseGame();
  }
  advance();
}

/** @param {Game} game @param {boolean} isSequel */
function follow(game, isSequel) {
  const { game: old, frame: shown } = table;
  const isSame = old?.id === game.id && old.seat === game.seat;
  table.game = game;
  if (!game.hints) table.hints = [];
  if (isSame && isSequel) return void table.coming.push(...game.frames);
  if (isSame && old.turn === game.turn) return;
  if (!isSame) {
    closeDialog();
    Object.assign(table, { review: null, setup: null });
    expectsAnotherGame = false;
  }
  const hasSeenResult = isSame && Number(shown?.round) > game.frames[0].round;
  Object.assign(table, { coming: game.frames.slice(hasSeenResult ? -1 : 0), answeredTurn: "" });
  showNext();
}

/** @param {boolean} isRefused */
async function lose(isRefused) {
  const cause = isRefused && (await ask("game").catch((error) => error));
  if (isRefused && !(cause instanceof Refusal)) return;
  table.outage = cause ? cause.message : refusalText("noServer");
  table.redraw();
}

function showNext() {
  const frame = /** @type {import("play/api.js").Frame} */ (table.coming.shift());
  Object.assign(table, { frame, hints: [] });
  const endsTrick = frame.lastWinner !== null && !frame.trick.length;
  clearTimeout(reading);
  reading = setTimeout(
    () => {
      reading = undefined;
      if (table.coming.length) advance();
    },
    (endsTrick ? TRICK_MS : MOVE_MS) * (PACES[preferences.get().pace] ?? 1),
  );
}

/** Bots' moves are paced, but a person's is shown at once, and so is all that led up to it. */
function hasPersonMoved() {
  const { frame, coming } = table;
  return [frame, ...coming].slice(0, -1).some((before) => {
    const person = personAt(before?.toAct ?? null);
    return before?.round === frame?.round && person && !person.hasStandIn;
  });
}

/** A round's result stays until the person goes on. */
function advance() {
  while (table.coming.length && !table.frame?.scores && (!reading || hasPersonMoved())) showNext();
  table.redraw();
}

export function nextRound() {
  table.problem = "";
  showNext();
  advance();
}

/**
 * Run `action`, and show its refusal if there is one.
 * @param {() => Promise<unknown>} action
 * @param {"isAsking" | "isHinting"} flag which keeps a second from starting meanwhile
 */
async function attempt(action, flag = "isAsking") {
  if (table[flag]) return;
  Object.assign(table, { [flag]: true, problem: "" });
  try {
    const answer = action(); // the request goes before the drawing
    table.redraw();
    await answer;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    table.problem = error.message;
  } finally {
    table[flag] = false;
    table.redraw();
  }
}

export const tryAgain = () => attempt(() => ask("game"));

export async function chooseGame() {
  const { gameId } = table.news ?? {};
  try {
    const [choices, earlier] = await Promise.all([ask("choices"), ask("earlier")]);
    if (gameId === table.news?.gameId) Object.assign(table, { setup: { choices, earlier } });
    table.problem = "";
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    table.problem = error.message;
  }
  table.redraw();
}

/**
 * Ask for another game, or for none. The news of it then takes this page there.
 * @param {"game" | "earlier" | "end"} name
 * @param {object} body
 */
export async function changeGame(name, body) {
  expectsAnotherGame = true;
  try {
    const game = await ask(name, body);
    if (game && game.id === table.game?.id) leaveSetup();
    else listenAfresh();
  } catch (error) {
    expectsAnotherGame = false;
    throw error;
  }
}

export function leaveSetup() {
  expectsAnotherGame = false;
  table.setup = null;
  table.redraw();
}

/** From a finished game to whatever the server holds now. */
export function leaveResult() {
  [expectsAnotherGame, table.problem] = [true, ""];
  listenAfresh();
}

/** @param {import("play/api.js").Move} move */
export const makeMove = (move) =>
  attempt(async () => {
    const turn = String(table.game?.turn);
    try {
      await ask("move", { turn, move });
      table.answeredTurn = turn;
    } catch (error) {
      listenAfresh();
      throw error;
    }
  });

/** A hint is for points. Asking again turns it to the game's win, and back. */
export const showHints = () =>
  attempt(async () => {
    const goal = table.hints.length && table.hintGoal === "points" ? "win" : "points";
    const turn = table.game?.turn;
    const hints = await ask("hint", { turn, goal });
    if (turn === table.game?.turn) Object.assign(table, { hints, hintGoal: goal });
  }, "isHinting");

/** @param {number | null} round or null for all that are finished */
export const startReview = (round) =>
  attempt(async () => {
    const game = table.game?.id;
    const decisions = await ask("review", { round, game });
    table.review = { decisions, index: 0, ...(round === null && { rating: null }) };
    if (round !== null) return;
    table.redraw();
    try {
      const rating = await ask("rating", { game });
      if (table.review?.decisions === decisions) table.review.rating = rating;
    } catch (error) {
      if (table.review?.decisions === decisions) delete table.review.rating;
      throw error;
    }
  });

/** @param {number | null} index or null to go back to the game */
export function stepReview(index) {
  table.review = table.review && index !== null ? { ...table.review, index } : null;
  table.redraw();
}

export const downloadRecord = () =>
  attempt(async () =>
    saveFile("ascenseur-record.jsonl", await fetched(`record?game=${table.game?.id}`)),
  );

/** @param {"seat" | "hints"} name @param {object} body */
export const arrange = (name, body) => attempt(() => ask(name, body));
