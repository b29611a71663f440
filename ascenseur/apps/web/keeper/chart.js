// The race: each player's total, round by round.
import { h, points } from "common/dom.js";
import { range } from "common/engine.js";
import { colour } from "keeper/results.js";
import { t } from "keeper/texts.js";

const WIDTH = 340;
const HEIGHT = 300;
const LEFT = 32;
const TOP = 12;
const BOTTOM = 24;
const LABEL_HEIGHT = 15;
const LABEL_LETTERS = 14;
const LETTER_WIDTH = 7.5;

/**
 * A round step that cuts `span` into about five.
 * @param {number} span
 */
function stepFor(span) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(span / 5, 1)));
  return unit * ([1, 2, 5].find((times) => span / (unit * times) <= 6) ?? 10);
}

/**
 * Heights for labels, from the top down, moved apart and kept in the chart.
 * @param {number[]} wanted
 */
function spread(wanted) {
  let above = -Infinity;
  return wanted.map((y, index) => {
    const lowest = HEIGHT - BOTTOM - (wanted.length - 1 - index) * LABEL_HEIGHT;
    return (above = Math.min(Math.max(y, above + LABEL_HEIGHT), lowest));
  });
}

/** @param {import("keeper/book.js").Book} book */
export function chart(book) {
  if (!book.game.finished.length) return h("section", h("p.note", t("noRoundsYet")));
  const rows = [book.names.map(() => 0), ...book.runningTotals];
  const rounds = rows.length - 1;
  const { standings } = book;
  const longest = Math.max(...book.names.map((name) => [...name].length));
  const right = 28 + LETTER_WIDTH * Math.min(longest, LABEL_LETTERS);
  const least = Math.min(...rows.flat());
  const most = Math.max(...rows.flat(), 1);
  const step = stepFor(most - least);
  const [low, high] = [Math.floor(least / step), Math.ceil(most / step)];
  const x = (/** @type {number} */ round) => LEFT + (round / rounds) * (WIDTH - LEFT - right);
  const y = (/** @type {number} */ total) =>
    TOP + ((high - total / step) / (high - low)) * (HEIGHT - TOP - BOTTOM);
  const labels = spread(standings.map(({ total }) => y(total)));

  const grid = range(low, high)
    .map((n) => n * step)
    .flatMap((total) => [
      h("line", { x1: LEFT, x2: x(rounds), y1: y(total), y2: y(total) }),
      h("text", { x: LEFT - 5, y: y(total) + 4, "text-anchor": "end" }, points(total)),
    ]);
  const ticks = range(1, rounds)
    .filter((n) => n % stepFor(rounds) === 0)
    .map((n) => h("text", { x: x(n), y: HEIGHT - 6, "text-anchor": "middle" }, n));
  const racers = standings.map(({ name, seat, total }, place) => {
    const letters = [...name];
    const short =
      letters.length > LABEL_LETTERS ? `${letters.slice(0, LABEL_LETTERS - 1).join("")}…` : name;
    return h(
      "g.racer",
      { style: colour(seat) },
      h("polyline", {
        points: rows.map((totals, round) => `${x(round)},${y(totals[seat])}`).join(" "),
        "stroke-dasharray": seat >= 6 && "5 4",
      }),
      h("circle", { cx: x(rounds), cy: y(total), r: 3.5 }),
      h("circle", { cx: x(rounds) + 13, cy: labels[place], r: 4 }),
      h("text", { x: x(rounds) + 21, y: labels[place] + 4 }, short),
    );
  });
  const summary = `${t("chart")}: ${standings.map(({ name, total }) => `${name} ${total}`).join(", ")}`;
  return h(
    "section",
    h(
      "svg.chart",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary },
      grid,
      ticks,
      racers.reverse(),
    ),
  );
}
