// Past games, and each player's record over them.
import { button, h, table } from "common/dom.js";
import { dateText, listed } from "common/language.js";
import { confirmFirst, winnersLine } from "common/widgets.js";
import { Book } from "keeper/book.js";
import { download, storageWarning } from "keeper/files.js";
import { nameKey } from "keeper/names.js";
import { catchUp, resume, session } from "keeper/session.js";
import { discard, games } from "keeper/shelf.js";
import { t } from "keeper/texts.js";

/** @param {Book[]} books the finished games */
function records(books) {
  /** @type {Map<string, {name: string, games: number, wins: number, made: number, played: number}>} */
  const byName = new Map();
  for (const { name, place, made, played } of books.flatMap((book) => book.standings)) {
    const own = byName.get(nameKey(name)) ?? { name, games: 0, wins: 0, made: 0, played: 0 };
    byName.set(nameKey(name), {
      name: own.name,
      games: own.games + 1,
      wins: own.wins + Number(place === 1),
      made: own.made + made,
      played: own.played + played,
    });
  }
  const percent = new Intl.NumberFormat(document.documentElement.lang, { style: "percent" });
  const rows = [...byName.values()]
    .sort((one, other) => other.wins - one.wins)
    .map(({ name, games: count, wins, made, played }) => {
      const share = played ? percent.format(made / played) : "–";
      const cells = [count, wins, share].map((figure) => h("td", figure));
      return h("tr", h("th", { scope: "row" }, h("span.name", name)), cells);
    });
  return h("section.records", table([t("player"), t("games"), t("winCount"), t("bidsMade")], rows));
}

/** @param {ReturnType<typeof games>[number]} game */
function pastGame({ id, book, date: began }) {
  const date = dateText(began);
  function deleteGame() {
    discard(id);
    if (!catchUp()) session.redraw();
  }
  return h(
    "section",
    h("p.note", date),
    book instanceof Book
      ? [
          h("h2", book.winners.length ? winnersLine(book.winners) : t("unfinished")),
          h("p", listed(book.standings.map(({ name, total }) => `${name} ${total}`))),
        ]
      : h("p.problem", book.message),
    h(
      "div.buttons",
      button(`delete-${id}`, t("remove"), () =>
        confirmFirst(t("deleteGame"), date, t("remove"), deleteGame),
      ),
      button(`export-${id}`, t("exportShort"), () => download(id)),
      book instanceof Book &&
        button(`open-${id}`, t("open"), () => resume(id), { class: "primary" }),
    ),
  );
}

export function historyScreen() {
  const all = games();
  const finished = all.flatMap(({ book }) =>
    book instanceof Book && book.winners.length ? [book] : [],
  );
  return [
    finished.length ? records(finished) : h("section", h("p.note", t("noGamesYet"))),
    all.length > 0 && storageWarning(),
    ...all.map(pastGame),
  ];
}
