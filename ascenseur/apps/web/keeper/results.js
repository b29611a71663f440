// The standings and the whole sheet.
import { button, h, points, table } from "common/dom.js";
import { sheetTable } from "common/widgets.js";
import { correctRound } from "keeper/correction.js";
import { added, MISSED, OUT } from "keeper/scored-game.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/book.js").Book} Book */

/** @param {import("keeper/scored-game.js").Count} count */
export const countText = (count) => (count === MISSED ? "✗" : String(count ?? ""));

/**
 * A player's colour. Neighbours get hues far apart.
 * @param {number} seat
 */
export const colour = (seat) => `--player: hsl(${(seat * 150 + 205) % 360} 68% var(--shade))`;

/** @param {Book} book */
export function standings(book) {
  const hasBegun = book.game.finished.length > 0;
  const rows = book.standings.map(({ name, seat, place, total, made, played }) =>
    h(
      "tr",
      { style: colour(seat) },
      h(
        "th",
        { scope: "row" },
        h("span.place", { class: hasBegun && place === 1 && "first" }, place),
        h("span.name", name),
      ),
      h("td", `${made}/${played}`),
      h("td.total", h("b", points(total))),
    ),
  );
  return h("section.standings", table([t("player"), t("bidsMade"), t("total")], rows));
}

/** @param {Book} book */
export function sheet(book) {
  const { game, runningTotals, names } = book;

  /**
   * A player's total after a round, with a star if the round had an adjustment.
   * @param {number} line
   * @param {number} seat
   */
  function totalAfter(line, seat) {
    const own = game.adjustments.filter((each) => each.seat === seat);
    // The last row of the running totals also holds the adjustments of the round that follows.
    const isLast = line === game.finished.length - 1;
    const later = isLast ? own.filter((each) => each.line > line) : [];
    const total = runningTotals[line][seat] - added(later.map((each) => each.points));
    return h("b", points(total), own.some((each) => each.line === line) && "*");
  }

  /** @param {number} total @param {number} seat */
  function finalTotal(total, seat) {
    const inNoRow = game.adjustments.filter((each) => each.line >= game.finished.length);
    return h("td", h("b", points(total), inNoRow.some((each) => each.seat === seat) && "*"));
  }

  const rows = game.finished.map((round, index) => {
    const { cards, bids, tricks } = round;
    const n = index + 1;
    const label = `${t("correctRound", { n })}, ${t("nCards", { n: cards })}`;
    return h(
      "tr",
      h(
        "th",
        { scope: "row" },
        button(
          `round-${n}`,
          [n, h("small", t("nCards", { n: cards }))],
          () => correctRound(book, index),
          { "aria-label": label },
        ),
      ),
      names.map((_, seat) =>
        h(
          "td",
          bids[seat] === OUT
            ? h("small.note", t("out"))
            : h(
                "small",
                { class: bids[seat] === tricks[seat] ? "made" : "missed" },
                `${countText(tricks[seat])}/${bids[seat]}`,
              ),
          totalAfter(index, seat),
        ),
      ),
    );
  });
  const totals = h("tr.sum", h("th", { scope: "row" }, t("total")), book.totals.map(finalTotal));
  const footnotes = [
    ...game.adjustments.map(
      (each) =>
        `* ${t("roundN", { n: each.line + 1 })} · ${names[each.seat]} ${points(each.points, true)}${each.reason ? ` · ${each.reason}` : ""}`,
    ),
    ...game.finished.flatMap((round, index) =>
      game.breaksHook(round)
        ? [`${t("roundN", { n: index + 1 })} · ${t("hookBroken", { cards: round.cards })}`]
        : [],
    ),
  ];
  return h(
    "section.whole",
    h("p.note", t("sheetKey"), " ", t("tapToCorrect")),
    h(
      "div.scroll.sheet",
      { tabindex: 0, role: "group", "aria-label": t("sheet") },
      sheetTable(t("round"), names, rows, totals),
    ),
    footnotes.length > 0 &&
      h(
        "div.footnotes",
        footnotes.map((text) => h("p.note", text)),
      ),
  );
}
