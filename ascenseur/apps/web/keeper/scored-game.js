// Where a game stands after its changes. Its twin in Python is `apps/scorekeeper/scored_game.py`.
import { ENGINE, range, Refusal } from "common/engine.js";
import { areDifferent } from "keeper/names.js";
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
export class ScoredGame {
  /** Whether or not that seat plays. */
  #dueToDeal;
  /** @type {boolean[]} Until they have played a round. */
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

  /**
   * All the seats from the first to bid, with those who sit the round out.
   * @param {Round} round
   */
  seatsInOrder({ dealer }) {
    const first = dealer + this.rules.stepsToFirstBidder;
    return range(0, this.players - 1).map((step) => (first + step) % this.players);
  }

  /** @param {Round} round */
  biddingOrder(round) {
    return this.seatsInOrder(round).filter((seat) => round.bids[seat] !== OUT);
  }

  /**
   * The bid that the hook denies this seat. Only the last to bid is ever denied one.
   * @param {Round} round
   * @param {number} seat
   */
  barredBid(round, seat) {
    if (seat !== this.biddingOrder(round).at(-1)) return null;
    const others = round.bids.filter((_, other) => other !== seat);
    return others.includes(null) ? null : this.rules.forbiddenBid(round.cards, added(others));
  }

  /** @param {Round} round */
  breaksHook({ cards, bids }) {
    return !bids.includes(null) && this.rules.forbiddenBid(cards, added(bids)) === 0;
  }

  get firstWithoutBids() {
    return this.finished.length + Number(Boolean(this.now && hasBids(this.now)));
  }

  /**
   * The rounds without a bid, lowered to what the deck can deal, if any needs more.
   * @returns {Plan | null}
   */
  withinDeck() {
    const [players, { deck }] = [this.isPresent.filter(Boolean).length, this.rules.all];
    const most = Math.floor(deck / players);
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
    understood(Array.isArray(change.changes) && change.changes.length, "changes");
    for (const part of change.changes) this.#applyPart(part);
  }

  /** @param {Part} change */
  #applyPart(change) {
    understood(change instanceof Object, "changes");
    const seat = (most = this.players - 1) =>
      whole(t("player"), "seat" in change && change.seat, 0, most);
    switch (change.kind) {
      case undefined:
        return this.#write(change);
      case "adjust":
        return void this.adjustments.push(
          adjustment(Math.max(this.rounds.length - 1, 0), seat(), change),
        );
      case "amend":
        return this.#amend(change.index, seat(), change);
      case "join":
        return this.#join(seat(this.players));
      case "presence":
        return this.#attend(seat(), change.plays);
      case "dealer":
        return this.#changeDealer(seat());
      case "plan":
        understood(change.action == null || ["skip", "end"].includes(change.action), "action");
        return this.#plan(change.round_index, change.deals);
      case "rename":
        return this.#checkNames(change.before);
      default:
        return understood(false, "kind");
    }
  }

  /** @param {unknown} names */
  #checkNames(names) {
    const areText = Array.isArray(names) && names.every((name) => typeof name === "string");
    understood(areText && names.length === this.players && areDifferent(names), "before");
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
      [this.#dueToDeal] = this.after(round.dealer);
      this.#isNewcomer = this.#isNewcomer.map((isNew, seat) => isNew && bids[seat] === OUT);
      this.#dealNext();
    } else {
      this.now = round;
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

  /** @param {number} index @param {number} seat @param {{points: number, reason: string}} change */
  #amend(index, seat, change) {
    whole(t("adjustment"), index, 0, this.adjustments.length - 1);
    const amended = adjustment(this.adjustments[index].line, seat, change);
    this.adjustments.splice(index, 1, ...(amended.points ? [amended] : []));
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
    this.#dueToDeal = moved(this.#dueToDeal);
    this.#isNewcomer.splice(seat, 0, true);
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
    whole(t("rounds"), index, played, this.deals.length);
    understood(Array.isArray(deals), "deals");
    whole(t("rounds"), index + deals.length, 0, ENGINE.mostRounds);
    for (const deal of deals) {
      this.#checkedCards(deal?.cards);
      understood(ENGINE.roundsTrumps.includes(deal.trump), "trump");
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
   * The deal passes over whoever sits out or is new. It is settled by the first bid.
   * @param {Count[]} bids
   */
  #dealerAmong(bids) {
    const seats = [this.#dueToDeal, ...this.after(this.#dueToDeal)];
    const playing = seats.filter((seat) => bids[seat] !== OUT);
    return playing.find((seat) => !this.#isNewcomer[seat]) ?? playing[0];
  }

  /** @param {number} cards */
  #checkedCards(cards) {
    return whole(t("cards"), cards, 1, this.rules.mostCards);
  }
}

/** @param {number} line @param {number} seat @param {{points: number, reason?: string}} change */
function adjustment(line, seat, { points, reason = "" }) {
  whole(t("adjustment"), points, -ENGINE.mostPoints, ENGINE.mostPoints);
  understood(typeof reason === "string" && [...reason].length <= ENGINE.longestReason, "reason");
  return { line, seat, points, reason };
}

/** @param {number} players */
function checkEnough(players) {
  if (players < ENGINE.fewestPlayers) throw new Refusal(t("tooFew"));
}
