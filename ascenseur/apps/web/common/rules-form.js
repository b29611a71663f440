// Choosing the rules: fields made from settings, and settings read from the fields.
import { field, h, select, table } from "common/dom.js";
import { ENGINE, range, Refusal } from "common/engine.js";
import { inLanguage } from "common/language.js";
import { choicesFor, formula, hookText } from "common/rules-words.js";
import { named, t } from "common/texts.js";

/** @typedef {import("common/engine.js").Settings} Settings */

const HOOK_SIZES = range(2, 10); // the hands from which the hook may start to apply
const SUITS = 4;

/**
 * Makes the field of a rule whose value is one of `names`, or a list that is typed in.
 * @param {string} rule
 * @param {string[]} names
 * @param {unknown} chosen
 */
function nameOrListField(rule, names, chosen) {
  const options = [...names, "own"].map((name) => [name, named(name)]);
  return field(named(rule), select(rule, options, Array.isArray(chosen) ? "own" : chosen));
}

/** @param {import("common/engine.js").Choice} choice @param {Settings} rules */
function choiceField(choice, rules) {
  const options = choice.values.map(({ value, label }) => [value, inLanguage(label)]);
  return field(inLanguage(choice.label), select(choice.name, options, rules[choice.name]));
}

/** @param {string} name @param {unknown} value @param {Record<string, any>} [props] */
const numberInput = (name, value, props) =>
  h("input", { name, value, type: "number", step: 1, ...props });

/** @param {string} name @param {string} value @param {string} placeholder */
const listField = (name, value, placeholder) =>
  h(
    `div.wide.${name}`,
    field(named(name), h("input", { name, value, placeholder, autocomplete: "off" })),
  );

/**
 * Gives a scoring's name, or else says whether it is "dials" or a "table".
 * @param {any} scoring
 */
function kindOf(scoring) {
  if (typeof scoring === "string") return scoring;
  return scoring.made ? "dials" : "table";
}

/** @param {any} scoring */
function scoringFields(scoring = "classic") {
  const kind = kindOf(scoring);
  const dials = kind === "dials" ? scoring : (ENGINE.scorings[kind] ?? ENGINE.scorings.classic);
  const names = [...Object.keys(ENGINE.scorings), "dials"];
  if (kind === "table") names.push(kind); // a table can be kept here, but not typed in
  const options = names.map((name) => [name, named(name)]);

  /** @param {string} term */
  function row(term) {
    const inputs = ENGINE.dials.map((dial) =>
      numberInput(`${dial}.${term}`, dials[dial]?.[term], {
        min: -ENGINE.mostPoints,
        max: ENGINE.mostPoints,
        "aria-label": `${named(dial)}: ${named(term)}`,
      }),
    );
    const cells = inputs.map((input) => h("td", input));
    return h("tr", h("th", { scope: "row" }, named(term)), cells);
  }

  const dialsTable = table(["", ...ENGINE.dials.map(named)], ENGINE.terms.map(row));
  return [
    h("div.wide", field(t("scoring"), select("scoring", options, kind)), h("p.note.formula")),
    h("div.wide.dials", dialsTable, h("p.note", t("dialsNote"))),
  ];
}

/**
 * Makes the fields that are always in sight.
 * @param {Settings} rules
 */
function mainFields(rules) {
  const peak = numberInput("peak", rules.peak, {
    min: 1,
    max: ENGINE.fullDeck,
    inputmode: "numeric",
    placeholder: t("usual"),
  });
  const hands = Array.isArray(rules.schedule) ? rules.schedule.join(" ") : "";
  const hookSizes = [...new Set([...HOOK_SIZES, rules.hook])].filter((size) => size > 1);
  const hookOptions = [true, false, ...hookSizes].map((hook) => [hook, hookText(hook)]);
  // Sealed bids have no hook. Its field is then hidden, and set to the classic rule.
  const chosenHook = rules.bidding === "sealed" || (rules.hook ?? true);
  return h(
    "div.fields",
    nameOrListField("schedule", ENGINE.schedules, rules.schedule),
    h("div.peak", field(t("peak"), peak)),
    listField("hands", hands, "1 2 3 2 1"),
    h("div.wide.hook", field(t("hook"), select("hook", hookOptions, chosenHook))),
    scoringFields(rules.scoring),
  );
}

/**
 * Makes the fields of the section that starts closed.
 * @param {Settings} rules
 * @param {boolean} withPlay whether the cards are played in the page too
 */
function houseRuleFields(rules, withPlay) {
  const peakOptions = [
    ["", t("usual")],
    [true, t("none")],
    [false, t("withTrumps")],
  ];
  const trumps = Array.isArray(rules.trump) ? rules.trump.map((name) => name[0].toUpperCase()) : [];
  const decks = range(ENGINE.smallestDeck, ENGINE.fullDeck).filter((n) => n % SUITS === 0);
  const deckOptions = decks.reverse().map((n) => [n, t("nCards", { n })]);
  return h(
    "div.fields",
    nameOrListField("trump", ENGINE.trumpRules, rules.trump),
    field(t("no_trump_peak"), select("no_trump_peak", peakOptions, rules.no_trump_peak)),
    listField("trumps", trumps.join(" "), "S H D C N"),
    field(t("deck"), select("deck", deckOptions, rules.deck)),
    choicesFor(withPlay).map((choice) => choiceField(choice, rules)),
  );
}

/**
 * Makes all the fields for choosing the rules, which `readRules` reads back.
 * @param {Settings} rules
 * @param {{withPlay: boolean}} page whether the cards are played in the page too
 */
export function rulesFields(rules, { withPlay }) {
  const summary = h("summary", t("moreRules"), h("span.note.in-force"));
  const fields = h(
    "div.rules-form",
    { onchange: () => showWhatApplies(fields) },
    mainFields(rules),
    h("details", summary, houseRuleFields(rules, withPlay)),
  );
  const onScreen = document.querySelector(".rules-form");
  if (onScreen) copyTypedValues(onScreen, fields);
  showWhatApplies(fields);
  return fields;
}

/**
 * Copies what was typed into a form that is drawn again, as in another language.
 * @param {Element} old
 * @param {Element} fields
 */
function copyTypedValues(old, fields) {
  const controls = (/** @type {Element} */ parent) =>
    /** @type {HTMLInputElement[]} */ ([...parent.querySelectorAll("[name]")]);
  const typed = new Map(controls(old).map(({ name, value }) => [name, value]));
  for (const control of controls(fields)) control.value = typed.get(control.name) ?? control.value;
  const wasOpen = Boolean(old.querySelector("details")?.open);
  fields.querySelector("details")?.toggleAttribute("open", wasOpen);
}

/**
 * Names the house rules in force. The first option in each rule's list is the classic rule.
 * @param {HTMLElement} fields
 */
function houseRulesInForce(fields) {
  const lists = /** @type {HTMLSelectElement[]} */ ([...fields.querySelectorAll("details select")]);
  return lists
    .filter((list) => list.selectedIndex > 0)
    .map((list) => t("ruleIs", { rule: labelOf(list.name), value: list.selectedOptions[0].text }))
    .join(" · ");
}

/** @param {string} rule */
function labelOf(rule) {
  const choice = ENGINE.choices.find(({ name }) => name === rule);
  return choice ? inLanguage(choice.label) : named(rule);
}

/**
 * Hides the fields that the other choices make pointless, and renews the notes.
 * @param {HTMLElement} fields
 */
function showWhatApplies(fields) {
  const find = (/** @type {string} */ selector) =>
    /** @type {HTMLInputElement} */ (fields.querySelector(selector));
  const value = (/** @type {string} */ name) => find(`[name=${name}]`).value;
  const applies = {
    peak: value("schedule") !== "own",
    hands: value("schedule") === "own",
    trumps: value("trump") === "own",
    hook: value("bidding") !== "sealed",
    dials: value("scoring") === "dials",
  };
  for (const [name, isShown] of Object.entries(applies)) {
    find(`.${name}`).hidden = !isShown;
    for (const input of find(`.${name}`).querySelectorAll("input")) input.disabled = !isShown;
  }
  const dials = ENGINE.scorings[value("scoring")];
  find(".formula").textContent = dials ? formula(dials) : "";
  find(".in-force").textContent = houseRulesInForce(fields);
}

/**
 * Reads the settings from the fields, or refuses what was typed.
 * @param {FormData} data
 * @param {Settings} given the settings that the fields were made from
 */
export function readRules(data, given) {
  const text = (/** @type {string} */ name) => String(data.get(name) ?? "").trim();
  /** @type {Settings} */
  const rules = {};
  for (const name of ["schedule", "trump"]) if (text(name)) rules[name] = text(name);
  for (const { name, values } of ENGINE.choices) {
    const chosen = values.find(({ value }) => String(value) === text(name));
    if (chosen) rules[name] = chosen.value;
  }
  for (const name of ["hook", "no_trump_peak"])
    if (text(name)) rules[name] = JSON.parse(text(name));
  for (const name of ["peak", "deck"]) if (text(name)) rules[name] = Number(text(name));
  if (rules.bidding === "sealed") rules.hook = false;
  if (rules.schedule === "own") rules.schedule = readHands(text("hands"));
  if (rules.trump === "own") rules.trump = readTrumps(text("trumps"));
  rules.scoring = text("scoring") === "table" ? given.scoring : text("scoring");
  if (rules.scoring === "dials") rules.scoring = readDials(data);
  return rules;
}

/** @param {string} typed such as "1 2 3 2 1" */
function readHands(typed) {
  if (!/^\d+([\s,;]+\d+)*[\s,;]*$/.test(typed)) throw new Refusal(t("badHands"));
  return typed.match(/\d+/g)?.map(Number);
}

/** @param {string} typed such as "S H D C N" */
function readTrumps(typed) {
  const letters = [...typed.toLowerCase().replace(/[\s,;]/g, "")];
  const trumps = letters.map((letter) => ENGINE.listedTrumps.find((name) => name[0] === letter));
  if (!trumps.length || trumps.includes(undefined)) throw new Refusal(t("badTrumps"));
  return trumps;
}

/**
 * Gives the scoring that the dials spell, or refuses one under which nobody could ever score.
 * @param {FormData} data
 */
function readDials(data) {
  /** @type {Record<string, Record<string, number>>} */
  const dials = { made: {} };
  for (const dial of ENGINE.dials) {
    for (const term of ENGINE.terms) {
      const typed = data.get(`${dial}.${term}`);
      if (!typed) continue;
      dials[dial] ??= {};
      dials[dial][term] = Number(typed);
    }
  }
  const numbers = Object.values(dials).flatMap((terms) => Object.values(terms));
  if (numbers.every((number) => number === 0)) throw new Refusal(t("blankDials"));
  return dials;
}
