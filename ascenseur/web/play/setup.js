// The host chooses who plays and by what rules, or goes back to an earlier game.
import { button, field, fill, h, select } from "common/dom.js";
import { ENGINE, range, Refusal } from "common/engine.js";
import { dateText, listed } from "common/language.js";
import { followRules, readRules, rulesFields } from "common/rules-form.js";
import { remembered } from "common/storage.js";
import { confirmFirst, form, languageAndTheme } from "common/widgets.js";
import { botName } from "play/cards.js";
import { changeGame, leaveSetup } from "play/flow.js";
import { nameField } from "play/joining.js";
import { table } from "play/table.js";
import { t } from "play/texts.js";

/** Stands among the bots for a friend, before the name of one who is here. No bot's name starts so. */
const FRIEND = "=";

/** The last table, and what the server proposed then: other flags start from themselves. */
const last = remembered("ascenseur-table", {
  proposed: "",
  bots: /** @type {string[]} */ ([]),
  seat: 0,
  rules: /** @type {import("common/engine.js").Settings} */ ({}),
  hints: true,
});

/** @typedef {{bots: string[], seat: number}} Seating */

/** @param {string} player */
const isFriend = (player) => player.startsWith(FRIEND);

/** @param {string[]} offered @param {Seating} seating */
function seatFields(offered, { bots, seat }) {
  const { canInvite, company = [] } = table.news ?? {};
  const friends = canInvite ? ["", ...company] : [];
  const options = [
    ...offered.map((name) => [name]),
    ...friends.map((name) => [FRIEND + name, name || t("aFriend")]),
  ];
  const sizes = range(ENGINE.fewestPlayers, ENGINE.mostSeats).map((n) => [n]);
  const seats = range(0, bots.length).map((n) => [n, n + 1]);
  const hints = [
    [true, t("allowed")],
    [false, t("off")],
  ];
  return [
    field(t("players"), select("players", sizes, bots.length + 1)),
    field(t("yourPlace"), select("seat", seats, seat)),
    ...bots.map((bot, n) =>
      field(t("opponent", { n: n + 1 }), select("bot", options, bot, { "data-key": `bot-${n}` })),
    ),
    bots.some(isFriend) &&
      h(
        "div.fields.wide",
        nameField({ placeholder: t("host") }),
        field(t("hints"), select("hints", hints, last.get().hints)),
      ),
  ];
}

/**
 * The friends who are here keep their places.
 * @param {string[]} offered
 * @returns {Seating}
 */
function lastSeating(offered) {
  const { bots, seat } = last.get();
  const company = [...(table.news?.company ?? [])];
  const friend = () => (table.news?.canInvite ? FRIEND + (company.shift() ?? "") : offered[0]);
  return { bots: bots.map((player) => (isFriend(player) ? friend() : player)), seat };
}

/** @param {FormData} data @returns {Seating} */
function seatingIn(data) {
  const [players, seated] = [Number(data.get("players")), data.getAll("bot").map(String)];
  const another = seated.slice(-1).map((player) => (isFriend(player) ? FRIEND : player))[0];
  const bots = range(0, players - 2).map((n) => seated[n] ?? another);
  return { bots, seat: Math.min(Number(data.get("seat")), players - 1) };
}

/** @param {FormData} data @param {import("common/engine.js").Settings} proposed */
function newGameIn(data, proposed) {
  const [{ bots, seat }, rules] = [seatingIn(data), readRules(data, proposed)];
  const players = bots.length + 1;
  const most = Math.min(Math.floor(rules.deck / players), ENGINE.longestHand);
  const sizes = Array.isArray(rules.schedule) ? rules.schedule : [rules.peak ?? 1];
  if (sizes.some((size) => size < 1 || size > most))
    throw new Refusal(t("doesNotFit", { players, deck: rules.deck, most }));
  const guests = bots.flatMap((player, n) =>
    isFriend(player) ? [{ seat: n + Number(n >= seat), name: player.slice(FRIEND.length) }] : [],
  );
  const name = String(data.get("name")).trim() || t("host");
  const company = guests.length > 0 && { guests, name, hints: data.get("hints") === "true" };
  return { bots: bots.filter((player) => !isFriend(player)), seat, rules, ...company };
}

/**
 * Ask first if a game is being played.
 * @param {string} label
 * @param {() => Promise<unknown>} run
 */
function replacingGame(label, run) {
  const { game } = table.news ?? {};
  if (!game || game.winners.length) return run();
  confirmFirst(t("gameIsOn"), t("setAsideNote"), label, run);
}

/** @param {import("play/api.js").Earlier} game */
function earlierGame({ file, date, names, round, rounds }) {
  const reopen = () => changeGame("earlier", { file });
  const note = t(table.news?.game?.winners.length === 0 ? "setAsideNote" : "reopenNote");
  return h(
    "div.bar.earlier",
    h(
      "div",
      h("p", listed(names.map((name) => (name === "You" ? t("you") : botName(name))))),
      h(
        "p.note",
        [dateText(date), t("roundOf", { n: round, all: rounds })].filter(Boolean).join(" · "),
      ),
    ),
    button(`reopen-${file}`, t("open"), () => confirmFirst(file, note, t("open"), reopen)),
  );
}

/** @param {NonNullable<typeof table.setup>} setup */
export function setupScreen({ choices, earlier }) {
  const proposed = JSON.stringify(choices);
  if (last.get().proposed !== proposed) {
    const bots = Array(choices.rules.players - 1).fill(choices.bots[0]);
    last.set({ proposed, bots, seat: 0, rules: choices.rules });
  }

  /** @param {FormData} data */
  function start(data) {
    const chosen = newGameIn(data, choices.rules);
    return replacingGame(t("deal"), () => changeGame("game", chosen));
  }

  const seating = h("div.fields", seatFields(choices.bots, lastSeating(choices.bots)));
  const element = form(
    start,
    [
      h("section", h("h2", t("players")), seating),
      h("section", h("h2", t("rules")), rulesFields(last.get().rules, true)),
      earlier.length > 0 && h("section", h("h2", t("earlierGames")), earlier.map(earlierGame)),
      h("section", languageAndTheme(table.redraw), h("p", h("a", { href: "score/" }, t("keeper")))),
    ],
    [
      table.game && button("back", t("backToGame"), leaveSetup),
      h("button.primary", { "data-key": "start" }, t("deal")),
    ],
  );
  seating.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLInputElement) return;
    const data = new FormData(element);
    last.set({ ...seatingIn(data), hints: data.get("hints") !== "false" });
    fill(seating, seatFields(choices.bots, last.get()));
  });
  followRules(element, choices.rules, (rules) => last.set({ rules }));
  return element;
}
