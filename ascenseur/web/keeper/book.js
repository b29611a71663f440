// A game as the list of its changes, in the file that `ascenseur score` reads and writes.
import { ENGINE, Refusal } from "common/engine.js";
import { Evening, inserted, MISSED, OUT } from "keeper/evening.js";
import { Rules, understood } from "keeper/rules.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/evening.js").Change} Change */

const FORMAT = "ascenseur-score";
const VERSION = 3;

/**
 * Without stray spaces or invisible marks.
 * @param {unknown} text
 */
export const tidy = (text) =>
  String(text)
    .replace(/[\ufeff\u200b\u200e\u200f]/g, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .normalize("NFC");

/**
 * Equal for two ways of writing the same name.
 * @param {string} name
 */
export const nameKey = (name) => tidy(name).toLowerCase().toUpperCase().toLowerCase();

/** @param {unknown[]} typed */
function checkedNames(typed) {
  const names = typed.map(tidy);
  if (names.includes("") || new Set(names.map(nameKey)).size < names.length)
    throw new Refusal(t("sameNames"));
  if (names.some((name) => [...name].length > ENGINE.longestName))
    throw new Refusal(t("longName", { n: ENGINE.longestName }));
  return names;
}

/**
 * Whether versions 1 and 2 of the file can hold it.
 * @param {Change} change
 */
const isTidy = (change) =>
  !change.kind && !change.cards && !change.tricks.some((won) => won === OUT || won === MISSED);

/** An immutable value: whatever changes it gives a new book, or a `Refusal`. */
export class Book {
  /** @param {Rules} rules as the game began @param {string[]} names @param {Change[]} entries */
  constructor(rules, names, entries) {
    this.rules = rules;
    this.names = names;
    this.entries = entries;
    this.evening = new Evening(rules);
    for (const change of entries) this.evening.apply(change);
    understood(names.length === this.evening.players, "names");
  }

  /**
   * @param {unknown[]} names from the first to bid to the first to deal
   * @param {import("common/engine.js").Settings} settings
   */
  static start(names, settings) {
    if (names.length < ENGINE.fewestPlayers) throw new Refusal(t("tooFew"));
    const rules = new Rules({ ...settings, players: names.length });
    rules.checkPoints();
    return new Book(rules, checkedNames(names), []);
  }

  /** @param {string} text */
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
    understood(rules instanceof Object, "rules");
    understood(Array.isArray(names) && names.every((name) => typeof name === "string"), "names");
    understood(
      Array.isArray(entries) && entries.every((entry) => entry instanceof Object),
      "entries",
    );
    if (new Set(names.map(nameKey)).size < names.length) throw new Refusal(t("sameNames"));
    return new Book(new Rules(rules), names, entries);
  }

  /** In the oldest version that can hold it. */
  get text() {
    const { rules, names, entries } = this;
    const version = entries.every(isTidy) ? rules.version : VERSION;
    return JSON.stringify({ format: FORMAT, version, rules: rules.settings, names, entries });
  }

  /** @param {Change[]} changes */
  with(...changes) {
    return new Book(this.rules, this.names, [...this.entries, ...changes]);
  }

  /** @param {unknown} name @param {number} seat */
  joinedBy(name, seat) {
    return new Book(
      this.rules,
      checkedNames(inserted(/** @type {unknown[]} */ (this.names), seat, name)),
      [...this.entries, { kind: "join", seat }],
    );
  }

  /** @param {unknown[]} names */
  renamed(names) {
    return new Book(this.rules, checkedNames(names), this.entries);
  }

  undone() {
    const last = this.entries.at(-1);
    const names = this.names.filter((_, seat) => last?.kind !== "join" || seat !== last.seat);
    return new Book(this.rules, names, this.entries.slice(0, -1));
  }

  /** @param {import("keeper/evening.js").Round} round a finished one @param {number} seat */
  points({ cards, bids, tricks }, seat) {
    if (bids[seat] === OUT) return 0;
    if (tricks[seat] === MISSED) return Number(this.rules.missedPoints(bids[seat], cards));
    return this.rules.points(bids[seat], tricks[seat], cards);
  }

  /** By round and by seat, adjustments included. With no round, there is still one row. */
  get runningTotals() {
    const { finished, adjustments } = this.evening;
    const rows = finished.map((round) => this.names.map((_, seat) => this.points(round, seat)));
    if (!rows.length) rows.push(this.names.map(() => 0));
    for (const { line, seat, points } of adjustments) rows[line][seat] += points;
    for (let line = 1; line < rows.length; line++)
      rows[line] = rows[line].map((gain, seat) => gain + rows[line - 1][seat]);
    return rows;
  }

  get totals() {
    return /** @type {number[]} */ (this.runningTotals.at(-1));
  }

  /** The best first. Equal totals share a place. */
  get standings() {
    const { totals } = this;
    const rows = this.names.map((name, seat) => {
      const played = this.evening.finished.filter(({ bids }) => bids[seat] !== OUT);
      const made = played.filter(({ bids, tricks }) => bids[seat] === tricks[seat]).length;
      const place = 1 + totals.filter((total) => total > totals[seat]).length;
      return { name, seat, place, total: totals[seat], made, played: played.length };
    });
    return rows.sort((one, other) => one.place - other.place);
  }

  /** None until the game is over. */
  get winners() {
    const { now, finished } = this.evening;
    return now || !finished.length
      ? []
      : this.standings.filter(({ place }) => place === 1).map(({ name }) => name);
  }
}
