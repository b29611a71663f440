// Asking the server, and listening to it. The shapes here are those of frames.py and streams.py.
import { ENGINE, Refusal } from "common/engine.js";
import { refusalText } from "play/refusals.js";

/** @typedef {number | string} Move A bid, or a card such as "QS". */
/** @typedef {{seat: number, card: string}[]} Trick */
/** @typedef {import("common/engine.js").Settings} Settings */
/** @typedef {{bids: number[], won: number[], totals: number[]}} Line A finished round. */
/**
 * @typedef {{round: number, cards: number, dealer: number, turned: string | null, trump: string,
 *   toAct: number | null, isBidding: boolean, bids: (number | null)[], won: number[],
 *   hasBid: boolean[], totals: number[], scores: number[] | null, hand: string[], shown: string[][],
 *   trick: Trick, lastTrick: Trick, lastWinner: number | null, legal: Move[],
 *   duties: ("follow" | "trump" | "beat" | "broken" | "last")[], dealerHoldsTurned: boolean}} Frame
 */
/**
 * @typedef {{id: string, date: string | null, rules: Settings, hints: boolean, names: string[],
 *   seat: number, handSizes: number[], isSealed: boolean, turn: string, frames: Frame[],
 *   sheet: Line[], winners: number[]}} Game
 */
/**
 * @typedef {{seat: number, name: string, isHost: boolean, isFree: boolean, isHere: boolean,
 *   hasStandIn: boolean}} Person
 */
/** @typedef {{person: string, name: string, hasAsked: boolean, isHere: boolean}} Waiting */
/** @typedef {{device: string, number: number, name: string | null, isAsking: boolean}} Device */
/**
 * The table as it stands, from which the next game's form starts.
 * @typedef {{bots: string[], friends: {person: string, name: string}[],
 *   opponents: {bot?: string, person?: string}[], seat: number, name: string, rules: Settings,
 *   hints: boolean, hasPlayed: boolean}} Lineup
 */
/**
 * @typedef {{isHost: boolean, canInvite: boolean, isStuck: boolean, wasEnded: boolean,
 *   gameId: string | null, names: string[], people: Person[], ownName: string | null,
 *   isWaiting: boolean, askingNumber: number | null, table: Lineup | null, waiting: Waiting[],
 *   devices: Device[], game: Game | null, isSequel: boolean}} News
 */
/**
 * @typedef {{move: Move, points: number, made: number, isBest: boolean, goal: "points" | "win",
 *   settledChance: number | null}} Hint
 */
/** @typedef {{frame: Frame, made: Move, best: Move, lost: number, kind: string}} Decision */
/** @typedef {{decisions: Decision[], frame: Frame, hasOthersMoves: boolean}} Review */
/**
 * @typedef {{baseline: string, mean: number, low: number | null, high: number | null,
 *   score: number, par: number, skill: number, luck: number, isExact: boolean, rounds: number,
 *   roundsLeftOut: number, fewestRounds: number}} Rating
 */
/**
 * @typedef {{file: string, stamp: string, date: string, names: string[], totals: number[],
 *   rules: Settings, sheet: Line[], rounds: number, isRecord: boolean,
 *   botsToName: string[]}} Earlier
 */

const SILENCE_MS = 25_000; // the server's heartbeat is every 10 s
const CHECK_MS = 2000;

/**
 * Calls a route, and gives its answer as a blob. Any failure is thrown as a `Refusal`.
 * @param {string} name
 * @param {object} [body] which makes it a POST
 */
export async function fetchBlob(name, body) {
  const sent = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let answer;
  let content;
  document.body.classList.add("waiting");
  try {
    answer = await fetch(`api/${name}`, sent);
    content = await answer.blob();
  } catch {
    throw new Refusal(refusalText("noServer"), { cause: "noServer" });
  } finally {
    document.body.classList.remove("waiting");
  }
  if (answer.ok) return content;
  const isExplained = content.type.startsWith("application/json");
  const { cause = "serverFailed", error = "" } = isExplained ? await parseJson(content) : {};
  throw new Refusal(refusalText(cause, { detail: error, n: ENGINE.longestName }), { cause });
}

/** @param {Blob} content */
const parseJson = async (content) => JSON.parse(await content.text());

/** @param {string} name @param {object} [body] */
export const ask = async (name, body) => parseJson(await fetchBlob(name, body));

/**
 * Keep a stream open while the page is in sight. Gives a function that opens it afresh.
 * @param {object} listener
 * @param {(news: News) => void} listener.onNews
 * @param {(isRefused: boolean) => void} listener.onLoss
 * @param {() => void} listener.onCrowdedOut the stream then stays shut until it is opened afresh
 * @param {() => boolean} listener.isOverdue whether news should have come by now
 */
export function listen({ onNews, onLoss, onCrowdedOut, isOverdue }) {
  const pageName = Math.random().toString(36).slice(2);
  /** @type {EventSource | undefined} */
  let source;
  let heardAt = 0;
  let wasOverdue = false;
  let isStopped = false;

  function stop() {
    isStopped = true;
    source?.close();
    onCrowdedOut();
  }

  function reopen() {
    source?.close();
    // A browser has six connections for all its tabs, so a hidden tab gives its connection up.
    if (document.hidden || isStopped) return;
    heardAt = Date.now();
    source = new EventSource(`api/events?page=${pageName}`);
    source.addEventListener("alive", () => (heardAt = Date.now()));
    source.addEventListener("crowded", stop);
    source.onerror = () => onLoss(source?.readyState === EventSource.CLOSED);
    source.onmessage = ({ data }) => {
      heardAt = Date.now();
      wasOverdue = false;
      onNews(JSON.parse(data));
    };
  }

  // A connection can die without a word, and a browser does not retry one that was refused.
  setInterval(() => {
    const isDead = Date.now() - heardAt > SILENCE_MS || source?.readyState === EventSource.CLOSED;
    // News is late if it was already overdue at the check before.
    const isLate = wasOverdue && isOverdue();
    wasOverdue = isOverdue() && !isLate;
    if (isDead || isLate) reopen();
  }, CHECK_MS);
  document.addEventListener("visibilitychange", reopen);
  addEventListener("online", reopen);
  reopen();
  return () => {
    isStopped = false;
    reopen();
  };
}
