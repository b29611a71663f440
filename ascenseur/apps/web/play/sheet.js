// The score sheet of a game at the table.
import { button, h, points } from "common/dom.js";
import { closeDialog, openDialog, sheetTable, showLatestRounds } from "common/widgets.js";
import { cardFace } from "play/cards.js";
import { startReview } from "play/flow.js";
import { namesIn } from "play/table.js";
import { t } from "play/texts.js";

/**
 * Draws a row for each finished round, which scrolls under the names.
 * @param {string[]} names
 * @param {import("play/api.js").Line[]} lines
 * @param {(round: number) => import("common/dom.js").Child} heading of a round's row
 */
export function scoreSheet(names, lines, heading) {
  const rows = lines.map(({ bids, won, totals }, round) => {
    const cells = totals.map((total, seat) => {
      const outcome = bids[seat] === won[seat] ? "made" : "missed";
      const tally = h("small", { class: outcome }, `${won[seat]}/${bids[seat]}`);
      return h("td", tally, h("b", points(total)));
    });
    return h("tr", h("th", { scope: "row" }, heading(round)), cells);
  });
  return h("div.scroll.sheet", sheetTable("#", names, rows));
}

/** @param {number} round */
function reviewButton(round) {
  function review() {
    closeDialog();
    startReview(round);
  }
  const label = `${t("reviewRound")} ${round + 1}`;
  return button(`review-${round}`, round + 1, review, { "aria-label": label });
}

/** @param {import("play/api.js").Game} game @param {import("play/api.js").Frame} frame */
export function showSheet(game, frame) {
  const names = namesIn(game);
  const roundsSeen = frame.scores ? frame.round + 1 : frame.round;
  const lastTrick = frame.lastTrick.map(({ seat, card }) =>
    h(
      "figure",
      cardFace(card, seat === frame.lastWinner ? "taking" : ""),
      h("figcaption", names[seat]),
    ),
  );
  const dialog = openDialog(t("sheet"), [
    h(
      "div.beside-sheet",
      lastTrick.length > 0 && [h("p.note", t("lastTrick")), h("div.last-trick", lastTrick)],
      h("p.note", t("sheetKey"), " ", t("tapToReview")),
    ),
    scoreSheet(names, game.sheet.slice(0, roundsSeen), reviewButton),
  ]);
  showLatestRounds(dialog);
}
