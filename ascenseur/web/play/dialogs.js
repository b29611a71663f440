// The score sheet, the last trick, the rules and the menu, over the table.
import { button, field, h, points } from "common/dom.js";
import { dateText } from "common/language.js";
import { rulesList } from "common/rules-words.js";
import {
  closeDialog,
  confirmFirst,
  languageAndTheme,
  openDialog,
  preferenceSelect,
  sheetTable,
} from "common/widgets.js";
import { cardFace, nameOf } from "play/cards.js";
import { arrange, changeGame, chooseGame, startReview } from "play/flow.js";
import { showSeats } from "play/seats.js";
import { isCurrent, table } from "play/table.js";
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
      sheetTable(
        "#",
        game.names.map((_, seat) => nameOf(game, seat)),
        rows,
      ),
    ),
  ]);
}

/** @param {Game} game */
const showRules = (game) =>
  openDialog(t("rules"), [rulesList(game.rules, true), h("p.note", dateText(game.date))]);

/** @param {Game} game */
function forTheHost(game) {
  const hasGuests = isCurrent() && Number(table.news?.people.length) > 1;
  const isOn = isCurrent() && !game.winners.length;
  const toggleHints = () => arrange("hints", { allowed: !game.hints });
  const end = () =>
    confirmFirst(t("gameIsOn"), t("setAsideNote"), t("endGame"), () => changeGame("end", {}));
  return [
    hasGuests && button("seats", t("seats"), closing(showSeats)),
    isOn && button("hints", t(game.hints ? "hintsOff" : "hintsOn"), closing(toggleHints)),
    isOn && button("end", t("endGame"), closing(end)),
    button("new", t("newGame"), closing(chooseGame)),
  ];
}

/** @param {Game} game */
export function showMenu(game) {
  function again() {
    table.redraw();
    closeDialog();
    showMenu(game);
  }
  const paces = /** @type {const} */ (["slow", "normal", "fast"]).map((pace) => [pace, t(pace)]);
  openDialog("Ascenseur", [
    languageAndTheme(again),
    h("p", field(t("pace"), preferenceSelect("pace", paces, table.redraw))),
    h(
      "div.buttons",
      button(
        "rules",
        t("rules"),
        closing(() => showRules(game)),
      ),
      table.news?.isHost && forTheHost(game),
      h("a.button", { href: "score/" }, t("keeper")),
    ),
  ]);
}
