// The screen called More, which has everything that is not needed in every round.
import { button, h } from "common/dom.js";
import { ENGINE } from "common/engine.js";
import { rulesList } from "common/rules-words.js";
import { languageAndTheme } from "common/widgets.js";
import { download, exportAllButton, openFile } from "keeper/files.js";
import { attempt, go, session } from "keeper/session.js";
import { t } from "keeper/texts.js";
import * as changes from "keeper/changes.js";

/** @typedef {import("keeper/book.js").Book} Book */
/** @typedef {Exclude<keyof changes, "correctRound">} Action It names a dialog, and its text. */

/** @param {Book | null} book */
export function menuScreen(book) {
  function onchange() {
    const file = picker.files?.[0];
    if (file) attempt(() => openFile(file).finally(() => (picker.value = "")));
  }
  const picker = /** @type {HTMLInputElement} */ (
    h("input", { type: "file", accept: ".json,application/json", hidden: true, onchange })
  );

  /**
   * Makes a section with a button for each action, which is disabled if it is not `possible`.
   * @param {"players" | "rounds"} title
   * @param {Book} game
   * @param {Partial<Record<Action, unknown>>} possible
   */
  function group(title, game, possible) {
    const actions = /** @type {Action[]} */ (Object.keys(possible));
    const buttons = actions.map((name) =>
      button(name, t(name), () => changes[name](game), { disabled: !possible[name] }),
    );
    return h("section", h("h2", t(title)), h("div.menu", buttons));
  }

  const now = book?.game.now;
  return [
    book &&
      group("players", book, {
        adjust: true,
        amend: book.game.adjustments.length,
        latePlayer: book.names.length < ENGINE.mostPlayers,
        sitOut: true,
        changeDealer: now,
        rename: true,
      }),
    book &&
      group("rounds", book, { skipRound: now, addRound: true, resizeRound: now, endEarly: now }),
    h(
      "section",
      h("h2", t("games")),
      h(
        "div.menu",
        button("new", t("newGame"), () => go("new")),
        button("past", t("pastGames"), () => go("past")),
        book && button("export", t("export"), () => download(session.id)),
        exportAllButton(),
        button("open", t("openFile"), () => picker.click()),
        picker,
      ),
    ),
    book && h("section", h("h2", t("rules")), rulesList(book.rules.all, { withPlay: false })),
    h("section", languageAndTheme(session.redraw)),
  ];
}
