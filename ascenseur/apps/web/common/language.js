// The language and the theme, which both pages share.
import { remembered } from "common/storage.js";

export const LANGUAGES = { en: "English", fr: "Français", ru: "Русский" };
const CODES = Object.keys(LANGUAGES);
const PLURALS = Object.fromEntries(CODES.map((code) => [code, new Intl.PluralRules(code)]));

export const preferences = remembered("ascenseur-preferences", {
  language:
    navigator.languages.map((tag) => tag.slice(0, 2)).find((code) => CODES.includes(code)) ?? "en",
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
 * A text's `{name}` takes that value. `|` parts its plural forms, which `values.n` chooses among.
 * @template {string} Key
 * @param {Record<Key, Text>} texts
 * @returns {(key: Key, values?: Record<string, string | number>) => string}
 */
export function translator(texts) {
  return (key, values = {}) => {
    const forms = inLanguage(texts[key]).split("|");
    const plural = forms.length > 1 && PLURALS[root.lang].select(Number(values.n));
    const form =
      plural === "one" ? forms[0] : plural === "few" ? forms[1] : forms[forms.length - 1];
    const unbroken = form.replace(/ (?=[:?!%»])|(?<=«) /g, "\u00a0"); // French spaces its marks
    return unbroken.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
  };
}

/**
 * "Ann, Bo and Cy".
 * @param {string[]} names
 */
export const listed = (names) => new Intl.ListFormat(root.lang).format(names);

/** @param {string | Date | null | undefined} date */
export const dateText = (date) =>
  date ? new Date(date).toLocaleString(root.lang, { dateStyle: "long", timeStyle: "short" }) : "";

systemIsDark.addEventListener("change", applyPreferences);
applyPreferences();
