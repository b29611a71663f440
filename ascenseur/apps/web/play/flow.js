// How the table moves on, and the actions that the person can take.
//
// The page knows no rule. The server sends news, with a frame for each move since its last news.
// Frames queue in `table.coming`, and `advance` shows them one at a time, at a pace that can be
// read. An action only sends a request: its effect comes back as news.
import { Refusal } from "common/engine.js";
import { preferences } from "common/language.js";
import { closeDialog, saveFile } from "common/widgets.js";
import { ask, fetchBlob, listen } from "play/api.js";
import { refusalText } from "play/refusals.js";
import { isCurrent, personAt, table } from "play/table.js";

/** @typedef {import("play/api.js").Game} Game */

// Friends may be looking at the invitation, so no news closes it and shows the cards behind.
const INVITATION = ".invitation";
const MOVE_MS = 500;
const TRICK_MS = 1500;
/** @type {Record<string, number>} */
const PACES = { slow: 1.7, normal: 1, fast: 0.55 };
// These refusals describe a state, which the news shows for just as long as it lasts.
const TOLD_BY_NEWS = ["stuck", "hintsOff", "noSeat", "notHost"];

/** @type {number | undefined} The timer that runs while the frame shown is being read. */
let readingTimer;
/** Whether the person has asked to leave the game shown. */
let expectsAnotherGame = false;
let listenAfresh = () => {};

export function connect() {
  listenAfresh = listen({
    onNews: receive,
    onLoss: showOutage,
    onCrowdedOut() {
      table.isCrowdedOut = true;
      table.redraw();
    },
    isOverdue: () => table.answeredTurn === table.game?.turn,
  });
}

/** Reconnects this page after it was crowded out, which crowds out the oldest other page. */
export const listenAgain = () => listenAfresh();

/** @param {import("play/api.js").News} news */
function receive(news) {
  const earlier = table.news;
  Object.assign(table, { news, outage: "", isCrowdedOut: false });
  const isAnotherGame = news.gameId !== earlier?.gameId;
  if (isAnotherGame || table.problem?.cause === "noServer") table.problem = null;
  if (news.isStuck && !earlier) tryAgain();
  if (earlier && earlier.isHost !== news.isHost) {
    closeDialog();
    forgetGame();
    table.setup = null;
  }

  const staysOnResult = table.game?.winners.length && !isCurrent() && !expectsAnotherGame;
  if (staysOnResult) skipToResult();
  else if (news.game) follow(news.game, news.isSequel);
  else {
    if (table.game) closeDialog(INVITATION);
    forgetGame();
    if (news.isHost && !table.setup) chooseGame();
  }
  advance();
}

function forgetGame() {
  Object.assign(table, { game: null, frame: null, coming: [], review: null, hints: [] });
}

/** Jumps to the result once the next game is dealt, so that nobody steps through the rest. */
function skipToResult() {
  if (!table.coming.length) return;
  table.coming = table.coming.slice(-1);
  showNext();
}

/**
 * Takes up the game that the news describes.
 * @param {Game} game
 * @param {boolean} isSequel whether its frames follow on from those that came before
 */
function follow(game, isSequel) {
  const { game: old, frame: shown } = table;
  const isSame = old?.id === game.id && old.seat === game.seat;
  table.game = game;
  if (!game.hints) table.hints = [];
  if (isSame && isSequel) {
    table.coming.push(...game.frames);
    return;
  }
  if (isSame && old.turn === game.turn) return;
  if (!isSame) {
    closeDialog(INVITATION);
    Object.assign(table, { review: null, setup: null });
    expectsAnotherGame = false;
  }
  // The last round's result is news only to a page that was showing that round, or an earlier one.
  const missedResult = isSame && Number(shown?.round) <= game.frames[0].round;
  table.coming = missedResult ? [...game.frames] : game.frames.slice(-1);
  table.answeredTurn = "";
  showNext();
}

/**
 * Shows why the stream of news was lost.
 * @param {boolean} isRefused whether the server turned it down, rather than not answering
 */
async function showOutage(isRefused) {
  if (isRefused) {
    // A stream is not told why it was refused, but an ordinary request is.
    const answer = await ask("game").catch((error) => error);
    if (!(answer instanceof Refusal)) return;
    table.outage = answer.message;
  } else {
    table.outage = refusalText("noServer");
  }
  table.redraw();
}

function showNext() {
  const frame = /** @type {import("play/api.js").Frame} */ (table.coming.shift());
  Object.assign(table, { frame, hints: [] });
  const endsTrick = frame.lastWinner !== null && !frame.trick.length;
  const pause = (endsTrick ? TRICK_MS : MOVE_MS) * (PACES[preferences.get().pace] ?? 1);
  clearTimeout(readingTimer);
  readingTimer = setTimeout(() => {
    readingTimer = undefined;
    if (table.coming.length) advance();
  }, pause);
}

/** Says whether a person's move is among the frames to come. Only bots' moves are paced. */
function hasPersonMoved() {
  const { frame, coming } = table;
  return [frame, ...coming].slice(0, -1).some((before) => {
    const person = personAt(before?.toAct ?? null);
    return before?.round === frame?.round && person && !person.hasStandIn;
  });
}

/** Shows the frames that are due. A round's result stays until the person goes on. */
function advance() {
  while (table.coming.length && !table.frame?.scores && (!readingTimer || hasPersonMoved()))
    showNext();
  table.redraw();
}

/** Go on to the round being played, however many a bot has played for this person meanwhile. */
export function nextRound() {
  const latestRound = table.coming.at(-1)?.round;
  table.coming = table.coming.filter(({ round }) => round === latestRound);
  table.problem = null;
  showNext();
  advance();
}

/**
 * Run `action`, and show its refusal if there is one.
 * @param {() => Promise<unknown>} action
 * @param {"isAsking" | "isHinting"} flag is set meanwhile, to keep a second action from starting
 */
export async function attempt(action, flag = "isAsking") {
  if (table[flag]) return;
  table[flag] = true;
  await runAndShowRefusal(action, () => (table[flag] = false));
}

/**
 * @param {() => Promise<unknown>} action
 * @param {() => unknown} [whenAnswered] which runs before the page is drawn again
 */
async function runAndShowRefusal(action, whenAnswered) {
  table.problem = null;
  try {
    const answer = action(); // the request goes before the drawing
    table.redraw();
    await answer;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!TOLD_BY_NEWS.includes(String(error.cause))) table.problem = error;
  } finally {
    whenAnswered?.();
    table.redraw();
  }
}

export const tryAgain = () => attempt(() => ask("game"));

export async function chooseGame() {
  const { gameId } = table.news ?? {};
  try {
    const earlier = await ask("earlier");
    if (gameId === table.news?.gameId && table.news?.isHost) table.setup ??= { earlier };
    table.problem = null;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    table.problem = error;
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

/** Goes from a finished game to whatever the server holds now. */
export function leaveResult() {
  expectsAnotherGame = true;
  table.problem = null;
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

/** Asks for a hint for points. Asking again gives one for winning the game, and so on in turn. */
export const showHints = () =>
  attempt(async () => {
    const goal = table.hints.length && table.hintGoal === "points" ? "win" : "points";
    const turn = table.game?.turn;
    const hints = await ask("hint", { turn, goal });
    if (turn === table.game?.turn && table.game?.hints)
      Object.assign(table, { hints, hintGoal: goal });
  }, "isHinting");

/** @param {number | null} round or null for all that are finished */
export const startReview = (round) =>
  attempt(async () => {
    const game = table.game?.id;
    const review = await ask("review", { round, game });
    if (game !== table.game?.id) return;
    table.review = { ...review, round, index: 0 };
    if (round !== null) return;

    /** @param {NonNullable<typeof table.review>["rating"]} rating */
    function showRating(rating) {
      if (table.review && table.review.decisions === review.decisions) table.review.rating = rating;
      table.redraw();
    }
    showRating("coming");
    try {
      showRating(await ask("rating", { game }));
    } catch (error) {
      showRating(undefined);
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
    saveFile("ascenseur-record.jsonl", await fetchBlob(`record?game=${table.game?.id}`)),
  );

/**
 * Sends one of the host's changes to the seats, the hints or the devices. It goes even while an
 * earlier request waits for a bot, so that no tap is lost.
 * @param {"seat" | "give" | "hints" | "device"} name
 * @param {object} body
 */
export const arrange = (name, body) => runAndShowRefusal(() => ask(name, body));
