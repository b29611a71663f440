// The words of a review: the kind of a mistake, and the rating of a game.
import { h, points } from "common/dom.js";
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

/**
 * How the person played, or why that cannot be said yet.
 * @param {import("play/api.js").Rating} rating
 */
function verdict({ baseline, mean, low, high, fewestRounds }) {
  if (low === null || high === null) return [h("b", t("tooFewRounds", { n: fewestRounds }))];
  const interval = t("interval", { low: signed(low, 1), high: signed(high, 1) });
  return [h("b", t("rating", { baseline, mean: signed(mean, 1) })), ` (${interval}).`];
}

/** @param {import("play/api.js").Rating | "coming" | null | undefined} rating */
export function ratingNote(rating) {
  if (rating === undefined) return false;
  if (rating === "coming") return h("p.note.rating", t("ratingComes"));
  if (rating === null) return h("p.note.rating", t("noOwnRounds"));
  const { baseline, score, rounds, roundsLeftOut, isExact } = rating;
  const par = Math.round(rating.par);
  const skill = Math.round(rating.skill);
  const luck = score - par - skill; // so that the three add up as they are shown
  const sentences = [
    roundsLeftOut > 0 && t("ownRoundsOnly", { n: rounds, all: rounds + roundsLeftOut }),
    t("luck", {
      score: points(score),
      par: points(par),
      skill: signed(skill, 0),
      luck: signed(luck, 0),
    }),
    t("parNote", { baseline }),
    !isExact && t("approximate", { baseline }),
  ];
  return h("p.note.rating", verdict(rating), " ", sentences.filter(Boolean).join(" "));
}
