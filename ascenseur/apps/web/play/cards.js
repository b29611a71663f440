// Drawing and naming cards.
import { h } from "common/dom.js";
import { SUIT_SIGNS } from "common/engine.js";
import { named } from "common/texts.js";
import { t } from "play/texts.js";

/** @param {string} card */
export const suitOf = (card) =>
  String(Object.keys(SUIT_SIGNS).find((suit) => suit[0] === card[1].toLowerCase()));

/**
 * Gives a card's rank as a number, or else as a court card's sign or name in the chosen language.
 * @param {string} card
 * @param {"rankSigns" | "rankNames"} words the text that lists those, from the jack to the ace
 */
function rankOf(card, words) {
  const court = "JQKA".indexOf(card[0]);
  return court < 0 ? card[0].replace("T", "10") : t(words).split(" ")[court];
}

/**
 * Names a card in full, for a screen reader.
 * @param {string} card
 */
export const cardName = (card) =>
  t("cardName", { rank: rankOf(card, "rankNames"), suit: named(suitOf(card)).toLowerCase() });

/** @param {import("play/api.js").Move} move */
export const moveText = (move) =>
  typeof move === "number" ? `${move}` : rankOf(move, "rankSigns") + SUIT_SIGNS[suitOf(move)];

/** @param {string} card @param {string} [more] classes */
export const cardFace = (card, more = "") =>
  h(
    `span.card.${suitOf(card)}`,
    { class: more, role: "img", "aria-label": cardName(card) },
    h("b", rankOf(card, "rankSigns")),
    h("small", SUIT_SIGNS[suitOf(card)]),
    h("i", SUIT_SIGNS[suitOf(card)]),
  );

/**
 * Sorts a hand so that its suits alternate in colour.
 * @param {string[]} cards from the highest down
 */
export const inHandOrder = (cards) =>
  [..."SHCD"].flatMap((suit) => cards.filter((card) => card[1] === suit));

export const cardBack = () => h("span.card.back", { role: "img", "aria-label": t("hiddenCard") });
