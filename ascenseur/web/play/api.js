// Asking the server. The shapes here are those of frames.py and session.py.
import { Refusal } from "common/engine.js";
import { t } from "play/texts.js";

/** @typedef {number | string} Move A bid, or a card such as "QS". */
/** @typedef {{seat: number, card: string}[]} Trick */
/**
 * @typedef {{round: number, cards: number, dealer: number, turned: string | null, trump: string,
 *   toAct: number | null, isBidding: boolean, bids: (number | null)[], won: number[],
 *   hasBid: boolean[], totals: number[], scores: number[] | null, hand: string[], shown: string[][],
 *   trick: Trick, lastTrick: Trick, lastWinner: number | null, legal: Move[]}} Frame
 */
/**
 * @typedef {{names: string[], seat: number, handSizes: number[], isSealed: boolean, turn: string,
 *   frames: Frame[], sheet: {bids: number[], won: number[], totals: number[]}[],
 *   winners: number[]}} Game
 */
/** @typedef {{move: Move, points: number, made: number}} Hint */
/** @typedef {{frame: Frame, made: Move, best: Move, lost: number}} Decision */
/** @typedef {{bots: string[], rules: import("common/engine.js").Settings}} Choices */

/** The game has moved on, in another tab or on another screen. */
export class OutOfStep extends Refusal {}

/** @param {string} name @param {object} [body] */
export async function ask(name, body) {
  const sent = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let answer;
  let data;
  document.body.classList.add("waiting");
  try {
    answer = await fetch(`api/${name}`, sent);
    data = await answer.json();
  } catch {
    throw new Refusal(t("noServer"));
  } finally {
    document.body.classList.remove("waiting");
  }
  if (answer.ok) return data;
  throw new (answer.status === 409 ? OutOfStep : Refusal)(
    `${data.error[0].toUpperCase()}${data.error.slice(1)}.`,
  );
}
