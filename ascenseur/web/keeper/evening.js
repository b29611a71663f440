// Where a game stands after its changes. Its twin in Python is `table/evening.py`.
import { ENGINE, range, Refusal } from "common/engine.js";
import { misses, understood, whole } from "keeper/rules.js";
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
 *   | {kind: "plan", round_index: number, deals: Deal[]}} Change
 */

/** @param {Count[]} counts @returns {number} */
export const added = (counts) =>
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

/** After a refusal it may be half changed, so a `Book` makes a new one for each change. */
export class Evening {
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
    this.dealer = this.players - 1;
    this.#dealNext();
  }

  get players() {
    return this.isPresent.length;
  }

  /** Those that have begun. */
  get rounds() {
    return this.now ? [...this.finished, this.now] : this.finished;
  }

  /**
   * Of every round, played or to come.
   * @returns {Deal[]}
   */
  get deals() {
    return [...this.rounds.map(({ cards, trump }) => ({ cards, trump })), ...this.coming];
  }

  /**
   * All the seats, from the left of `seat` round to itself.
   * @param {number} seat
   */
  after(seat) {
    return range(1, this.players).map((step) => (seat + step) % this.players);
  }

  /** @param {Round} round */
  biddingOrder(round) {
    return this.after(round.dealer).filter((seat) => round.bids[seat] !== OUT);
  }

  /**
   * The dealer's barred bid, once all the others have bid.
   * @param {Round} round
   */
  barredBid(round) {
    const others = round.bids.filter((_, seat) => seat !== round.dealer);
    return others.includes(null) ? null : this.rules.forbiddenBid(round.cards, added(others));
  }

  /** @param {Change} change */
  apply(change) {
    const seat = (most = this.players - 1) =>
      whole(t("player"), "seat" in change && change.seat, 0, most);
    switch (change.kind) {
      case undefined:
        return this.#write(change);
      case "adjust":
        return this.#adjust(seat(), change.points, change.reason ?? "");
      case "join":
        return this.#join(seat(this.players));
      case "presence":
        return this.#attend(seat(), change.plays);
      case "dealer":
        return this.#changeDealer(seat());
      case "plan":
        return this.#plan(change.round_index, change.deals);
      default:
        return understood(false, "kind");
    }
  }

  /** @param {Entry} entry */
  #write({ round_index: index, bids, tricks, cards }) {
    const old = this.rounds[whole(t("rounds"), index, 0, this.rounds.length - 1)];
    const round = { ...old, bids, tricks, cards: this.#checkedCards(cards ?? old.cards) };
    this.#check(round);
    if (index < this.finished.length) {
      if (!isComplete(round)) throw new Refusal(t("incomplete"));
      this.finished[index] = round;
    } else if (isComplete(round)) {
      this.finished.push(round);
      this.dealer = this.after(round.dealer)[0];
      this.#dealNext();
    } else {
      this.#begin(round);
    }
  }

  /** @param {Round} round */
  #check(round) {
    const { cards, bids, tricks } = round;
    understood(
      [bids, tricks].every((counts) => Array.isArray(counts) && counts.length === this.players),
      "bids, tricks",
    );
    const seated = range(0, this.players - 1).filter(
      (seat) => bids[seat] !== OUT || tricks[seat] !== OUT,
    );
    checkEnough(seated.length);
    let possible = [added(tricks)];
    for (const seat of seated) {
      if (bids[seat] !== null || tricks[seat] === MISSED) whole(t("bid"), bids[seat], 0, cards);
      if (tricks[seat] === MISSED) {
        if (this.rules.missedPoints(bids[seat], cards) === null)
          throw new Refusal(t("needsTricks"));
        possible = [
          ...new Set(possible.flatMap((sum) => misses(bids[seat], cards).map((won) => sum + won))),
        ];
      } else if (tricks[seat] !== null) {
        whole(t("tricks"), tricks[seat], 0, cards);
      }
    }
    if (isComplete(round) && !possible.includes(cards)) {
      throw new Refusal(
        t(tricks.includes(MISSED) ? "cannotAddUp" : "doNotAddUp", { n: added(tricks), cards }),
      );
    }
  }

  /** @param {number} seat @param {number} points @param {string} reason */
  #adjust(seat, points, reason) {
    whole(t("adjustment"), points, -ENGINE.mostPoints, ENGINE.mostPoints);
    understood(typeof reason === "string" && [...reason].length <= ENGINE.longestReason, "reason");
    this.adjustments.push({ line: Math.max(this.finished.length - 1, 0), seat, points, reason });
  }

  /** @param {number} seat */
  #join(seat) {
    whole(t("players"), this.players + 1, ENGINE.fewestPlayers, ENGINE.mostPlayers);
    const moved = (/** @type {number} */ other) => (other >= seat ? other + 1 : other);
    const widened = (/** @type {Round} */ round) => ({
      ...round,
      dealer: moved(round.dealer),
      bids: inserted(round.bids, seat, OUT),
      tricks: inserted(round.tricks, seat, OUT),
    });
    this.finished = this.finished.map(widened);
    this.now &&= widened(this.now);
    for (const each of this.adjustments) each.seat = moved(each.seat);
    this.dealer = moved(this.dealer);
    this.isPresent.splice(seat, 0, false);
    this.#attend(seat, true);
  }

  /**
   * It counts from this round while the bidding allows.
   * @param {number} seat
   * @param {boolean} plays
   */
  #attend(seat, plays) {
    understood(typeof plays === "boolean", "plays");
    this.isPresent[seat] = plays;
    checkEnough(this.isPresent.filter(Boolean).length);
    const { now } = this;
    const [before, after] = plays ? [OUT, null] : [null, OUT];
    if (now?.bids.includes(null) && now.bids[seat] === before) {
      this.#write({
        round_index: this.finished.length,
        bids: replaced(now.bids, seat, after),
        tricks: replaced(now.tricks, seat, after),
      });
    }
  }

  /** @param {number} seat */
  #changeDealer(seat) {
    if (!this.now || this.now.bids[seat] === OUT) throw new Refusal(t("dealerIsOut"));
    this.dealer = seat;
    this.#begin(this.now);
  }

  /** @param {number} index @param {Deal[]} deals */
  #plan(index, deals) {
    const played = this.finished.length;
    whole(t("rounds"), index, played, this.deals.length);
    understood(Array.isArray(deals), "deals");
    whole(t("rounds"), index + deals.length, 0, ENGINE.mostRounds);
    for (const deal of deals) {
      this.#checkedCards(deal?.cards);
      understood(["turned", ...ENGINE.rotation].includes(deal.trump), "trump");
    }
    this.coming = [...this.coming.slice(0, Math.max(index - played - 1, 0)), ...deals];
    if (index === played) this.#dealNext();
  }

  #dealNext() {
    const deal = this.coming.shift();
    const blank = this.isPresent.map((isHere) => (isHere ? null : OUT));
    this.now = null;
    if (deal) this.#begin({ ...deal, dealer: this.dealer, bids: blank, tricks: blank });
  }

  /**
   * The deal passes over whoever sits out.
   * @param {Round} round
   */
  #begin(round) {
    [this.dealer] = [this.dealer, ...this.after(this.dealer)].filter(
      (seat) => round.bids[seat] !== OUT,
    );
    this.now = { ...round, dealer: this.dealer };
  }

  /** @param {number} cards */
  #checkedCards(cards) {
    return whole(t("cards"), cards, 1, this.rules.mostCards);
  }
}

/** @param {number} players */
function checkEnough(players) {
  if (players < ENGINE.fewestPlayers) throw new Refusal(t("tooFew"));
}
