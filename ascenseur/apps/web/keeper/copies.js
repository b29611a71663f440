// Asking which to keep of two copies of a game: this browser's, or a file's.
import { h, points } from "common/dom.js";
import { dateText, listed } from "common/language.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/book.js").Book} Book */

/**
 * How far a copy has come, and its totals.
 * @param {Book} book
 */
function summary(book) {
  const { finished, deals } = book.game;
  const totals = book.standings.map(({ name, total }) => `${name} ${points(total)}`);
  return `${t("roundsPlayed", { n: finished.length, all: deals.length })} · ${listed(totals)}`;
}

/**
 * The question about one game. The answer that is ticked at first loses nothing.
 * @param {string} name of the form's field, whose value is "browser", "file" or "both"
 * @param {Book} kept the browser's copy
 * @param {Book} opened the file's copy
 */
export function copyQuestion(name, kept, opened) {
  const safest = kept.holdsAllOf(opened) ? "browser" : "both";

  /** @param {string} value @param {string} label @param {string} [note] */
  const option = (value, label, note) =>
    h(
      "label.tick",
      h("input", { type: "radio", name, value, checked: value === safest }),
      h("span", h("b", label), h("p.note", note)),
    );

  return h(
    "fieldset.copies",
    h("legend.note", `${dateText(kept.identity.date)} · ${t("whichCopy")}`),
    option("browser", t("keepOwn"), summary(kept)),
    option("file", t("replaceCopy"), summary(opened)),
    option("both", t("keepBoth")),
  );
}
