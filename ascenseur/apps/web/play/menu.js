// The menu and the rules, over the table.
import { button, field, h } from "common/dom.js";
import { dateText } from "common/language.js";
import { rulesList } from "common/rules-words.js";
import {
  closeDialog,
  confirmFirst,
  languageAndTheme,
  openDialog,
  preferenceSelect,
} from "common/widgets.js";
import { arrange, changeGame, chooseGame } from "play/flow.js";
import { showSeats } from "play/seats.js";
import { isCurrent, table } from "play/table.js";
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").Game} Game */

/**
 * Gives a listener that closes the menu, and then runs `action`.
 * @param {() => unknown} action
 */
const closeMenuThen = (action) => () => {
  closeDialog();
  action();
};

/** @param {Game} game */
const showRules = (game) =>
  openDialog(t("rules"), [
    rulesList(game.rules, { withPlay: true }),
    h("p.note", dateText(game.date)),
  ]);

/** @param {Game} game */
function hostButtons(game) {
  const hasGuests = isCurrent() && Number(table.news?.people.length) > 1;
  const isOn = isCurrent() && !game.winners.length;
  const toggleHints = () => arrange("hints", { allowed: !game.hints });
  const end = () =>
    confirmFirst(t("gameIsOn"), t("setAsideNote"), t("endGame"), () => changeGame("end", {}));
  return [
    (hasGuests || table.news?.canInvite) && button("seats", t("seats"), closeMenuThen(showSeats)),
    isOn && button("hints", t(game.hints ? "hintsOff" : "hintsOn"), closeMenuThen(toggleHints)),
    isOn && button("end", t("endGame"), closeMenuThen(end)),
    button("new", t("newGame"), closeMenuThen(chooseGame)),
  ];
}

/** @param {Game} game */
export function showMenu(game) {
  function reopenMenu() {
    table.redraw();
    closeDialog();
    showMenu(game);
  }
  const paces = /** @type {const} */ (["slow", "normal", "fast"]).map((pace) => [pace, t(pace)]);
  openDialog("Ascenseur", [
    languageAndTheme(reopenMenu),
    h("p", field(t("pace"), preferenceSelect("pace", paces, table.redraw))),
    h(
      "div.buttons",
      button(
        "rules",
        t("rules"),
        closeMenuThen(() => showRules(game)),
      ),
      table.news?.isHost && hostButtons(game),
      h("a.button", { href: "score/" }, t("keeper")),
    ),
  ]);
}
