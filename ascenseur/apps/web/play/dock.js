// The dock, which lies under the table: the person's hand, and whatever there is to do now.
// It shows one of three things: the play, a round's result, or a review.
import { button, classes, h, points, speak } from "common/dom.js";
import { range } from "common/engine.js";
import { listed } from "common/language.js";
import { named } from "common/texts.js";
import { winnersLine } from "common/widgets.js";
import { cardFace, cardName, inHandOrder, moveText, suitOf } from "play/cards.js";
import { hiddenHand } from "play/felt.js";
import {
  chooseGame,
  downloadRecord,
  leaveResult,
  makeMove,
  nextRound,
  showHints,
  startReview,
  stepReview,
} from "play/flow.js";
import { showSeats, stateOf } from "play/seats.js";
import { isCurrent, isMoving, nameOf, personAt, table } from "play/table.js";
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").Game} Game */
/** @typedef {import("play/api.js").Frame} Frame */
/** @typedef {import("play/api.js").Move} Move */
/** @typedef {(move: Move) => {text: string, kind: string} | undefined} Tagger */

const TAG_LENGTH = 4; // the characters that fit on a card
const SHORT_HAND = 6; // more cards than this are drawn closer together

/**
 * Writes a number with one decimal, if a card has room for that.
 * @param {number} value
 */
function decimal(value) {
  const digits = value.toFixed(1).length <= TAG_LENGTH ? 1 : 0;
  return value.toLocaleString(document.documentElement.lang, {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

/**
 * Draws a button for each bid and each card. `tagOf` may label a move, as a hint does.
 * @param {Frame} frame
 * @param {{mayMove: boolean, tagOf: Tagger}} options
 */
function moveButtons(frame, { mayMove, tagOf }) {
  /** @param {Move} move @param {Node | number} face */
  function option(move, face) {
    const tag = tagOf(move);
    const isLegal = frame.legal.includes(move);
    // No card is barred during the bidding, nor while it is another's turn.
    const isOfKindAsked = typeof move === typeof frame.legal[0];
    const isBarred = !isLegal && isOfKindAsked;
    return button(
      `move-${move}`,
      [face, tag && h("span.tag", { class: tag.kind }, tag.text)],
      () => makeMove(move),
      {
        class: classes({ legal: isLegal && (mayMove || table.review), barred: isBarred }),
        disabled: !isLegal || !mayMove,
      },
    );
  }
  return [
    frame.isBidding &&
      frame.legal.length > 0 &&
      h(
        "div.bids",
        { role: "group", "aria-label": t("bid") },
        range(0, frame.cards)
          .filter((bid) => !table.review || tagOf(bid))
          .map((bid) => option(bid, bid)),
      ),
    h(
      "div.hand",
      {
        role: "group",
        "aria-label": t("yourHand"),
        class: classes({ long: frame.hand.length > SHORT_HAND }),
      },
      hiddenHand(frame),
      inHandOrder(frame.hand).map((card) => option(card, cardFace(card))),
    ),
  ];
}

/**
 * Says who took the trick that lies on the table, if one does.
 * @param {Game} game
 * @param {Frame} frame
 */
function takenBy(game, { lastWinner, trick }) {
  if (lastWinner === null || trick.length) return "";
  return lastWinner === game.seat ? t("youTake") : t("takes", { name: nameOf(game, lastWinner) });
}

/** @param {Game} game @param {Frame} frame */
function headingOf(game, frame) {
  const name = nameOf(game, Number(frame.toAct));
  const person = personAt(frame.toAct);
  if (!person || person.hasStandIn) return takenBy(game, frame) || `${name}…`;
  if (frame.toAct === game.seat) return t(frame.isBidding ? "yourBid" : "yourCard");
  const waiting = t("waitingFor", { name });
  return stateOf(person) ? `${waiting} (${stateOf(person)})` : waiting;
}

/**
 * Says why some cards are barred.
 * @param {Frame} frame
 */
function dutiesOf({ duties, trick }) {
  const suit = trick.length ? named(suitOf(trick[0].card)).toLowerCase() : "";
  return duties.map((duty) => t(`duty_${duty}`, { suit }));
}

/** @param {import("play/api.js").Hint} best */
function hintNote({ goal, made, settledChance }) {
  if (settledChance !== null) return t("settledHintLegend", { percent: Math.round(settledChance) });
  return t(goal === "win" ? "winHintLegend" : "hintLegend", { percent: Math.round(100 * made) });
}

/** @param {Game} game @param {Frame} frame */
function noteOf(game, frame) {
  const { bids, cards, isBidding, legal, trick } = frame;
  if (table.hints.length) return hintNote(table.hints[0]);
  if (personAt(game.seat)?.hasStandIn) return t("botPlaysForYou");
  if (game.isSealed && isBidding) return t("bidsSealed");
  // When a person is to lead, the heading names them, so the note says who took the last trick.
  const isPersonsTurn = personAt(frame.toAct)?.hasStandIn === false;
  const lastTrick = isPersonsTurn && takenBy(game, frame);
  const bidSoFar = bids.map(Number).reduce((sum, bid) => sum + bid);
  const notes = [lastTrick || t("bidsSoFar", { n: bidSoFar, cards })];
  if (isBidding && legal.length) {
    const barred = range(0, cards).filter((bid) => !legal.includes(bid));
    notes.push(...barred.map((n) => t("notBid", { n })));
  }
  if (trick.length) notes.push(t("led", { card: moveText(trick[0].card) }));
  return [...notes, ...dutiesOf(frame)].join(" · ");
}

/** @param {string} heading @param {string} note @param {import("common/dom.js").Child} [aside] */
const caption = (heading, note, aside) =>
  h("div.bar", h("div", h("h2", heading), h("p.note", note)), aside);

/** @param {Game} game @param {Frame} frame */
function playParts(game, frame) {
  const heading = headingOf(game, frame);
  const note = noteOf(game, frame);
  const mayMove = frame.legal.length > 0 && !isMoving() && !personAt(game.seat)?.hasStandIn;
  const played = frame.trick.map(({ seat, card }) => `${nameOf(game, seat)}: ${cardName(card)}.`);
  speak([...played.slice(-1), heading, mayMove ? note : ""].join(" "));
  /** @type {Tagger} */
  function tagOf(move) {
    const hint = table.hints.find((each) => each.move === move);
    return hint && { text: decimal(hint.points), kind: hint.isBest ? "best" : "" };
  }
  const label = t(table.hints.length && table.hintGoal === "points" ? "hintToWin" : "hint");
  const awaited = personAt(frame.toAct);
  const awaitsAbsentGuest = awaited && !awaited.isHost && !awaited.hasStandIn && stateOf(awaited);
  const aside =
    table.news?.isHost && awaitsAbsentGuest
      ? button("seats", t("seats"), showSeats)
      : game.hints && button("hint", label, showHints, { disabled: !mayMove });
  return [caption(heading, note, aside), ...moveButtons(frame, { mayMove, tagOf })];
}

/** @param {Game} game */
function winnersOf(game) {
  const others = game.winners
    .filter((seat) => seat !== game.seat)
    .map((seat) => nameOf(game, seat));
  if (others.length === game.winners.length) return winnersLine(others);
  return others.length ? t("youShare", { names: listed(others) }) : t("youWin");
}

/** Makes the button that leads on from a finished game. */
function continueButton() {
  const primary = { class: "primary", disabled: table.isAsking };
  if (!isCurrent() && table.news?.gameId)
    return button("follow", t("toNextGame"), leaveResult, primary);
  return table.news?.isHost && button("new", t("newGame"), chooseGame, primary);
}

/** @param {Frame} frame the last of a round @param {number} seat */
const outcomeOf = ({ bids, won, scores }, seat) =>
  t("outcome", {
    bid: Number(bids[seat]),
    won: won[seat],
    points: t("nPoints", { n: Number(scores?.[seat]) }),
  });

/** @param {Game} game @param {Frame} frame */
function resultParts(game, frame) {
  const { seat, winners } = game;
  const isLast = !table.coming.length && winners.length > 0;
  const disabled = table.isAsking;
  const outcome = outcomeOf(frame, seat);
  const madeOrMissed = frame.bids[seat] === frame.won[seat] ? "made" : "missed";
  const verdict = isLast ? winnersOf(game) : t(madeOrMissed);
  speak(`${verdict}. ${outcome}`);
  const buttons = isLast
    ? [
        button("review", t("reviewGame"), () => startReview(null), { disabled }),
        button("download", t("download"), downloadRecord, { disabled }),
        continueButton(),
      ]
    : [
        button("review", t("reviewRound"), () => startReview(frame.round), { disabled }),
        button("next", t("nextRound"), nextRound, { class: "primary", disabled }),
      ];
  return [caption(verdict, outcome), h("div.buttons", buttons)];
}

/** @param {Game} game @param {NonNullable<typeof table.review>} review */
function reviewParts(game, review) {
  const { decisions, index, rating } = review;
  const back = button("leave", t("backToGame"), () => stepReview(null), {
    class: index + 1 >= decisions.length && "primary",
  });
  if (!decisions.length) {
    speak(t("noMistakes"));
    const notes = [
      review.round !== null && !review.hasOthersMoves && `${outcomeOf(review.frame, game.seat)}.`,
      t(review.hasOthersMoves ? "ownMovesOnly" : "reviewNote"),
    ];
    const summary = caption(t("noMistakes"), notes.filter(Boolean).join(" "));
    return [summary, ratingNote(rating), h("div.buttons", back)];
  }
  const { frame, made, best, lost, kind } = decisions[index];
  const heading = t("mistakeHeading", { n: index + 1, all: decisions.length, lost: decimal(lost) });
  const better = t(frame.isBidding ? "betterBid" : "betterCard", {
    made: moveText(made),
    best: moveText(best),
  });
  const note = `${kindText(kind, frame, game.seat)} ${better}`;
  speak(`${heading}. ${note}`);
  /** @type {Tagger} */
  function tagOf(move) {
    if (move === best) return { text: "✓", kind: "best" };
    if (move === made) return { text: "✗", kind: "worse" };
    return undefined;
  }
  return [
    caption(heading, note),
    ...moveButtons(frame, { mayMove: false, tagOf }),
    ratingNote(rating),
    h(
      "div.buttons",
      button("earlier", "‹", () => stepReview(index - 1), {
        disabled: !index,
        "aria-label": t("previous"),
      }),
      back,
      button("later", "›", () => stepReview(index + 1), {
        class: index + 1 < decisions.length && "primary",
        disabled: index + 1 === decisions.length,
        "aria-label": t("next"),
      }),
    ),
  ];
}

/** @param {Game} game @param {Frame} frame */
export function dock(game, frame) {
  let parts;
  if (table.review) parts = reviewParts(game, table.review);
  else if (frame.scores) parts = resultParts(game, frame);
  else parts = playParts(game, frame);
  return h("div.dock", { "aria-busy": isMoving() || table.isHinting }, parts);
}

/** The key of the text for each kind of mistake, by the server's words for it up to the comma. */
const KINDS = /** @type {const} */ ({
  overbid: "overbid",
  underbid: "underbid",
  leading: "leading",
  following: "following",
  "ruffing or discarding": "outOfSuit",
});

/** @param {string} kind @param {import("play/api.js").Frame} frame @param {number} seat */
function kindText(kind, { bids, won, isBidding }, seat) {
  const situation = t(KINDS[/** @type {keyof KINDS} */ (kind.split(",")[0])]);
  if (isBidding) return `${situation}.`;
  const needed = Number(bids[seat]) - won[seat];
  if (needed > 0) return `${situation}, ${t("needMore", { n: needed })}.`;
  return `${situation}, ${t(needed < 0 ? "tookTooMany" : "needNoMore", { n: needed })}.`;
}

/** @param {number} value @param {number} digits */
const signed = (value, digits) =>
  value
    .toLocaleString(document.documentElement.lang, {
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
      signDisplay: "exceptZero",
    })
    .replace("-", "−");

/**
 * Says how the person played, or why that cannot be said yet.
 * @param {import("play/api.js").Rating} rating
 */
function ratingVerdict({ baseline, mean, low, high, fewestRounds }) {
  if (low === null || high === null) return [h("b", t("tooFewRounds", { n: fewestRounds }))];
  const interval = t("interval", { low: signed(low, 1), high: signed(high, 1) });
  return [h("b", t("rating", { baseline, mean: signed(mean, 1) })), ` (${interval}).`];
}

/** @param {import("play/api.js").Rating | "coming" | null | undefined} rating */
function ratingNote(rating) {
  if (rating === undefined) return false;
  if (rating === "coming") return h("p.note.rating", t("ratingComes"));
  if (rating === null) return h("p.note.rating", t("noOwnRounds"));
  const { baseline, score, rounds, roundsLeftOut, isExact } = rating;
  const par = Math.round(rating.par);
  const skill = Math.round(rating.skill);
  const luck = score - par - skill; // so that the three add up as they are shown
  const sentences = [
    roundsLeftOut > 0 && t("ownRoundsOnly", { n: rounds, all: rounds + roundsLeftOut }),
    t("luck", {
      score: points(score),
      par: points(par),
      skill: signed(skill, 0),
      luck: signed(luck, 0),
    }),
    t("parNote", { baseline }),
    !isExact && t("approximate", { baseline }),
  ];
  return h("p.note.rating", ratingVerdict(rating), " ", sentences.filter(Boolean).join(" "));
}
