// The rules that scoring needs. Their twin in Python is `CardlessRules`.
import { ENGINE, range, Refusal } from "common/engine.js";
import { t } from "keeper/texts.js";

/** @typedef {import("common/engine.js").Settings} Settings */
/** @typedef {{cards: number, trump: string}} Deal `trump` is one of `ENGINE.roundsTrumps`. */

/** @type {Settings} The classic values of the settings that a file may leave out. */
const CLASSIC_SETTINGS = {
  deck: ENGINE.fullDeck,
  ...Object.fromEntries(ENGINE.choices.map(({ name, values }) => [name, values[0].value])),
};
const ALWAYS_WRITTEN = ["players", "peak", "schedule", "trump", "no_trump_peak", "hook", "scoring"];

/**
 * Gives `value` if it is a whole number from `low` to `high`, and otherwise refuses it.
 * @param {string} what its name, for the message
 * @param {any} value
 * @param {number} low
 * @param {number} high
 * @returns {number}
 */
export function checkedWhole(what, value, low, high) {
  if (Number.isInteger(value) && value >= low && value <= high) return value;
  throw new Refusal(t("notInRange", { what, low, high }));
}

const LONGEST_KEY_SHOWN = 40;

/**
 * Refuses a file unless a condition `holds`.
 * @param {unknown} holds
 * @param {string} what the part of the file that is at fault
 */
export function requireValid(holds, what) {
  if (!holds) throw new Refusal(t("notUnderstood", { what: what.slice(0, LONGEST_KEY_SHOWN) }));
}

/** The checked rules of a game. `all` has every setting, with the defaults filled in. */
export class Rules {
  /** @param {Settings} given */
  constructor(given) {
    for (const name of Object.keys(given))
      requireValid(name in CLASSIC_SETTINGS || ALWAYS_WRITTEN.includes(name), name);
    /** @type {Settings} */
    const all = {
      ...CLASSIC_SETTINGS,
      schedule: "up-down",
      trump: "turned",
      scoring: "classic",
      ...given,
    };
    const isLift = typeof all.schedule === "string";
    checkedWhole(t("players"), all.players, ENGINE.fewestPlayers, ENGINE.mostPlayers);
    checkedWhole(t("deck"), all.deck, ENGINE.smallestDeck, ENGINE.fullDeck);
    if (isLift) all.peak ??= Math.min(ENGINE.usualPeak, Math.floor(all.deck / all.players));
    all.no_trump_peak ??= isLift && all.trump === "turned" && all.no_stock_trump === "none";
    all.hook ??= all.bidding !== "sealed";
    checkChoices(all);
    this.all = all;
    this.mostCards = checkScoring(all.scoring);
    /** @type {number[]} */
    this.handSizes = isLift
      ? lift(all.schedule, checkedWhole(t("peak"), all.peak, 1, this.mostCards))
      : all.schedule;
    checkedWhole(t("rounds"), this.handSizes.length, 1, ENGINE.mostRounds);
    for (const size of this.handSizes) checkedWhole(t("cards"), size, 1, this.mostCards);
  }

  /** The settings as a file holds them: a variation that is not in force is left out. */
  get settings() {
    return Object.fromEntries(
      Object.entries(this.all).filter(([name, value]) => value !== CLASSIC_SETTINGS[name]),
    );
  }

  /** @returns {Deal[]} */
  get deals() {
    const { trump, no_trump_peak, players } = this.all;
    const cycle = trump === "rotating" ? ENGINE.rotation : [trump].flat();
    const peak = Math.max(...this.handSizes);
    return this.handSizes.map((cards, index) => {
      const isWithoutTrumps = no_trump_peak && cards === peak;
      return this.dealOf(cards, isWithoutTrumps ? "none" : cycle[index % cycle.length], players);
    });
  }

  /**
   * Gives a deal of `cards` each. If that leaves no card to turn, `no_stock_trump` applies.
   * @param {number} cards
   * @param {string} trump
   * @param {number} players
   * @returns {Deal}
   */
  dealOf(cards, trump, players) {
    const hasNoCardToTurn = trump === "turned" && cards * players === this.all.deck;
    return { cards, trump: hasNoCardToTurn ? this.all.no_stock_trump : trump };
  }

  /** How many seats to the dealer's left the first bidder sits. */
  get stepsToFirstBidder() {
    return this.all.first_bidder === "dealer" ? 0 : 1;
  }

  /**
   * Gives the bid that the hook denies the last bidder.
   * @param {number} cards
   * @param {number} othersBid
   */
  forbiddenBid(cards, othersBid) {
    const { hook } = this.all;
    // The hook is true, false, or the smallest hand to which it applies.
    const applies = hook && cards >= Number(hook);
    return applies && othersBid <= cards ? cards - othersBid : null;
  }

  /** @param {number[]} order the seats, as they bid @param {any[]} bids */
  openingLeader(order, bids) {
    const rule = this.all.first_leader;
    if (rule === "highest-bidder")
      return order.reduce((best, seat) => (bids[seat] > bids[best] ? seat : best));
    /** @type {Record<string, number>} */
    const stepsFromDealer = { dealer: 0, left: 1, opposite: Math.floor(order.length / 2) };
    const place = stepsFromDealer[rule] - this.stepsToFirstBidder;
    return order[(place + order.length) % order.length];
  }

  /** @param {number} bid @param {number} tricks @param {number} cards @returns {number} */
  points(bid, tricks, cards) {
    const scoring =
      typeof this.all.scoring === "string" ? ENGINE.scorings[this.all.scoring] : this.all.scoring;
    const isTable = !scoring.made;
    if (isTable) {
      const table = scoring.by_hand_size?.[cards - 1] ?? scoring;
      return table[bid][tricks];
    }
    const made = (bid === 0 && scoring.zero) || scoring.made;
    const missed = (tricks > bid && scoring.over) || scoring.missed;
    const terms = bid === tricks ? made : missed;
    const times = {
      points: 1,
      per_trick: tricks,
      per_bid: bid,
      per_bid_squared: bid ** 2,
      per_off: Math.abs(tricks - bid),
      per_off_squared: (tricks - bid) ** 2,
      per_card: cards,
    };
    let sum = 0;
    for (const [term, count] of Object.entries(times)) sum += (terms?.[term] ?? 0) * count;
    return sum;
  }

  /**
   * Gives what missing `bid` scores, or null if that depends on the tricks.
   * @param {number} bid
   * @param {number} cards
   */
  missedPoints(bid, cards) {
    const points = new Set(misses(bid, cards).map((tricks) => this.points(bid, tricks, cards)));
    return points.size === 1 ? [...points][0] : null;
  }

  /** Refuses dials so large that Python would refuse the game's file. */
  checkPoints() {
    if (!this.all.scoring.made) return;
    const counts = range(0, this.mostCards);
    let largest = 0;
    for (const bid of counts) {
      for (const tricks of counts) {
        // Points are linear in the cards, so only the smallest and largest hands need be tried.
        for (const cards of [Math.max(bid, tricks, 1), this.mostCards])
          largest = Math.max(largest, Math.abs(this.points(bid, tricks, cards)));
      }
    }
    checkedWhole(t("scoring"), largest, -ENGINE.mostPoints, ENGINE.mostPoints);
  }
}

/** @param {number} bid @param {number} cards */
export const misses = (bid, cards) => range(0, cards).filter((tricks) => tricks !== bid);

/**
 * Lists the hands of a schedule such as "up" or "up-down".
 * @param {string} schedule
 * @param {number} peak
 */
function lift(schedule, peak) {
  const [first, second = []] = schedule
    .split("-")
    .map((way) => (way === "up" ? range(1, peak) : range(1, peak).reverse()));
  return [...first, ...second.slice(1)]; // the hand at the turn is played once
}

/** @param {Settings} all */
function checkChoices(all) {
  for (const { name, values } of ENGINE.choices) {
    const isKnown = values.some(({ value }) => value === all[name]);
    requireValid(isKnown, name);
  }
  requireValid(ENGINE.schedules.includes(all.schedule) || Array.isArray(all.schedule), "schedule");
  requireValid(ENGINE.trumpRules.includes(all.trump) || Array.isArray(all.trump), "trump");
  if (Array.isArray(all.trump)) {
    requireValid(
      all.trump.length &&
        all.trump.length <= ENGINE.mostRounds &&
        all.trump.every((name) => ENGINE.listedTrumps.includes(name)),
      "trump",
    );
  }
  requireValid(typeof all.no_trump_peak === "boolean", "no_trump_peak");
  requireValid(
    typeof all.hook === "boolean" || (Number.isInteger(all.hook) && all.hook > 0),
    "hook",
  );
}

/**
 * Refuses a badly formed scoring, and gives the largest hand that a sound one can score.
 * @param {any} scoring
 * @returns {number}
 */
function checkScoring(scoring) {
  const isSquare = (/** @type {any} */ rows, /** @type {number} */ side) =>
    rows?.length === side &&
    rows.every((/** @type {any} */ row) => row?.length === side && row.every?.(Number.isInteger));
  if (Array.isArray(scoring)) {
    requireValid(isSquare(scoring, scoring.length), "scoring");
    return scoring.length - 1;
  }
  if (Array.isArray(scoring?.by_hand_size)) {
    /** @type {any[]} The first is for one card, and so has rows for the bids 0 and 1. */
    const tables = scoring.by_hand_size;
    const areSquare = tables.every((rows, index) => isSquare(rows, index + 2));
    requireValid(areSquare, "scoring");
    return tables.length;
  }
  const dials = typeof scoring === "string" ? ENGINE.scorings[scoring] : scoring;
  requireValid(dials?.made, "scoring");
  for (const [dial, terms] of Object.entries(dials)) {
    requireValid(ENGINE.dials.includes(dial) && terms instanceof Object, dial);
    for (const [term, value] of Object.entries(terms))
      requireValid(ENGINE.terms.includes(term) && Number.isInteger(value), term);
  }
  return ENGINE.fullDeck;
}
