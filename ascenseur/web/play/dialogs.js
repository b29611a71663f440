// The score sheet, the last trick and the menu, over the table.
import { button, field, h, points, table as htmlTable } from "common/dom.js";
import { closeDialog, languageAndTheme, openDialog, preferenceSelect } from "common/widgets.js";
import { cardFace, nameOf } from "play/cards.js";
import { chooseGame, startReview, table } from "play/flow.js";
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").Game} Game */
/** @typedef {import("play/api.js").Frame} Frame */

/** @param {() => unknown} action */
const closing = (action) => () => {
  closeDialog();
  action();
};

/** @param {Game} game @param {Frame} frame */
export function showSheet(game, frame) {
  const rows = game.sheet
    .slice(0, frame.round + Number(Boolean(frame.scores)))
    .map(({ bids, won, totals }, round) =>
      h(
        "tr",
        h(
          "th",
          { scope: "row" },
          button(
            `review-${round}`,
            round + 1,
            closing(() => startReview(round)),
            { "aria-label": `${t("reviewRound")} ${round + 1}` },
          ),
        ),
        totals.map((total, seat) =>
          h(
            "td",
            h(
              "small",
              { class: bids[seat] === won[seat] ? "made" : "missed" },
              `${won[seat]}/${bids[seat]}`,
            ),
            h("b", points(total)),
          ),
        ),
      ),
    );
  const lastTrick = frame.lastTrick.map(({ seat, card }) =>
    h(
      "figure",
      cardFace(card, seat === frame.lastWinner ? "taking" : ""),
      h("figcaption", nameOf(game, seat)),
    ),
  );
  openDialog(t("sheet"), [
    lastTrick.length > 0 && [h("p.note", t("lastTrick")), h("div.last-trick", lastTrick)],
    h("p.note", t("sheetKey"), " ", t("tapToReview")),
    h(
      "div.scroll.sheet",
      htmlTable(["#", ...game.names.map((_, seat) => nameOf(game, seat))], rows),
    ),
  ]);
}

export function showMenu() {
  function again() {
    table.redraw();
    closeDialog();
    showMenu();
  }
  const paces = /** @type {const} */ (["slow", "normal", "fast"]).map((pace) => [pace, t(pace)]);
  openDialog("Ascenseur", [
    languageAndTheme(again),
    h("p", field(t("pace"), preferenceSelect("pace", paces, table.redraw))),
    h(
      "div.buttons",
      button("new", t("newGame"), closing(chooseGame)),
      h("a.button", { href: "score/" }, t("keeper")),
    ),
  ]);
}
