// The language and the theme, which both pages share.
import { remembered } from "common/storage.js";

export const LANGUAGES = { en: "English", fr: "Français", ru: "Русский" };
const CODES = Object.keys(LANGUAGES);
const PLURALS = Object.fromEntries(CODES.map((code) => [code, new Intl.PluralRules(code)]));

const browserLanguages = navigator.languages.map((tag) => tag.slice(0, 2));

export const preferences = remembered("ascenseur-preferences", {
  language: browserLanguages.find((code) => CODES.includes(code)) ?? "en",
  theme: "auto",
  pace: "normal",
});

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function applyPreferences() {
  const { language, theme } = preferences.get();
  root.lang = CODES.includes(language) ? language : "en";
  root.dataset.theme = theme === "auto" && systemIsDark.matches ? "dark" : theme;
}

/** @typedef {[string, string, string]} Text In the order of `LANGUAGES`. */

/**
 * Gives a text in the language that is chosen.
 * @param {Text} text
 */
export const inLanguage = (text) => text[CODES.indexOf(root.lang)];

/**
 * Chooses among a text's plural forms: for one, for a few (in Russian), and for many.
 * @param {string[]} forms
 * @param {number} count
 */
function pluralForm(forms, count) {
  if (forms.length === 1) return forms[0];
  const category = PLURALS[root.lang].select(count);
  if (category === "one") return forms[0];
  if (category === "few") return forms[1];
  return forms[forms.length - 1];
}

/**
 * Makes the function, called `t` everywhere, that gives one of `texts` in the chosen language.
 * In a text, `{name}` stands for `values.name`. `|` separates plural forms, chosen by `values.n`.
 * @template {string} Key
 * @param {Record<Key, Text>} texts
 * @returns {(key: Key, values?: Record<string, string | number>) => string}
 */
export function translator(texts) {
  return (key, values = {}) => {
    const form = pluralForm(inLanguage(texts[key]).split("|"), Number(values.n));
    // French puts a space beside some marks, at which the line must not break.
    const unbroken = form.replace(/ (?=[:?!%»])|(?<=«) /g, "\u00a0");
    return unbroken.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
  };
}

/**
 * Joins names, as in "Ann, Bo and Cy".
 * @param {string[]} names
 */
export const listed = (names) => new Intl.ListFormat(root.lang).format(names);

/** @param {string | Date | null | undefined} date */
export const dateText = (date) =>
  date ? new Date(date).toLocaleString(root.lang, { dateStyle: "long", timeStyle: "short" }) : "";

systemIsDark.addEventListener("change", applyPreferences);
applyPreferences();
