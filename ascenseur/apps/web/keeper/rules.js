// The rules that scoring needs. Their twin in Python is `CardlessRules`.
import { ENGINE, range, Refusal } from "common/engine.js";
import { t } from "keeper/texts.js";

/** @typedef {import("common/engine.js").Settings} Settings */
/** @typedef {{cards: number, trump: string}} Deal `trump` is one of `ENGINE.roundsTrumps`. */

/** @type {Settings} */
const UNVARIED = {
  deck: ENGINE.fullDeck,
  ...Object.fromEntries(ENGINE.choices.map(({ name, values }) => [name, values[0].value])),
};
const ALWAYS_WRITTEN = ["players", "peak", "schedule", "trump", "no_trump_peak", "hook", "scoring"];

/**
 * @param {string} what
 * @param {any} value
 * @param {number} low
 * @param {number} high
 * @returns {number}
 */
export function whole(what, value, low, high) {
  if (Number.isInteger(value) && value >= low && value <= high) return value;
  throw new Refusal(t("notInRange", { what, low, high }));
}

/** @param {unknown} holds @param {string} what */
export function understood(holds, what) {
  if (!holds) throw new Refusal(t("notUnderstood", { what: what.slice(0, 40) }));
}

export class Rules {
  /** @param {Settings} given */
  constructor(given) {
    for (const name of Object.keys(given))
      understood(name in UNVARIED || ALWAYS_WRITTEN.includes(name), name);
    /** @type {Settings} */
    const all = { ...UNVARIED, schedule: "up-down", trump: "turned", scoring: "classic", ...given };
    const isLift = typeof all.schedule === "string";
    whole(t("players"), all.players, ENGINE.fewestPlayers, ENGINE.mostPlayers);
    whole(t("deck"), all.deck, ENGINE.smallestDeck, ENGINE.fullDeck);
    if (isLift) all.peak ??= Math.min(ENGINE.usualPeak, Math.floor(all.deck / all.players));
    all.no_trump_peak ??= isLift && all.trump === "turned" && all.no_stock_trump === "none";
    all.hook ??= all.bidding !== "sealed";
    checkChoices(all);
    this.all = all;
    this.mostCards = checkScoring(all.scoring);
    /** @type {number[]} */
    this.handSizes = isLift
      ? lift(all.schedule, whole(t("peak"), all.peak, 1, this.mostCards))
      : all.schedule;
    whole(t("rounds"), this.handSizes.length, 1, ENGINE.mostRounds);
    for (const size of this.handSizes) whole(t("cards"), size, 1, this.mostCards);
  }

  /** As a file holds them: a variation that is not in force is left out. */
  get settings() {
    return Object.fromEntries(
      Object.entries(this.all).filter(([name, value]) => value !== UNVARIED[name]),
    );
  }

  /** @returns {Deal[]} */
  get deals() {
    const { trump, no_trump_peak, players } = this.all;
    const cycle = trump === "rotating" ? ENGINE.rotation : [trump].flat();
    const peak = Math.max(...this.handSizes);
    return this.handSizes.map((cards, index) => {
      const isBare = no_trump_peak && cards === peak;
      return this.dealOf(cards, isBare ? "none" : cycle[index % cycle.length], players);
    });
  }

  /**
   * A deal of `cards` each. If that leaves no card to turn, `no_stock_trump` applies.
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
   * The bid that the hook denies the last bidder.
   * @param {number} cards
   * @param {number} othersBid
   */
  forbiddenBid(cards, othersBid) {
    const { hook } = this.all;
    return hook && cards >= Number(hook) && othersBid <= cards ? cards - othersBid : null;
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
    if (!scoring.made) return (scoring.by_hand_size?.[cards - 1] ?? scoring)[bid][tricks];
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
    return Object.entries(times).reduce(
      (sum, [term, count]) => sum + (terms?.[term] ?? 0) * count,
      0,
    );
  }

  /**
   * What missing `bid` scores, or null if that depends on the tricks.
   * @param {number} bid
   * @param {number} cards
   */
  missedPoints(bid, cards) {
    const points = new Set(misses(bid, cards).map((tricks) => this.points(bid, tricks, cards)));
    return points.size === 1 ? [...points][0] : null;
  }

  /** Dials so large that Python would refuse the file are refused before the game. */
  checkPoints() {
    if (!this.all.scoring.made) return;
    const counts = range(0, this.mostCards);
    const all = counts.flatMap((bid) =>
      counts.flatMap((tricks) =>
        [Math.max(bid, tricks, 1), this.mostCards].map((cards) =>
          Math.abs(this.points(bid, tricks, cards)),
        ),
      ),
    );
    whole(t("scoring"), Math.max(...all), -ENGINE.mostPoints, ENGINE.mostPoints);
  }
}

/** @param {number} bid @param {number} cards */
export const misses = (bid, cards) => range(0, cards).filter((tricks) => tricks !== bid);

/** @param {string} schedule @param {number} peak */
function lift(schedule, peak) {
  const legs = schedule
    .split("-")
    .map((way) => (way === "up" ? range(1, peak) : range(1, peak).reverse()));
  return [...legs[0], ...(legs[1] ?? []).slice(1)];
}

/** @param {Settings} all */
function checkChoices(all) {
  for (const { name, values } of ENGINE.choices) {
    const isKnown = values.some(({ value }) => value === all[name]);
    understood(isKnown, name);
  }
  understood(ENGINE.schedules.includes(all.schedule) || Array.isArray(all.schedule), "schedule");
  understood(ENGINE.trumpRules.includes(all.trump) || Array.isArray(all.trump), "trump");
  if (Array.isArray(all.trump)) {
    understood(
      all.trump.length &&
        all.trump.length <= ENGINE.mostRounds &&
        all.trump.every((name) => ENGINE.listedTrumps.includes(name)),
      "trump",
    );
  }
  understood(typeof all.no_trump_peak === "boolean", "no_trump_peak");
  understood(typeof all.hook === "boolean" || (Number.isInteger(all.hook) && all.hook > 0), "hook");
}

/**
 * Gives the most cards that it can score.
 * @param {any} scoring
 * @returns {number}
 */
function checkScoring(scoring) {
  const isSquare = (/** @type {any} */ rows, /** @type {number} */ side) =>
    rows?.length === side &&
    rows.every((/** @type {any} */ row) => row?.length === side && row.every?.(Number.isInteger));
  if (Array.isArray(scoring)) {
    understood(isSquare(scoring, scoring.length), "scoring");
    return scoring.length - 1;
  }
  if (Array.isArray(scoring?.by_hand_size)) {
    understood(
      scoring.by_hand_size.every((/** @type {any} */ rows, /** @type {number} */ index) =>
        isSquare(rows, index + 2),
      ),
      "scoring",
    );
    return scoring.by_hand_size.length;
  }
  const dials = typeof scoring === "string" ? ENGINE.scorings[scoring] : scoring;
  understood(dials?.made, "scoring");
  for (const [dial, terms] of Object.entries(dials)) {
    understood(ENGINE.dials.includes(dial) && terms instanceof Object, dial);
    for (const [term, value] of Object.entries(terms))
      understood(ENGINE.terms.includes(term) && Number.isInteger(value), term);
  }
  return ENGINE.fullDeck;
}
