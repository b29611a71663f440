// A game as the list of its changes, in the file that `ascenseur score` reads and writes.
// Its twin in Python is `apps/scorekeeper/scorebook.py`.
import { ENGINE, Refusal } from "common/engine.js";
import { withCurrentDealerRule } from "keeper/earlier-dealers.js";
import { areDifferent, checkedNames } from "keeper/names.js";
import { Rules, requireValid } from "keeper/rules.js";
import { inserted, MISSED, OUT, partsOf, ScoredGame } from "keeper/scored-game.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/scored-game.js").Change} Change */
/** @typedef {import("keeper/scored-game.js").Part} Part */
/** @typedef {{id?: string, date?: string}} Identity An earlier release saved neither. */

const FORMAT = "ascenseur-score";
const VERSION = 5;
// Before this version, the deal passed on by another rule when players sat out or joined.
const FIRST_VERSION_WITH_CURRENT_DEALER_RULE = 4;

/** @param {Date} date when the game began */
export const newIdentity = (date = new Date()) => ({
  id: `${date.getTime()}-${Math.random().toString(36).slice(2, 8)}`,
  date: date.toISOString().replace(/\.\d+/, ""),
});

/**
 * Gives a text that is equal for equal data, in whatever order its keys were written.
 * @param {unknown} data
 */
const canonical = (data) =>
  JSON.stringify(data, (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value,
  );

/** @param {Part[]} parts @returns {Change[]} */
const asOneStep = (parts) => (parts.length > 1 ? [{ kind: "together", changes: parts }] : parts);

/**
 * Gives a fingerprint of each finished round. Absent seats are left out, so a player who joins
 * later does not change it.
 * @param {ScoredGame} game
 */
const roundsAsText = (game) =>
  game.finished.map(({ bids, tricks }) =>
    [...bids, ...tricks].filter((count) => count !== OUT).join(),
  );

/** A game being scored. It is immutable: each change gives a new book, or throws a `Refusal`. */
export class Book {
  /**
   * @param {Rules} rules as the game began
   * @param {string[]} names
   * @param {Change[]} entries
   * @param {Identity} identity
   */
  constructor(rules, names, entries, identity) {
    this.identity = identity;
    this.rules = rules;
    this.names = names;
    this.entries = entries;
    this.game = new ScoredGame(rules);
    for (const change of entries) this.game.apply(change);
    requireValid(names.length === this.game.players, "names");
  }

  /**
   * @param {unknown[]} names from the first to bid to the first to deal
   * @param {import("common/engine.js").Settings} settings
   */
  static start(names, settings) {
    if (names.length < ENGINE.fewestPlayers) throw new Refusal(t("tooFew"));
    const rules = new Rules({ ...settings, players: names.length });
    rules.checkPoints();
    return new Book(rules, checkedNames(names), [], newIdentity());
  }

  /**
   * Reads and checks a game's file, which may be of any version.
   * @param {string} text
   */
  static parse(text) {
    let data;
    try {
      data = JSON.parse(text);
    } catch {
      throw new Refusal(t("notAScore"));
    }
    if (data?.format !== FORMAT || !(data.version >= 1)) throw new Refusal(t("notAScore"));
    if (data.version > VERSION) throw new Refusal(t("tooNew"));
    const { rules, names, entries = [] } = data;
    const id = data.id ?? undefined;
    const date = data.date ?? undefined;
    requireValid(id === undefined || (typeof id === "string" && /^[\w-]{1,64}$/.test(id)), "id");
    requireValid(
      date === undefined || (typeof date === "string" && !isNaN(Date.parse(date))),
      "date",
    );
    requireValid(rules instanceof Object, "rules");
    requireValid(Array.isArray(names) && names.every((name) => typeof name === "string"), "names");
    requireValid(
      Array.isArray(entries) && entries.every((entry) => entry instanceof Object),
      "entries",
    );
    if (!areDifferent(names)) throw new Refusal(t("sameNames"));
    const checked = new Rules(rules);
    const hasEarlierDealers = data.version < FIRST_VERSION_WITH_CURRENT_DEALER_RULE;
    const changes = hasEarlierDealers ? withCurrentDealerRule(checked, entries) : entries;
    return new Book(checked, names, changes, { id, date });
  }

  /** The book as the text of its file. */
  get text() {
    const { rules, names, entries, identity } = this;
    const header = { format: FORMAT, version: VERSION, ...identity };
    return JSON.stringify({ ...header, rules: rules.settings, names, entries });
  }

  /**
   * Gives the book with one more action, which is undone as one step.
   * @param {Part[]} parts
   */
  with(...parts) {
    return this.#edited(this.names, [...this.entries, ...asOneStep(parts)]);
  }

  /**
   * Gives the book with a late player in `seat`.
   * @param {unknown} name
   * @param {number} seat
   * @param {Part[]} more other parts of the same action
   */
  joinedBy(name, seat, ...more) {
    const names = checkedNames(inserted(/** @type {unknown[]} */ (this.names), seat, name));
    const step = asOneStep([{ kind: "join", seat }, ...more]);
    return this.#edited(names, [...this.entries, ...step]);
  }

  /** @param {unknown[]} typed */
  renamed(typed) {
    const names = checkedNames(typed);
    if (canonical(names) === canonical(this.names)) return this;
    return this.#edited(names, [...this.entries, { kind: "rename", before: this.names }]);
  }

  undone() {
    return this.#cutTo(this.entries.length - 1);
  }

  /**
   * Gives the book as it stood after its first entries, with the names that its players then had.
   * @param {number} length how many entries to keep
   */
  #cutTo(length) {
    let names = [...this.names];
    const latestFirst = this.entries.slice(length).flatMap(partsOf).reverse();
    for (const part of latestFirst) {
      if (part.kind === "join") names.splice(part.seat, 1);
      if (part.kind === "rename") names = [...part.before];
    }
    return this.#edited(names, this.entries.slice(0, length));
  }

  /** @param {Identity} identity */
  knownAs(identity) {
    return new Book(this.rules, this.names, this.entries, identity);
  }

  /** @param {string[]} names @param {Change[]} entries */
  #edited(names, entries) {
    return new Book(this.rules, names, entries, this.identity);
  }

  /**
   * Says whether `other` is the same game. One without an id is known by its rules, by a player in
   * common (the others may have been renamed), and by at least half of its rounds.
   * @param {Book} other
   */
  isCopyOf(other) {
    if (this.identity.id) return this.identity.id === other.identity.id;
    const own = roundsAsText(this.game);
    const others = roundsAsText(other.game);
    const alike = own.filter((round, index) => round === others[index]).length;
    const hasSameRules = canonical(this.rules.settings) === canonical(other.rules.settings);
    const sharesAPlayer = this.names.some((name) => other.names.includes(name));
    const sharesHalfItsRounds = 2 * alike >= Math.min(own.length, others.length);
    // Half of no rounds is no evidence, so without a round in common the entries must be the same.
    const hasEvidence = alike > 0 || canonical(this.entries) === canonical(other.entries);
    return hasSameRules && sharesAPlayer && sharesHalfItsRounds && hasEvidence;
  }

  /**
   * Says whether nothing is lost if this book takes the place of `other`.
   * @param {Book} other
   */
  holdsAllOf(other) {
    // With an id, `other` may be an earlier state of this book. Without an id, the two are only
    // guessed to be one game, so they must match exactly.
    const compared = this.identity.id ? this.#cutTo(other.entries.length) : this;
    /** @param {Book} book */
    const content = (book) => canonical([book.rules.settings, book.names, book.entries]);
    return content(compared) === content(other);
  }

  /** @param {import("keeper/scored-game.js").Round} round a finished one @param {number} seat */
  points({ cards, bids, tricks }, seat) {
    if (bids[seat] === OUT) return 0;
    // MISSED is a missed bid whose tricks were not counted. `ScoredGame` accepts it only if every
    // miss scores the same, so `missedPoints` is never null here.
    if (tricks[seat] === MISSED) return Number(this.rules.missedPoints(bids[seat], cards));
    return this.rules.points(bids[seat], tricks[seat], cards);
  }

  /** The totals by round and seat, with adjustments. There is at least one row. */
  get runningTotals() {
    const { finished, adjustments } = this.game;
    const rows = finished.map((round) => this.names.map((_, seat) => this.points(round, seat)));
    if (!rows.length) rows.push(this.names.map(() => 0));
    for (const { line: roundIndex, seat, points } of adjustments) {
      // An adjustment that was made in an unfinished round counts in the last row.
      rows[Math.min(roundIndex, rows.length - 1)][seat] += points;
    }
    for (let row = 1; row < rows.length; row++)
      rows[row] = rows[row].map((gain, seat) => gain + rows[row - 1][seat]);
    return rows;
  }

  get totals() {
    return /** @type {number[]} */ (this.runningTotals.at(-1));
  }

  /** The players' results, the best first. Equal totals share a place. */
  get standings() {
    const { totals } = this;
    const rows = this.names.map((name, seat) => {
      const played = this.game.finished.filter(({ bids }) => bids[seat] !== OUT);
      const made = played.filter(({ bids, tricks }) => bids[seat] === tricks[seat]).length;
      const place = 1 + totals.filter((total) => total > totals[seat]).length;
      return { name, seat, place, total: totals[seat], made, played: played.length };
    });
    return rows.sort((one, other) => one.place - other.place);
  }

  /** The winners' names, of which there are none until the game is over. */
  get winners() {
    const { now: roundInProgress, finished } = this.game;
    if (roundInProgress || !finished.length) return [];
    return this.standings.filter(({ place }) => place === 1).map(({ name }) => name);
  }
}
