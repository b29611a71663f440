// Under the table: the person's hand, and whatever there is to do now.
import { button, classes, h, speak } from "common/dom.js";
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
import { nameOf } from "play/names.js";
import { kindText, ratingNote } from "play/review.js";
import { showSeats, stateOf } from "play/seats.js";
import { isCurrent, isMoving, personAt, table } from "play/table.js";
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").Game} Game */
/** @typedef {import("play/api.js").Frame} Frame */
/** @typedef {import("play/api.js").Move} Move */
/** @typedef {(move: Move) => {text: string, kind: string} | undefined} Tagger */

/**
 * With a decimal where four characters, which is what a card shows, have room for one.
 * @param {number} value
 */
function decimal(value) {
  const digits = Number(value.toFixed(1).length <= 4);
  return value.toLocaleString(document.documentElement.lang, {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

/**
 * The bids and the hand.
 * @param {Frame} frame
 * @param {boolean} mayMove
 * @param {Tagger} tagOf
 */
function moves(frame, mayMove, tagOf) {
  /** @param {Move} move @param {Node | number} face */
  function option(move, face) {
    const tag = tagOf(move);
    const isLegal = frame.legal.includes(move);
    const isBarred = !isLegal && typeof move === typeof frame.legal[0];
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
        class: classes({ long: frame.hand.length > 6 }),
      },
      hiddenHand(frame),
      inHandOrder(frame.hand).map((card) => option(card, cardFace(card))),
    ),
  ];
}

/**
 * Who took the trick that lies on the table, if one does.
 * @param {Game} game
 * @param {Frame} frame
 */
function takenBy(game, { lastWinner, trick }) {
  if (lastWinner === null || trick.length) return "";
  return lastWinner === game.seat ? t("youTake") : t("takes", { name: nameOf(game, lastWinner) });
}

/** @param {Game} game @param {Frame} frame */
function headingOf(game, frame) {
  const [name, person] = [nameOf(game, Number(frame.toAct)), personAt(frame.toAct)];
  if (!person || person.hasStandIn) return takenBy(game, frame) || `${name}…`;
  if (frame.toAct === game.seat) return t(frame.isBidding ? "yourBid" : "yourCard");
  return t("waitingFor", { name }) + (stateOf(person) && ` (${stateOf(person)})`);
}

/**
 * Why some cards are barred.
 * @param {Frame} frame
 */
function dutiesOf({ duties, trick }) {
  const suit = trick.length ? named(suitOf(trick[0].card)).toLowerCase() : "";
  return duties.map((duty) => t(`duty_${duty}`, { suit }));
}

/** @param {import("play/api.js").Hint} best */
function hintNote({ goal, made, settledChance }) {
  if (settledChance !== null) return t("settledHintKey", { percent: Math.round(settledChance) });
  return t(goal === "win" ? "winHintKey" : "hintKey", { percent: Math.round(100 * made) });
}

/** @param {Game} game @param {Frame} frame */
function noteOf(game, frame) {
  const { bids, cards, isBidding, legal, trick } = frame;
  if (table.hints.length) return hintNote(table.hints[0]);
  if (personAt(game.seat)?.hasStandIn) return t("botPlaysForYou");
  if (game.isSealed && isBidding) return t("bidsSealed");
  const barred = range(0, cards).filter((bid) => isBidding && legal.length && !legal.includes(bid));
  const isPersonsLead = personAt(frame.toAct)?.hasStandIn === false && takenBy(game, frame);
  return [
    isPersonsLead || t("bidsSoFar", { n: bids.map(Number).reduce((sum, bid) => sum + bid), cards }),
    ...barred.map((n) => t("notBid", { n })),
    ...trick.slice(0, 1).map(({ card }) => t("led", { card: moveText(card) })),
    ...dutiesOf(frame),
  ].join(" · ");
}

/** @param {string} heading @param {string} note @param {import("common/dom.js").Child} [aside] */
const caption = (heading, note, aside) =>
  h("div.bar", h("div", h("h2", heading), h("p.note", note)), aside);

/** @param {Game} game @param {Frame} frame */
function playing(game, frame) {
  const [heading, note] = [headingOf(game, frame), noteOf(game, frame)];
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
  const aside =
    table.news?.isHost && awaited && !awaited.isHost && !awaited.hasStandIn && stateOf(awaited)
      ? button("seats", t("seats"), showSeats)
      : game.hints && button("hint", label, showHints, { disabled: !mayMove });
  return [caption(heading, note, aside), ...moves(frame, mayMove, tagOf)];
}

/** @param {Game} game */
function winnersOf(game) {
  const others = game.winners
    .filter((seat) => seat !== game.seat)
    .map((seat) => nameOf(game, seat));
  if (others.length === game.winners.length) return winnersLine(others);
  return others.length ? t("youShare", { names: listed(others) }) : t("youWin");
}

/** What follows a finished game. */
function onwards() {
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
function result(game, frame) {
  const { seat, winners } = game;
  const isLast = !table.coming.length && winners.length > 0;
  const disabled = table.isAsking;
  const outcome = outcomeOf(frame, seat);
  const verdict = !isLast
    ? t(frame.bids[seat] === frame.won[seat] ? "made" : "missed")
    : winnersOf(game);
  speak(`${verdict}. ${outcome}`);
  const buttons = isLast
    ? [
        button("review", t("reviewGame"), () => startReview(null), { disabled }),
        button("download", t("download"), downloadRecord, { disabled }),
        onwards(),
      ]
    : [
        button("review", t("reviewRound"), () => startReview(frame.round), { disabled }),
        button("next", t("nextRound"), nextRound, { class: "primary", disabled }),
      ];
  return [caption(verdict, outcome), h("div.buttons", buttons)];
}

/** @param {Game} game @param {NonNullable<typeof table.review>} review */
function reviewing(game, review) {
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
  const heading = t("cost", { n: index + 1, all: decisions.length, lost: decimal(lost) });
  const better = t(frame.isBidding ? "betterBid" : "betterCard", {
    made: moveText(made),
    best: moveText(best),
  });
  const note = `${kindText(kind, frame, game.seat)} ${better}`;
  speak(`${heading}. ${note}`);
  /** @type {Tagger} */
  const tagOf = (move) =>
    move === best
      ? { text: "✓", kind: "best" }
      : move === made
        ? { text: "✗", kind: "worse" }
        : undefined;
  return [
    caption(heading, note),
    ...moves(frame, false, tagOf),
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
  const parts = table.review
    ? reviewing(game, table.review)
    : frame.scores
      ? result(game, frame)
      : playing(game, frame);
  return h("div.dock", { "aria-busy": isMoving() || table.isHinting }, parts);
}
