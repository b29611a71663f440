// Everything that is not needed in every round.
import { button, h } from "common/dom.js";
import { ENGINE, Refusal } from "common/engine.js";
import { languageAndTheme } from "common/widgets.js";
import { Book } from "keeper/book.js";
import { attempt, begin, download, go, resume, session } from "keeper/session.js";
import { ids, textOf } from "keeper/shelf.js";
import { t } from "keeper/texts.js";
import * as untidy from "keeper/untidy.js";

const MOST_MEGABYTES = 20;

/** @param {File} file */
async function openFile(file) {
  if (file.size > MOST_MEGABYTES * 1e6) throw new Refusal(t("tooLarge", { n: MOST_MEGABYTES }));
  const book = Book.parse(await textIn(file));
  const same = ids().find((id) => textOf(id) === book.text);
  if (same) resume(same);
  else begin(book);
}

/**
 * A wrong guess at the encoding would spoil the names for good.
 * @param {File} file
 */
async function textIn(file) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Refusal(t("notText"));
  }
}

/** @param {Book | null} book */
export function menuScreen(book) {
  const onchange = () => attempt(() => picker.files?.[0] && openFile(picker.files[0]));
  const picker = /** @type {HTMLInputElement} */ (
    h("input", { type: "file", accept: ".json,application/json", hidden: true, onchange })
  );

  /**
   * @param {"players" | "rounds"} title
   * @param {Book} game
   * @param {Partial<Record<keyof untidy, unknown>>} possible
   */
  const group = (title, game, possible) =>
    h(
      "section",
      h("h2", t(title)),
      h(
        "div.menu",
        /** @type {(keyof untidy)[]} */ (Object.keys(possible)).map((name) =>
          button(name, t(name), () => untidy[name](game), { disabled: !possible[name] }),
        ),
      ),
    );

  const now = book?.evening.now;
  return [
    book &&
      group("players", book, {
        adjust: true,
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
        button("open", t("openFile"), () => picker.click()),
        picker,
      ),
    ),
    h("section", languageAndTheme(session.redraw)),
  ];
}
