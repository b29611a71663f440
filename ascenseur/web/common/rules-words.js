// The rules in force, in words.
import { h, points } from "common/dom.js";
import { ENGINE } from "common/engine.js";
import { named, t } from "common/texts.js";

/**
 * Such as "10 + 1 per trick".
 * @param {import("common/engine.js").Terms} terms
 */
function sum(terms = {}) {
  const parts = ENGINE.terms
    .filter((term) => terms[term])
    .map((term, index) => {
      const n = terms[term];
      const figure = index ? `${n < 0 ? "−" : "+"} ${Math.abs(n)}` : points(n);
      return term === "points" ? figure : `${figure} ${named(term)}`;
    });
  return parts.join(" ") || "0";
}

/** @param {import("common/engine.js").Dials} dials */
export const formula = (dials) =>
  /** @type {const} */ (["made", "missed", "zero"])
    .filter((dial) => dial !== "zero" || dials.zero)
    .map((dial) => `${t(dial)}: ${sum(dials[dial])}`)
    .join(" · ");

/** @param {string} name one of the engine's choices for a rule */
export const choiceText = (name) => (name === "trump" ? t("mustTrump") : named(name));

/** @param {boolean | number} hook */
export const hookText = (hook) =>
  typeof hook === "number" ? t("hookFrom", { n: hook }) : t(hook ? "always" : "never");

/**
 * @param {import("common/engine.js").Settings} rules
 * @param {boolean} withPlay whether the cards are played in the page too
 */
export function rulesList(rules, withPlay) {
  const dials = typeof rules.scoring === "string" ? ENGINE.scorings[rules.scoring] : rules.scoring;
  const chosen = ["bidding", "first_leader", ...(withPlay ? ["duty", "trump_lead"] : [])];
  const rows = [
    [t("scoring"), dials.made ? formula(dials) : t("table")],
    [t("trump"), [rules.trump].flat().map(named).join(", ")],
    [t("no_trump_peak"), t(rules.no_trump_peak ? "none" : "withTrumps")],
    [t("hook"), hookText(rules.hook)],
    ...chosen.map((rule) => [named(rule), choiceText(rules[rule] ?? ENGINE.choices[rule][0])]),
    [t("blind"), t(rules.blind ? "forehead" : "usual")],
    [t("deck"), t("nCards", { n: rules.deck ?? ENGINE.fullDeck })],
  ];
  return h(
    "dl.rules",
    rows.map(([rule, value]) => h("div", h("dt", rule), h("dd", value))),
  );
}
