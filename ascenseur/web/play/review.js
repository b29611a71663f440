// The words of a review: the kind of a mistake, and the rating of a game.
import { h } from "common/dom.js";
import { t } from "play/texts.js";

/** By the kinds of search/kinds.py, up to their comma. */
const KINDS = /** @type {const} */ ({
  overbid: "overbid",
  underbid: "underbid",
  leading: "leading",
  following: "following",
  "ruffing or discarding": "outOfSuit",
});

/** @param {string} kind @param {import("play/api.js").Frame} frame @param {number} seat */
export function kindText(kind, { bids, won, isBidding }, seat) {
  const situation = t(KINDS[/** @type {keyof KINDS} */ (kind.split(",")[0])]);
  if (isBidding) return `${situation}.`;
  const n = Number(bids[seat]) - won[seat];
  return `${situation}, ${t(n > 0 ? "needMore" : n ? "overBid" : "needNoMore", { n })}.`;
}

/** @param {number} value @param {number} digits */
const signed = (value, digits) =>
  value
    .toLocaleString(document.documentElement.lang, {
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
      signDisplay: "exceptZero",
    })
    .replace("-", "−");

/** @param {import("play/api.js").Rating | null | undefined} rating null while it is on its way */
export function ratingNote(rating) {
  if (rating === undefined) return false;
  if (!rating) return h("p.note.rating", t("ratingComes"));
  const { baseline, mean, low, high, score, luck, isExact } = rating;
  const hasInterval = low !== null && high !== null;
  return h(
    "p.note.rating",
    h("b", t("rating", { baseline, mean: signed(mean, 1) })),
    hasInterval && ` (${t("interval", { low: signed(low, 1), high: signed(high, 1) })})`,
    ". ",
    t("luck", { score, luck: signed(luck, 0) }),
    !isExact && ` ${t("approximate", { baseline })}`,
  );
}
