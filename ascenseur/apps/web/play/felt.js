// The table as the viewer sees it. Each seat's bid, tricks, total and card are arranged around the
// trump card.
import { classes, h, points, signedPoints } from "common/dom.js";
import { ENGINE } from "common/engine.js";
import { trumpLabel } from "common/widgets.js";
import { cardBack, cardFace } from "play/cards.js";
import { stateOf } from "play/seats.js";
import { nameOf, personAt } from "play/table.js";
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").Game} Game */
/** @typedef {import("play/api.js").Frame} Frame */

/** For each size of table, the seats' points of the compass, clockwise from the viewer's seat. */
const PLACES = [
  "s n",
  "s nw ne",
  "s w n e",
  "s w nw ne e",
  "s w nw n ne e",
  "s sw w nw ne e se",
  "s sw w nw n ne e se",
];

/**
 * Draws a seat's bid, and during the play its tricks too.
 * @param {Frame} frame
 * @param {number} seat
 */
function tally(frame, seat) {
  const bid = frame.bids[seat];
  const won = frame.won[seat];
  const attributes = {
    class: classes({ exact: !frame.isBidding && won === bid, over: bid !== null && won > bid }),
    title: t("tricksOfBid"),
  };
  if (!frame.isBidding)
    return h("b.tally", attributes, h("span.sr-only", t("tricksOfBid")), `${won}/${bid}`);
  if (!frame.hasBid[seat]) return h("b.tally", attributes, "…");
  return h("b.tally", attributes, h("small", t("bidShort")), ` ${bid ?? "?"}`); // ? if sealed
}

/**
 * Draws the plate that has a seat's name, bid, tricks and total.
 * @param {Game} game
 * @param {Frame} frame
 * @param {number} seat
 */
function plate(game, frame, seat) {
  const person = personAt(seat);
  const dealer = t("dealer");
  const total = t("total");
  const score = h(
    "span.score",
    { title: total },
    h("span.sr-only", total),
    points(frame.totals[seat]),
  );
  return h(
    "div.plate",
    h("div.who", nameOf(game, seat)),
    person && h("div.state", person.hasStandIn ? t("botPlays") : stateOf(person)),
    seat === frame.dealer &&
      h("span.badge", { role: "img", title: dealer, "aria-label": dealer }, dealer[0]),
    h("div.bar", tally(frame, seat), score),
  );
}

/** @param {Game} game @param {Frame} frame @param {number} seat @param {string} place */
function seatAt(game, frame, seat, place) {
  const isBetweenTricks = !frame.trick.length;
  // A finished trick stays on the table until the next card is led.
  const played = (isBetweenTricks ? frame.lastTrick : frame.trick).find(
    (play) => play.seat === seat,
  );
  const state = classes({
    taking: isBetweenTricks && frame.lastWinner === seat,
    beaten: isBetweenTricks && frame.lastWinner !== seat,
  });
  // In a blind round, the other seats' cards are shown. The dealer's card for trumps is skipped,
  // since it is drawn in the centre.
  const shownCard = frame.shown[seat]?.find((card) => card !== frame.turned);
  return h(
    `div.seat.${place}`,
    {
      style: `grid-area: ${place}`,
      class: classes({ acting: frame.toAct === seat }),
      role: "group",
      "aria-label": nameOf(game, seat),
    },
    plate(game, frame, seat),
    h(
      "div.slot",
      played ? cardFace(played.card, state) : shownCard && cardFace(shownCard, "held"),
      frame.scores && h("b.gain", signedPoints(frame.scores[seat])),
    ),
  );
}

/** @param {Game} game @param {Frame} frame */
export function felt(game, frame) {
  const places = PLACES[game.names.length - ENGINE.fewestPlayers].split(" ");
  return h(
    "div.felt",
    { class: frame.isBidding && "bidding" },
    places.map((place, step) => seatAt(game, frame, (game.seat + step) % places.length, place)),
    h(
      "div.centre",
      frame.trump !== "none" && h("small", t("trump")),
      trumpLabel(frame.trump),
      frame.turned && cardFace(frame.turned),
      frame.turned && frame.dealerHoldsTurned && h("small", t("dealerHolds")),
    ),
  );
}

/**
 * Draws the back of the viewer's own card, in a blind round.
 * @param {Frame} frame
 */
export const hiddenHand = (frame) => frame.isBidding && !frame.hand.length && cardBack();
