// Where a game stands after its changes. Its twin in Python is `apps/scorekeeper/scored_game.py`.
//
// The game is three runs of rounds: those `finished`, the one being played `now`, and those
// `coming`. `apply` checks a change and makes it. When a round has all its numbers it is finished,
// and the next is dealt.
import { ENGINE, range, Refusal } from "common/engine.js";
import { areDifferent } from "keeper/names.js";
import { misses, requireValid, checkedWhole } from "keeper/rules.js";
import { t } from "keeper/texts.js";

export const OUT = "out";
export const MISSED = "missed";

/** @typedef {any} Count A number, OUT, MISSED, or null until it is entered. */
/** @typedef {import("keeper/rules.js").Deal} Deal */
/** @typedef {Deal & {dealer: number, bids: Count[], tricks: Count[]}} Round */
/** @typedef {{kind?: undefined, round_index: number, bids: Count[], tricks: Count[], cards?: number}} Entry */
/**
 * @typedef {Entry
 *   | {kind: "adjust", seat: number, points: number, reason: string}
 *   | {kind: "join", seat: number}
 *   | {kind: "presence", seat: number, plays: boolean}
 *   | {kind: "dealer", seat: number}
 *   | {kind: "amend", index: number, seat: number, points: number, reason: string}
 *   | {kind: "rename", before: string[]}
 *   | Plan} Part
 */
/** @typedef {{kind: "plan", round_index: number, deals: Deal[], action?: "skip" | "end"}} Plan */
/** @typedef {Part | {kind: "together", changes: Part[]}} Change One action, and one step to undo. */

/** @param {Change} change */
export const partsOf = (change) => (change.kind === "together" ? change.changes : [change]);

/** @param {Round} round */
export const hasBids = (round) => round.bids.some(Number.isInteger);

/** @param {Count[]} counts @returns {number} */
export const sumOfNumbers = (counts) =>
  counts.reduce((sum, count) => sum + (Number.isInteger(count) ? count : 0), 0);

/** @template T @param {T[]} values @param {number} index @param {T} value */
export const replaced = (values, index, value) =>
  values.map((old, at) => (at === index ? value : old));

/** @template T @param {T[]} values @param {number} index @param {T} value */
export const inserted = (values, index, value) => [
  ...values.slice(0, index),
  value,
  ...values.slice(index),
];

/** @param {Round} round */
const isComplete = (round) => ![...round.bids, ...round.tricks].includes(null);

/** The state of a game. A refused change may be half made, so each `Book` has its own. */
export class ScoredGame {
  /** The seat whose turn it is to deal, whether or not it plays. */
  #dueToDeal;
  /** @type {boolean[]} By seat, whether a late player has yet to play a round. */
  #isNewcomer;

  /** @param {import("keeper/rules.js").Rules} rules */
  constructor(rules) {
    this.rules = rules;
    /** @type {Round[]} */
    this.finished = [];
    /** @type {Round | null} Null once the game is over. */
    this.now = null;
    this.coming = rules.deals;
    /** @type {boolean[]} */
    this.isPresent = Array(rules.all.players).fill(true);
    /** @type {{line: number, seat: number, points: number, reason: string}[]} */
    this.adjustments = [];
    this.#dueToDeal = this.players - 1;
    this.#isNewcomer = this.isPresent.map(() => false);
    this.#dealNext();
  }

  get players() {
    return this.isPresent.length;
  }

  /** The rounds that have begun. */
  get rounds() {
    return this.now ? [...this.finished, this.now] : this.finished;
  }

  /**
   * The deal of every round, played or to come.
   * @returns {Deal[]}
   */
  get deals() {
    return [...this.rounds.map(({ cards, trump }) => ({ cards, trump })), ...this.coming];
  }

  /** @param {number} seat */
  leftOf(seat) {
    return (seat + 1) % this.players;
  }

  /**
   * Lists all the seats round the table, starting at `first`.
   * @param {number} first
   */
  #seatsFrom(first) {
    return range(0, this.players - 1).map((step) => (first + step) % this.players);
  }

  /**
   * Lists all the seats from the first bidder's, including those who sit the round out.
   * @param {Round} round
   */
  seatsInOrder({ dealer }) {
    return this.#seatsFrom(dealer + this.rules.stepsToFirstBidder);
  }

  /** @param {Round} round */
  biddingOrder(round) {
    return this.seatsInOrder(round).filter((seat) => round.bids[seat] !== OUT);
  }

  /**
   * Gives the bid that the hook denies this seat. Only the last to bid is ever denied one.
   * @param {Round} round
   * @param {number} seat
   */
  barredBid(round, seat) {
    if (seat !== this.biddingOrder(round).at(-1)) return null;
    const others = round.bids.filter((_, other) => other !== seat);
    return others.includes(null)
      ? null
      : this.rules.forbiddenBid(round.cards, sumOfNumbers(others));
  }

  /** @param {Round} round */
  breaksHook({ cards, bids }) {
    return !bids.includes(null) && this.rules.forbiddenBid(cards, sumOfNumbers(bids)) === 0;
  }

  /** The index of the first round in which nobody has bid. */
  get firstWithoutBids() {
    return this.now && hasBids(this.now) ? this.finished.length + 1 : this.finished.length;
  }

  /**
   * Gives a plan that shrinks the unbid rounds to fit the deck, or null if they all fit.
   * @returns {Plan | null}
   */
  withinDeck() {
    const players = this.isPresent.filter(Boolean).length;
    const most = Math.floor(this.rules.all.deck / players);
    const coming = this.deals.slice(this.firstWithoutBids);
    if (!most || coming.every(({ cards }) => cards <= most)) return null;
    const deals = coming.map((deal) =>
      deal.cards > most ? this.rules.dealOf(most, deal.trump, players) : deal,
    );
    return { kind: "plan", round_index: this.firstWithoutBids, deals };
  }

  /** @param {Change} change */
  apply(change) {
    if (change.kind !== "together") return this.#applyPart(change);
    requireValid(Array.isArray(change.changes) && change.changes.length, "changes");
    for (const part of change.changes) this.#applyPart(part);
  }

  /** @param {Part} change */
  #applyPart(change) {
    requireValid(change instanceof Object, "changes");
    const seat = (most = this.players - 1) =>
      checkedWhole(t("player"), "seat" in change && change.seat, 0, most);
    switch (change.kind) {
      case undefined:
        return this.#write(change);
      case "adjust":
        return this.#adjust(seat(), change);
      case "amend":
        return this.#amend(change.index, seat(), change);
      case "join":
        return this.#join(seat(this.players));
      case "presence":
        return this.#setPresence(seat(), change.plays);
      case "dealer":
        return this.#changeDealer(seat());
      case "plan":
        requireValid(change.action == null || ["skip", "end"].includes(change.action), "action");
        return this.#plan(change.round_index, change.deals);
      case "rename":
        return this.#checkNames(change.before);
      default:
        return requireValid(false, "kind");
    }
  }

  /** @param {unknown} names */
  #checkNames(names) {
    const areText = Array.isArray(names) && names.every((name) => typeof name === "string");
    requireValid(areText && names.length === this.players && areDifferent(names), "before");
  }

  /**
   * Enters or corrects a round's numbers, and deals the next round if that finishes it.
   * @param {Entry} entry
   */
  #write({ round_index: index, bids, tricks, cards }) {
    const old = this.rounds[checkedWhole(t("rounds"), index, 0, this.rounds.length - 1)];
    const round = { ...old, bids, tricks, cards: this.#checkedCards(cards ?? old.cards) };
    this.#check(round);
    if (index < this.finished.length) {
      if (!isComplete(round)) throw new Refusal(t("incomplete"));
      this.finished[index] = round;
    } else if (isComplete(round)) {
      this.finished.push(round);
      this.#dueToDeal = this.leftOf(round.dealer);
      this.#isNewcomer = this.#isNewcomer.map((isNew, seat) => isNew && bids[seat] === OUT);
      this.#dealNext();
    } else {
      this.now = round;
    }
  }

  /**
   * Refuses a round whose numbers cannot have been played.
   * @param {Round} round
   */
  #check(round) {
    const { cards, bids, tricks } = round;
    requireValid(
      [bids, tricks].every((counts) => Array.isArray(counts) && counts.length === this.players),
      "bids, tricks",
    );
    const seated = range(0, this.players - 1).filter(
      (seat) => bids[seat] !== OUT || tricks[seat] !== OUT,
    );
    checkEnough(seated.length);
    let possibleTotals = [sumOfNumbers(tricks)];
    for (const seat of seated) {
      if (bids[seat] !== null || tricks[seat] === MISSED)
        checkedWhole(t("bid"), bids[seat], 0, cards);
      if (tricks[seat] === MISSED) {
        if (this.rules.missedPoints(bids[seat], cards) === null)
          throw new Refusal(t("needsTricks"));
        const counts = misses(bids[seat], cards);
        const sums = possibleTotals.flatMap((sum) => counts.map((won) => sum + won));
        possibleTotals = [...new Set(sums)];
      } else if (tricks[seat] !== null) {
        checkedWhole(t("tricks"), tricks[seat], 0, cards);
      }
    }
    if (isComplete(round) && !possibleTotals.includes(cards)) {
      throw new Refusal(
        t(tricks.includes(MISSED) ? "cannotAddUp" : "doNotAddUp", {
          n: sumOfNumbers(tricks),
          cards,
        }),
      );
    }
  }

  /** @param {number} seat @param {{points: number, reason: string}} change */
  #adjust(seat, change) {
    const latestRound = Math.max(this.rounds.length - 1, 0);
    this.adjustments.push(adjustment(latestRound, seat, change));
  }

  /** @param {number} index @param {number} seat @param {{points: number, reason: string}} change */
  #amend(index, seat, change) {
    checkedWhole(t("adjustment"), index, 0, this.adjustments.length - 1);
    const amended = adjustment(this.adjustments[index].line, seat, change);
    if (amended.points) this.adjustments[index] = amended;
    else this.adjustments.splice(index, 1);
  }

  /** @param {number} seat */
  #join(seat) {
    checkedWhole(t("players"), this.players + 1, ENGINE.fewestPlayers, ENGINE.mostPlayers);
    const renumber = (/** @type {number} */ other) => (other >= seat ? other + 1 : other);
    const addSeat = (/** @type {Round} */ round) => ({
      ...round,
      dealer: renumber(round.dealer),
      bids: inserted(round.bids, seat, OUT),
      tricks: inserted(round.tricks, seat, OUT),
    });
    this.finished = this.finished.map(addSeat);
    this.now &&= addSeat(this.now);
    for (const each of this.adjustments) each.seat = renumber(each.seat);
    this.#dueToDeal = renumber(this.#dueToDeal);
    this.#isNewcomer.splice(seat, 0, true);
    this.isPresent.splice(seat, 0, false);
    this.#setPresence(seat, true);
  }

  /**
   * Seats a player or sits them out: in this round if the bidding allows, or else from the next.
   * @param {number} seat
   * @param {boolean} plays
   */
  #setPresence(seat, plays) {
    requireValid(typeof plays === "boolean", "plays");
    this.isPresent[seat] = plays;
    checkEnough(this.isPresent.filter(Boolean).length);
    const { now } = this;
    // Null is a bid that is awaited. Joining turns OUT into null, and leaving does the reverse.
    const before = plays ? OUT : null;
    const after = plays ? null : OUT;
    if (now?.bids.includes(null) && now.bids[seat] === before) {
      this.#write({
        round_index: this.finished.length,
        bids: replaced(now.bids, seat, after),
        tricks: replaced(now.tricks, seat, after),
      });
    }
    if (this.now && !hasBids(this.now))
      this.now = { ...this.now, dealer: this.#dealerAmong(this.now.bids) };
  }

  /** @param {number} seat */
  #changeDealer(seat) {
    if (!this.now || this.now.bids[seat] === OUT) throw new Refusal(t("dealerIsOut"));
    this.#dueToDeal = seat;
    this.#isNewcomer[seat] = false;
    this.now = { ...this.now, dealer: seat };
  }

  /** @param {number} index @param {Deal[]} deals */
  #plan(index, deals) {
    const played = this.finished.length;
    checkedWhole(t("rounds"), index, played, this.deals.length);
    requireValid(Array.isArray(deals), "deals");
    checkedWhole(t("rounds"), index + deals.length, 0, ENGINE.mostRounds);
    for (const deal of deals) {
      this.#checkedCards(deal?.cards);
      requireValid(ENGINE.roundsTrumps.includes(deal.trump), "trump");
    }
    this.coming = [...this.coming.slice(0, Math.max(index - played - 1, 0)), ...deals];
    if (index === played) this.#dealNext();
  }

  #dealNext() {
    const deal = this.coming.shift();
    const blank = this.isPresent.map((isHere) => (isHere ? null : OUT));
    this.now = deal
      ? { ...deal, dealer: this.#dealerAmong(blank), bids: blank, tricks: blank }
      : null;
  }

  /**
   * Gives the next seat due to deal, passing over whoever sits out or is new.
   * @param {Count[]} bids
   */
  #dealerAmong(bids) {
    const playing = this.#seatsFrom(this.#dueToDeal).filter((seat) => bids[seat] !== OUT);
    return playing.find((seat) => !this.#isNewcomer[seat]) ?? playing[0];
  }

  /** @param {number} cards */
  #checkedCards(cards) {
    return checkedWhole(t("cards"), cards, 1, this.rules.mostCards);
  }
}

/** @param {number} line @param {number} seat @param {{points: number, reason?: string}} change */
function adjustment(line, seat, { points, reason = "" }) {
  checkedWhole(t("adjustment"), points, -ENGINE.mostPoints, ENGINE.mostPoints);
  requireValid(typeof reason === "string" && [...reason].length <= ENGINE.longestReason, "reason");
  return { line, seat, points, reason };
}

/** @param {number} players */
function checkEnough(players) {
  if (players < ENGINE.fewestPlayers) throw new Refusal(t("tooFew"));
}
