// Asking the server, and listening to it. The shapes here are those of frames.py and streams.py.
import { ENGINE, Refusal } from "common/engine.js";
import { refusalText } from "play/refusals.js";

/** @typedef {number | string} Move A bid, or a card such as "QS". */
/** @typedef {{seat: number, card: string}[]} Trick */
/** @typedef {import("common/engine.js").Settings} Settings */
/**
 * @typedef {{round: number, cards: number, dealer: number, turned: string | null, trump: string,
 *   toAct: number | null, isBidding: boolean, bids: (number | null)[], won: number[],
 *   hasBid: boolean[], totals: number[], scores: number[] | null, hand: string[], shown: string[][],
 *   trick: Trick, lastTrick: Trick, lastWinner: number | null, legal: Move[],
 *   duties: ("follow" | "trump" | "beat" | "broken")[]}} Frame
 */
/**
 * @typedef {{id: string, date: string | null, rules: Settings, hints: boolean, names: string[],
 *   seat: number, handSizes: number[], isSealed: boolean, turn: string, frames: Frame[],
 *   sheet: {bids: number[], won: number[], totals: number[]}[], winners: number[]}} Game
 */
/**
 * @typedef {{seat: number, name: string, isHost: boolean, isFree: boolean, isHere: boolean,
 *   hasStandIn: boolean}} Person
 */
/**
 * @typedef {{isHost: boolean, canInvite: boolean, company: string[], isStuck: boolean,
 *   gameId: string | null, names: string[], people: Person[], game: Game | null,
 *   isSequel: boolean}} News
 */
/**
 * @typedef {{move: Move, points: number, made: number, isBest: boolean, goal: "points" | "win",
 *   settledChance: number | null}} Hint
 */
/** @typedef {{frame: Frame, made: Move, best: Move, lost: number, kind: string}} Decision */
/**
 * @typedef {{baseline: string, mean: number, low: number | null, high: number | null,
 *   score: number, par: number, skill: number, luck: number, isExact: boolean}} Rating
 */
/** @typedef {{bots: string[], rules: Settings}} Choices */
/** @typedef {{file: string, date: string | null, names: string[], round: number, rounds: number}} Earlier */

const SILENCE_MS = 25_000; // the server's heartbeat is every 10 s
const CHECK_MS = 2000;

/** @param {string} name @param {object} [body] */
export async function fetched(name, body) {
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
    throw new Refusal(refusalText("noServer"));
  } finally {
    document.body.classList.remove("waiting");
  }
  if (answer.ok) return content;
  const isExplained = content.type.startsWith("application/json");
  const { cause = "serverFailed", error = "" } = isExplained ? await parsed(content) : {};
  throw new Refusal(refusalText(cause, { detail: error, n: ENGINE.longestName }));
}

/** @param {Blob} content */
const parsed = async (content) => JSON.parse(await content.text());

/** @param {string} name @param {object} [body] */
export const ask = async (name, body) => parsed(await fetched(name, body));

/**
 * Keep a stream open while the page is in sight. Gives a function that opens it afresh.
 * @param {(news: News) => void} onNews
 * @param {(isRefused: boolean) => void} onLoss
 * @param {() => boolean} isOverdue whether news should have come by now
 */
export function listen(onNews, onLoss, isOverdue) {
  /** @type {EventSource | undefined} */
  let source;
  let heardAt = 0;
  let wasOverdue = false;

  function reopen() {
    source?.close();
    // A browser has six connections for all its tabs, so one that is hidden gives its own up.
    if (document.hidden) return;
    heardAt = Date.now();
    source = new EventSource("api/events");
    source.addEventListener("alive", () => (heardAt = Date.now()));
    source.onerror = () => onLoss(source?.readyState === EventSource.CLOSED);
    source.onmessage = ({ data }) => {
      [heardAt, wasOverdue] = [Date.now(), false];
      onNews(JSON.parse(data));
    };
  }

  // A connection can die without a word, and a browser does not retry one that was refused.
  setInterval(() => {
    const isDead = Date.now() - heardAt > SILENCE_MS || source?.readyState === EventSource.CLOSED;
    const isLate = wasOverdue && isOverdue();
    wasOverdue = isOverdue() && !isLate;
    if (isDead || isLate) reopen();
  }, CHECK_MS);
  document.addEventListener("visibilitychange", reopen);
  addEventListener("online", reopen);
  reopen();
  return reopen;
}
