// The chart of each player's total, round by round. Each line ends at a label with the name.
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
const LABEL_MARGIN = 28; // the room that a label needs besides its letters
const LABEL_DOT_X = 13; // from the end of the line
const LABEL_TEXT_X = 21;
const BASELINE = 4; // how far below its middle a text is anchored
const SOLID_LINES = 6; // later seats have dashed lines, as their colours come close to others

/**
 * Gives a step of 1, 2 or 5 times a power of ten, which cuts `span` into about five parts.
 * @param {number} span
 */
function stepFor(span) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(span / 5, 1)));
  return unit * ([1, 2, 5].find((times) => span / (unit * times) <= 6) ?? 10);
}

/**
 * Moves labels down until none overlaps the label above, but keeps them all in the chart.
 * @param {number[]} wanted each label's ideal y, from the top down
 */
function spread(wanted) {
  let above = -Infinity;
  return wanted.map((y, index) => {
    const lowest = HEIGHT - BOTTOM - (wanted.length - 1 - index) * LABEL_HEIGHT;
    above = Math.min(Math.max(y, above + LABEL_HEIGHT), lowest);
    return above;
  });
}

/** @param {string} name */
function shortened(name) {
  const letters = [...name];
  if (letters.length <= LABEL_LETTERS) return name;
  return `${letters.slice(0, LABEL_LETTERS - 1).join("")}…`;
}

/** @param {import("keeper/book.js").Book} book */
export function chart(book) {
  if (!book.game.finished.length) return h("section", h("p.note", t("noRoundsYet")));
  const rows = [book.names.map(() => 0), ...book.runningTotals];
  const rounds = rows.length - 1;
  const { standings } = book;
  const longest = Math.max(...book.names.map((name) => [...name].length));
  const right = LABEL_MARGIN + LETTER_WIDTH * Math.min(longest, LABEL_LETTERS);
  const least = Math.min(...rows.flat());
  const most = Math.max(...rows.flat(), 1);
  const step = stepFor(most - least);
  // The lowest and the highest lines of the grid, counted in steps from 0.
  const low = Math.floor(least / step);
  const high = Math.ceil(most / step);
  const x = (/** @type {number} */ round) => LEFT + (round / rounds) * (WIDTH - LEFT - right);
  const y = (/** @type {number} */ total) =>
    TOP + ((high - total / step) / (high - low)) * (HEIGHT - TOP - BOTTOM);
  const labels = spread(standings.map(({ total }) => y(total)));

  const grid = range(low, high)
    .map((n) => n * step)
    .flatMap((total) => [
      h("line", { x1: LEFT, x2: x(rounds), y1: y(total), y2: y(total) }),
      h("text", { x: LEFT - 5, y: y(total) + BASELINE, "text-anchor": "end" }, points(total)),
    ]);
  const ticks = range(1, rounds)
    .filter((n) => n % stepFor(rounds) === 0)
    .map((n) => h("text", { x: x(n), y: HEIGHT - 6, "text-anchor": "middle" }, n));
  const racers = standings.map(({ name, seat, total }, place) => {
    return h(
      "g.racer",
      { style: colour(seat) },
      h("polyline", {
        points: rows.map((totals, round) => `${x(round)},${y(totals[seat])}`).join(" "),
        "stroke-dasharray": seat >= SOLID_LINES && "5 4",
      }),
      h("circle", { cx: x(rounds), cy: y(total), r: 3.5 }),
      h("circle", { cx: x(rounds) + LABEL_DOT_X, cy: labels[place], r: 4 }),
      h("text", { x: x(rounds) + LABEL_TEXT_X, y: labels[place] + BASELINE }, shortened(name)),
    );
  });
  const scores = standings.map(({ name, total }) => `${name} ${total}`);
  const summary = `${t("chart")}: ${scores.join(", ")}`;
  return h(
    "section",
    h(
      "svg.chart",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary },
      grid,
      ticks,
      racers.reverse(), // so that the leader is drawn on top
    ),
  );
}
