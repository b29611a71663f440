// The host chooses who plays and by what rules. The form starts from the server's table.
import { button, field, fill, h, select } from "common/dom.js";
import { ENGINE, range, Refusal } from "common/engine.js";
import { listed } from "common/language.js";
import { readRules, rulesFields } from "common/rules-form.js";
import { remembered } from "common/storage.js";
import { confirmFirst, form, languageAndTheme } from "common/widgets.js";
import { earlierSection } from "play/earlier.js";
import { changeGame, leaveSetup } from "play/flow.js";
import { nameField } from "play/joining.js";
import { showSeats } from "play/seats.js";
import { table } from "play/table.js";
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").Lineup} Lineup */
/** @typedef {import("play/table.js").Setup} Setup */
/** @typedef {import("play/table.js").Seating} Seating */

/** An opponent is a bot's name, or this sign for a friend, with their id if they are known. */
const FRIEND = "=";

/** The form as last sent. It is reused if the server has had no game, and has the same flags. */
const lastSetup = remembered("ascenseur-table", {
  proposed: "",
  bots: /** @type {string[]} */ ([]),
  seat: 0,
  rules: /** @type {import("common/engine.js").Settings} */ ({}),
  hints: true,
});

/** @param {string} opponent */
const isFriend = (opponent) => opponent.startsWith(FRIEND);

/** @param {Lineup} lineup */
const flagsOf = ({ bots, rules }) => JSON.stringify({ bots, rules });

/**
 * Gives what the form shows until the host changes it.
 * @param {Lineup} lineup
 */
function startingPoint(lineup) {
  const { proposed, bots, seat, rules, hints } = lastSetup.get();
  if (!lineup.hasPlayed && proposed === flagsOf(lineup))
    return { seating: { opponents: bots, seat }, rules, hints };
  const opponents = lineup.opponents.map(({ bot, person }) => bot ?? FRIEND + person);
  return { seating: { opponents, seat: lineup.seat }, rules: lineup.rules, hints: lineup.hints };
}

/**
 * Everyone who can be an opponent, each as a value and its label.
 * @param {Lineup} lineup
 */
function opponentOptions({ bots, friends }) {
  const options = bots.map((name) => [name, name]);
  if (!table.news?.canInvite) return options;
  const known = friends.map(({ person, name }) => [FRIEND + person, name]);
  return [...options, [FRIEND, t("aFriend")], ...known];
}

/** @param {string[][]} options @param {Seating} seating */
function seatFields(options, { opponents, seat }) {
  const sizes = range(ENGINE.fewestPlayers, ENGINE.mostSeats).map((n) => [n]);
  const seats = range(0, opponents.length).map((n) => [n, n + 1]);

  /** @param {string} opponent @param {number} index */
  function opponentField(opponent, index) {
    const isKnown = options.some(([value]) => value === opponent);
    const chosen = isFriend(opponent) && !isKnown ? FRIEND : opponent;
    const list = select("bot", options, chosen, { "data-key": `bot-${index}` });
    return field(t("opponent", { n: index + 1 }), list);
  }

  return [
    field(t("players"), select("players", sizes, opponents.length + 1)),
    field(t("yourPlace"), select("seat", seats, seat)),
    ...opponents.map(opponentField),
  ];
}

/** @param {FormData} data @returns {Seating} */
function seatingIn(data) {
  const players = Number(data.get("players"));
  const seated = data.getAll("bot").map(String);
  const last = seated[seated.length - 1];
  const another = isFriend(last) ? FRIEND : last;
  const opponents = range(0, players - 2).map((index) => seated[index] ?? another);
  return { opponents, seat: Math.min(Number(data.get("seat")), players - 1) };
}

/** @param {import("common/engine.js").Settings} rules @param {number} players */
function checkHandsFit(rules, players) {
  const most = Math.min(Math.floor(rules.deck / players), ENGINE.longestHand);
  const sizes = Array.isArray(rules.schedule) ? rules.schedule : [rules.peak ?? 1];
  if (sizes.some((size) => size < 1 || size > most))
    throw new Refusal(t("doesNotFit", { players, deck: rules.deck, most }));
}

/** @param {Seating} seating */
const guestsIn = ({ opponents, seat }) =>
  opponents.flatMap((opponent, index) => {
    if (!isFriend(opponent)) return [];
    const person = opponent.slice(FRIEND.length) || null;
    return [{ seat: index < seat ? index : index + 1, person }];
  });

/**
 * Read the form, and deal. The host is asked first if a game is being played.
 * @param {FormData} data
 * @param {Lineup} lineup which the form was made from
 */
function deal(data, lineup) {
  const seating = seatingIn(data);
  const { opponents, seat } = seating;
  const rules = readRules(data, startingPoint(lineup).rules);
  checkHandsFit(rules, opponents.length + 1);
  const hints = data.get("hints") === "true";
  const guests = guestsIn(seating);
  const name = guests.length ? String(data.get("name")).trim() || t("host") : null;
  const bots = opponents.filter((opponent) => !isFriend(opponent));

  async function start() {
    await changeGame("game", { bots, seat, rules, guests, name, hints });
    const proposed = lineup.hasPlayed ? lastSetup.get().proposed : flagsOf(lineup);
    lastSetup.set({ proposed, bots: opponents, seat, rules, hints });
  }

  const isGameOn = table.news?.game?.winners.length === 0;
  if (!isGameOn) return start();
  confirmFirst(t("gameIsOn"), t("setAsideNote"), t("deal"), start);
}

/**
 * Keep the form up with the table, as friends come and go. What the host has changed stays.
 * @param {Setup} setup
 * @param {Lineup} lineup
 */
export function refreshSetup(setup, lineup) {
  const find = (/** @type {string} */ selector) =>
    /** @type {HTMLInputElement} */ (document.querySelector(`#app ${selector}`));
  const start = startingPoint(lineup);
  const seating = setup.seating ?? start.seating;
  const options = opponentOptions(lineup);
  const fields = find(".seating");
  const source = JSON.stringify([options, seating]);
  if (fields.dataset.source !== source) fill(fields, seatFields(options, seating));
  fields.dataset.source = source;
  find(".host-name").hidden = !table.news?.canInvite || !seating.opponents.some(isFriend);
  find("[name=hints]").value = String(setup.hints ?? start.hints);

  const waiting = table.news?.waiting ?? [];
  const unseated = waiting.filter(({ person }) => !seating.opponents.includes(FRIEND + person));
  const names = listed(unseated.map(({ name }) => name));
  find(".to-seat").textContent = names && `${t("waitingNames", { names })}. ${t("chooseThem")}`;
}

/** @param {Setup} setup @param {Lineup} lineup */
export function setupScreen(setup, lineup) {
  /** @param {Partial<Setup>} changes */
  function noteChanges(changes) {
    Object.assign(setup, changes);
    table.redraw();
  }

  const hintOptions = [
    [true, t("allowed")],
    [false, t("off")],
  ];
  const hints = /** @type {HTMLSelectElement} */ (select("hints", hintOptions, true));
  hints.onchange = () => noteChanges({ hints: hints.value === "true" });
  const seating = h("div.fields.wide.seating");
  seating.onchange = () => noteChanges({ seating: seatingIn(new FormData(element)) });
  const players = h(
    "div.fields",
    seating,
    h("div.host-name", nameField(lineup.name, { placeholder: t("host") })),
    field(t("hints"), hints),
  );
  const seats = table.news?.canInvite && button("seats", t("seats"), showSeats);
  const element = form(
    (data) => deal(data, lineup),
    [
      h("section", h("div.bar", h("h2", t("players")), seats), players, h("p.note.to-seat")),
      h(
        "section",
        h("h2", t("rules")),
        rulesFields(startingPoint(lineup).rules, { withPlay: true }),
      ),
      earlierSection(setup),
      h("section", languageAndTheme(table.redraw), h("p", h("a", { href: "score/" }, t("keeper")))),
    ],
    [
      table.game && button("back", t("backToGame"), leaveSetup),
      h("button.primary", { "data-key": "start" }, t("deal")),
    ],
  );
  return element;
}
