// The round in progress: who has bid and taken what, and a pad under the thumb for the next number.
import { button, classes, h, points, signedPoints, speak, table } from "common/dom.js";
import { range } from "common/engine.js";
import { named } from "common/texts.js";
import { confirmFirst, lift, trumpLabel } from "common/widgets.js";
import { countText } from "keeper/results.js";
import { sumOfNumbers, hasBids, MISSED, OUT, replaced } from "keeper/scored-game.js";
import { attempt, change, session } from "keeper/session.js";
import { notes } from "keeper/shelf.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/book.js").Book} Book */
/** @typedef {import("keeper/scored-game.js").Round} Round */
/** @typedef {NonNullable<typeof session.picked>} Turn */

const MOST_KEYS_ACROSS = 7;

/**
 * Gives the number to enter next: one that was picked to be entered again, or the first blank.
 * @param {Book} book
 * @param {Round} round
 * @returns {Turn}
 */
function turnOf(book, round) {
  const part = round.bids.includes(null) ? "bids" : "tricks";
  const [seat] = book.game.biddingOrder(round).filter((each) => round[part][each] === null);
  return session.picked ?? { seat, part };
}

/** @param {Book} book */
function roundTitle({ game }) {
  return t("roundOf", { n: game.finished.length + 1, all: game.deals.length });
}

/** @param {Book} book @param {Round} round */
export function roundHeader(book, round) {
  const { finished, deals } = book.game;
  return [
    h(
      "div.bar",
      h("h1", { tabindex: -1 }, roundTitle(book)),
      lift(
        deals.map(({ cards }) => cards),
        finished.length,
      ),
    ),
    h(
      "dl.facts",
      h("div", h("dt", t("cards")), h("dd", round.cards)),
      h("div.trumps", h("dt", t("trump")), h("dd", trumpLabel(round.trump))),
      h("div.dealer", h("dt", t("dealer")), h("dd", book.names[round.dealer])),
    ),
  ];
}

/** @param {Book} book @param {Round} round */
export function roundTable(book, round) {
  const { game, totals, names } = book;
  const turn = turnOf(book, round);
  // The last round's points stay in sight until this round's first tricks are entered.
  const hasNoTricks = round.tricks.every((won) => won === null || won === OUT);
  const last = hasNoTricks && game.finished.at(-1);

  /** @param {number} seat @param {Turn["part"]} part */
  function cell(seat, part) {
    const count = round[part][seat];
    const isResult = part === "tricks" && count !== null;
    const what = t(part === "bids" ? "bid" : "tricks");
    const spoken = count === MISSED ? t("missed") : (count ?? "–");
    function pick() {
      Object.assign(session, { picked: { seat, part }, problem: "" });
      session.redraw();
    }
    return h(
      "td",
      button(`${part}-${seat}`, countText(count), pick, {
        class: classes({
          count: true,
          made: isResult && count === round.bids[seat],
          missed: isResult && count !== round.bids[seat],
        }),
        disabled: part === "tricks" && round.bids.includes(null),
        "aria-current": seat === turn.seat && part === turn.part,
        "aria-label": `${names[seat]}, ${what}: ${spoken}`,
      }),
    );
  }

  const rows = game.seatsInOrder(round).map((seat) => {
    const gain = last ? book.points(last, seat) : 0;
    return h(
      "tr",
      { class: classes({ turn: seat === turn.seat, out: round.bids[seat] === OUT }) },
      h(
        "th",
        { scope: "row" },
        h("span.name", names[seat]),
        seat === round.dealer && h("small", t("dealer")),
      ),
      round.bids[seat] === OUT
        ? h("td", { colspan: 2 }, t("sitsOut"))
        : [cell(seat, "bids"), cell(seat, "tricks")],
      h(
        "td.total",
        h("b", points(totals[seat])),
        gain !== 0 && h("small", { class: gain > 0 ? "made" : "missed" }, signedPoints(gain)),
      ),
    );
  });
  return h("section.round", table([t("player"), t("bid"), t("tricks"), t("total")], rows));
}

/**
 * Lists what the table should know before the next number.
 * @param {Book} book
 * @param {Round} round
 * @param {Turn} turn
 */
function remarks({ game, rules, names }, round, turn) {
  const { cards, bids, tricks } = round;
  const barred = game.barredBid(round, turn.seat);
  if (turn.part === "bids") {
    return [
      t("bidsSoFar", { n: sumOfNumbers(bids), cards }),
      barred !== null && t("mayNotBid", { name: names[turn.seat], n: barred }),
      rules.all.blind && cards === 1 && t("blindNote"),
      rules.all.bidding === "sealed" && t("sealedNote"),
    ];
  }
  if (tricks.some((won) => won !== null && won !== OUT))
    return [t("tricksSoFar", { n: sumOfNumbers(tricks), cards })];
  const leader = rules.openingLeader(game.biddingOrder(round), bids);
  return [t("bidsSoFar", { n: sumOfNumbers(bids), cards }), t("leads", { name: names[leader] })];
}

/**
 * Gives how many keys go in a row of the pad: all of them if they fit, or else up to half.
 * @param {number} keys
 */
function keysAcross(keys) {
  return keys <= MOST_KEYS_ACROSS ? keys : Math.min(Math.ceil(keys / 2), MOST_KEYS_ACROSS);
}

/**
 * Draws the question for the next number, with a key for each answer.
 * @param {Book} book
 * @param {Round} round
 */
export function pad(book, round) {
  const turn = turnOf(book, round);
  const { seat, part } = turn;
  const { cards, bids, tricks } = round;
  const name = book.names[seat];
  const barred = part === "bids" ? book.game.barredBid(round, seat) : null;

  /** @param {import("keeper/scored-game.js").Count} count */
  function enter(count) {
    const entry = {
      round_index: book.game.finished.length,
      bids,
      tricks,
      [part]: replaced(round[part], seat, count),
    };
    attempt(() => change(book.with(entry)));
  }

  /** @param {number} n */
  function key(n) {
    if (n !== barred) return button(`key-${n}`, n, () => enter(n));
    const ask = () =>
      confirmFirst(t("mayNotBid", { name, n }), t("barredNote", { cards }), t("wasPlayed"), () =>
        enter(n),
      );
    return button(`key-${n}`, n, ask, { class: "barred", "aria-label": t("barred", { n }) });
  }

  function madeOrMissed() {
    const needsTricks = book.rules.missedPoints(bids[seat], cards) === null;
    return h(
      "div.outcomes",
      button("missed", `✗ ${t("missed")}`, () => enter(MISSED), {
        class: "missed",
        disabled: needsTricks,
      }),
      button("made", `✓ ${t("made")}`, () => enter(bids[seat]), { class: "primary" }),
    );
  }

  const question =
    part === "bids" ? t("askBid", { name }) : t("askTricks", { name, n: bids[seat] });
  const remark = remarks(book, round, turn).filter(Boolean).join(" · ");
  const dealer = `${t("dealer")}: ${book.names[round.dealer]}`;
  const deal = [roundTitle(book), t("nCards", { n: cards }), named(round.trump), dealer];
  speak([...(hasBids(round) ? [] : deal), question, remark].join(". "));
  return h(
    "div.pad",
    { role: "group", "aria-label": question },
    h("p.problem", { role: "alert" }, session.problem),
    book.game.breaksHook(round) && h("p.note.missed.hooked", t("hookBroken", { cards })),
    h("h2", question),
    h("p.note", remark),
    part === "tricks" && madeOrMissed(),
    // The keys come last, at the pad's fixed lower edge, so that nothing above can move them.
    h("div.keys", { style: `--columns: ${keysAcross(cards + 1)}` }, range(0, cards).map(key)),
  );
}

/**
 * Lets a digit on the keyboard press its key on the pad, if no number has two digits.
 * @param {KeyboardEvent} event
 */
export function typeOnPad({ key, ctrlKey, metaKey, altKey }) {
  const isDigit = /^\d$/.test(key) && !(ctrlKey || metaKey || altKey);
  if (isDigit && !document.querySelector(`dialog, [data-key=key-10]`)) {
    /** @type {HTMLElement | null} */ (document.querySelector(`[data-key=key-${key}]`))?.click();
  }
}

/**
 * Offers to lower the rounds that need more cards than the deck has, unless that was declined.
 * @param {Book} book
 */
export function shortDeckNote(book) {
  const { game } = book;
  const plan = game.withinDeck();
  if (!plan) return null;
  const largest = Math.max(...game.deals.slice(plan.round_index).map(({ cards }) => cards));
  const needed = largest * game.isPresent.filter(Boolean).length;
  const { enoughCards } = notes.get();
  if (enoughCards.id === session.id && enoughCards.cards >= needed) return null;
  function leave() {
    notes.set({ enoughCards: { id: session.id, cards: needed } });
    session.redraw();
  }
  const most = Math.max(...plan.deals.map(({ cards }) => cards));
  return h(
    "section.short-deck",
    h("p", { role: "status" }, t("shortDeck", { n: needed, deck: book.rules.all.deck })),
    h(
      "div.buttons",
      button("enough", t("leaveRounds"), leave),
      button("lower", t("lowerRounds", { n: most }), () => change(book.with(plan)), {
        class: "primary",
      }),
    ),
  );
}
