// Players' names, as people type them. Its twin in Python is `apps/names.py`.
import { ENGINE, Refusal } from "common/engine.js";
import { t } from "keeper/texts.js";

/**
 * Gives the text without stray spaces or invisible marks.
 * @param {unknown} text
 */
export const tidy = (text) =>
  String(text)
    .replace(/[\ufeff\u200b\u200e\u200f]/g, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .normalize("NFC");

/**
 * Gives a key that is equal for two ways of writing the same name.
 * @param {string} name
 */
export const nameKey = (name) => tidy(name).toLowerCase().toUpperCase().toLowerCase();

/** @param {string[]} names */
export const areDifferent = (names) => new Set(names.map(nameKey)).size === names.length;

/**
 * Gives newly typed names tidied, or refuses them.
 * @param {unknown[]} typed
 */
export function checkedNames(typed) {
  const names = typed.map(tidy);
  if (names.includes("") || !areDifferent(names)) throw new Refusal(t("sameNames"));
  if (names.some((name) => [...name].length > ENGINE.longestName))
    throw new Refusal(t("longName", { n: ENGINE.longestName }));
  return names;
}
