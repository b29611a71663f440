// Correcting a finished round: its cards, its numbers, and who played it.
import { field, fill, h, select, table, valueOf } from "common/dom.js";
import { range } from "common/engine.js";
import { openDialog } from "common/widgets.js";
import { MISSED, OUT } from "keeper/scored-game.js";
import { change } from "keeper/session.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/book.js").Book} Book */

/** @param {Book} book @param {number} cards */
export function cardsField(book, cards, props = {}) {
  const sizes = range(1, book.rules.mostCards).map((n) => [n]);
  return field(t("cards"), select("cards", sizes, cards, props));
}

/** @param {Book} book @param {number} index */
export function correctRound(book, index) {
  const old = book.game.finished[index];
  const body = h("div.correction");
  const bids = [...old.bids];
  const tricks = [...old.tricks];
  let { cards } = old;

  /**
   * @param {"bid" | "tricks"} part
   * @param {any[]} counts
   * @param {number} seat
   * @param {string[][]} words
   */
  function cell(part, counts, seat, words) {
    /** @param {Event} event */
    function onchange(event) {
      counts[seat] = [OUT, MISSED].includes(valueOf(event))
        ? valueOf(event)
        : Number(valueOf(event));
      if ((bids[seat] === OUT) !== (tricks[seat] === OUT))
        tricks[seat] = bids[seat] === OUT ? OUT : 0;
      show();
    }
    const numbers = range(0, Math.max(cards, Number(counts[seat]) || 0)).map((n) => [n]);
    const props = { onchange, "aria-label": `${book.names[seat]}, ${t(part)}` };
    return h("td", select(`${part}-${seat}`, [...numbers, ...words], counts[seat], props));
  }

  /** @param {string} name @param {number} seat */
  function row(name, seat) {
    const mayMiss =
      tricks[seat] === MISSED ||
      (bids[seat] <= cards && book.rules.missedPoints(bids[seat], cards) !== null);
    return h(
      "tr",
      h("th", { scope: "row" }, h("span.name", name)),
      cell("bid", bids, seat, [[OUT, t("out")]]),
      bids[seat] === OUT
        ? h("td")
        : cell("tricks", tricks, seat, mayMiss ? [[MISSED, t("missed")]] : []),
    );
  }

  function show() {
    /** @param {Event} event */
    function onchange(event) {
      cards = Number(valueOf(event));
      show();
    }
    fill(
      body,
      cardsField(book, cards, { onchange }),
      table([t("player"), t("bid"), t("tricks")], book.names.map(row)),
      book.game.breaksHook({ ...old, cards, bids }) &&
        h("p.note.missed", { role: "status" }, t("hookBroken", { cards })),
    );
  }

  show();
  const run = () =>
    change(book.with({ round_index: index, bids, tricks, ...(cards !== old.cards && { cards }) }));
  openDialog(t("correctRound", { n: index + 1 }), [body], { label: t("save"), run });
}
