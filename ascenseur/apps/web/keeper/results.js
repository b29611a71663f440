// The standings and the whole sheet.
import { button, h, points, signedPoints, table } from "common/dom.js";
import { sheetTable } from "common/widgets.js";
import { correctRound } from "keeper/changes.js";
import { sumOfNumbers, MISSED, OUT } from "keeper/scored-game.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/book.js").Book} Book */

const FIRST_HUE = 205;
const HUE_STEP = 150;

/** @param {import("keeper/scored-game.js").Count} count */
export const countText = (count) => (count === MISSED ? "✗" : String(count ?? ""));

/**
 * Gives the style that sets a player's colour. Neighbours get hues far apart.
 * @param {number} seat
 */
export function colour(seat) {
  const hue = (FIRST_HUE + seat * HUE_STEP) % 360;
  return `--player: hsl(${hue} 68% var(--shade))`;
}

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
   * Shows a player's total after a round, with a star if the round had an adjustment.
   * @param {number} line
   * @param {number} seat
   */
  function totalAfter(line, seat) {
    const own = game.adjustments.filter((each) => each.seat === seat);
    // The last row of the running totals also holds the adjustments of the round that follows.
    const isLast = line === game.finished.length - 1;
    const later = isLast ? own.filter((each) => each.line > line) : [];
    const total = runningTotals[line][seat] - sumOfNumbers(later.map((each) => each.points));
    return h("b", points(total), own.some((each) => each.line === line) && "*");
  }

  /** @param {number} total @param {number} seat */
  function finalTotal(total, seat) {
    const inUnfinishedRound = game.adjustments.filter((each) => each.line >= game.finished.length);
    return h(
      "td",
      h("b", points(total), inUnfinishedRound.some((each) => each.seat === seat) && "*"),
    );
  }

  const rows = game.finished.map((round, index) => {
    const { cards, bids, tricks } = round;
    const n = index + 1;
    const label = `${t("correctRound", { n })}, ${t("nCards", { n: cards })}`;
    const heading = [n, h("small", t("nCards", { n: cards }))];
    const correct = button(`round-${n}`, heading, () => correctRound(book, index), {
      "aria-label": label,
    });
    const cells = names.map((_, seat) =>
      h("td", outcome(bids[seat], tricks[seat]), totalAfter(index, seat)),
    );
    return h("tr", h("th", { scope: "row" }, correct), cells);
  });
  const totals = h("tr.sum", h("th", { scope: "row" }, t("total")), book.totals.map(finalTotal));
  const footnotes = footnotesOf(book);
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

/**
 * Shows a player's tricks and bid in one round.
 * @param {import("keeper/scored-game.js").Count} bid
 * @param {import("keeper/scored-game.js").Count} tricks
 */
function outcome(bid, tricks) {
  if (bid === OUT) return h("small.note", t("out"));
  return h("small", { class: bid === tricks ? "made" : "missed" }, `${countText(tricks)}/${bid}`);
}

/**
 * Lists the adjustments, and the rounds that broke the hook.
 * @param {Book} book
 */
function footnotesOf({ game, names }) {
  const footnotes = game.adjustments.map((each) => {
    const parts = [t("roundN", { n: each.line + 1 })];
    parts.push(`${names[each.seat]} ${signedPoints(each.points)}`);
    if (each.reason) parts.push(each.reason);
    return `* ${parts.join(" · ")}`;
  });
  for (const [index, round] of game.finished.entries()) {
    if (!game.breaksHook(round)) continue;
    const warning = t("hookBroken", { cards: round.cards });
    footnotes.push(`${t("roundN", { n: index + 1 })} · ${warning}`);
  }
  return footnotes;
}
