// The rules in force, in words.
import { h, points } from "common/dom.js";
import { ENGINE } from "common/engine.js";
import { inLanguage } from "common/language.js";
import { named, t } from "common/texts.js";

/**
 * Writes one dial's terms as a sum, such as "10 + 1 per trick".
 * @param {import("common/engine.js").Terms} terms
 */
function sum(terms = {}) {
  const parts = ENGINE.terms
    .filter((term) => terms[term])
    .map((term, index) => {
      const value = terms[term];
      const operator = value < 0 ? "−" : "+";
      const figure = index === 0 ? points(value) : `${operator} ${Math.abs(value)}`;
      return term === "points" ? figure : `${figure} ${named(term)}`;
    });
  return parts.join(" ") || "0";
}

/** @param {import("common/engine.js").Dials} dials */
export const formula = (dials) =>
  ENGINE.dials
    .filter((dial) => dial === "missed" || dials[dial])
    .map((dial) => `${named(dial)}: ${sum(dials[dial])}`)
    .join(" · ");

/**
 * Lists the engine's choices that matter to a page.
 * @param {boolean} withPlay whether the cards are played in the page too
 */
export const choicesFor = (withPlay) =>
  ENGINE.choices.filter((choice) => withPlay || !choice.isAboutCards);

/**
 * Gives a choice's name and its value under `rules`, in words.
 * @param {import("common/engine.js").Choice} choice
 * @param {import("common/engine.js").Settings} rules
 */
function choiceInWords({ name, label, values }, rules) {
  const chosen = values.find(({ value }) => value === rules[name]) ?? values[0];
  return [inLanguage(label), inLanguage(chosen.label)];
}

/** @param {boolean | number} hook */
export const hookText = (hook) =>
  typeof hook === "number" ? t("hookFrom", { n: hook }) : t(hook ? "always" : "never");

/**
 * Lists each rule's name and its value, in words.
 * @param {import("common/engine.js").Settings} rules
 * @param {{withPlay: boolean}} page whether the cards are played in the page too
 */
function rulesInWords(rules, { withPlay }) {
  const dials = typeof rules.scoring === "string" ? ENGINE.scorings[rules.scoring] : rules.scoring;
  return [
    [t("scoring"), dials.made ? formula(dials) : t("table")],
    [t("trump"), [rules.trump].flat().map(named).join(", ")],
    [t("no_trump_peak"), t(rules.no_trump_peak ? "none" : "withTrumps")],
    [t("hook"), hookText(rules.hook)],
    ...choicesFor(withPlay).map((choice) => choiceInWords(choice, rules)),
    [t("deck"), t("nCards", { n: rules.deck ?? ENGINE.fullDeck })],
  ];
}

/**
 * @param {import("common/engine.js").Settings} rules
 * @param {{withPlay: boolean}} page whether the cards are played in the page too
 */
export const rulesList = (rules, { withPlay }) =>
  h(
    "dl.rules",
    rulesInWords(rules, { withPlay }).map(([rule, value]) =>
      h("div", h("dt", rule), h("dd", value)),
    ),
  );

/**
 * Puts the rules in one line: the hands, and whatever is not as in the classic game.
 * @param {import("common/engine.js").Settings} rules
 */
export function rulesLine(rules) {
  const isLift = typeof rules.schedule === "string";
  const hands = isLift
    ? `${named(rules.schedule)}, ${t("nCards", { n: rules.peak })}`
    : t("ruleIs", { rule: t("cards"), value: rules.schedule.join(" ") });
  const classicRules = { scoring: "classic", trump: "turned", no_trump_peak: isLift, hook: true };
  const classic = rulesInWords(classicRules, { withPlay: true });
  const others = rulesInWords(rules, { withPlay: true })
    .filter(([, value], index) => value !== classic[index][1])
    .map(([rule, value]) => t("ruleIs", { rule, value }));
  return [hands, ...(others.length ? others : [t("classic")])].join(" · ");
}
