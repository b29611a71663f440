// Choosing the opponents and the rules.
import { button, field, fill, h, select } from "common/dom.js";
import { ENGINE, range } from "common/engine.js";
import { followRules, readRules, rulesFields } from "common/rules-form.js";
import { remembered } from "common/storage.js";
import { form, languageAndTheme } from "common/widgets.js";
import { ask } from "play/api.js";
import { resume, sitDown, table } from "play/flow.js";
import { t } from "play/texts.js";

/** The last table, and what the server proposed then: other flags start from themselves. */
const last = remembered("ascenseur-table", {
  proposed: "",
  bots: /** @type {string[]} */ ([]),
  seat: 0,
  rules: /** @type {import("common/engine.js").Settings} */ ({}),
});

/** @typedef {ReturnType<typeof last.get>} Chosen */

/** @param {string[]} offered @param {Chosen} chosen */
function seatFields(offered, { bots, seat }) {
  const options = offered.map((name) => [name]);
  const sizes = range(ENGINE.fewestPlayers, ENGINE.mostSeats).map((n) => [n]);
  const seats = range(0, bots.length).map((n) => [n, n + 1]);
  return [
    field(t("players"), select("players", sizes, bots.length + 1)),
    field(t("yourPlace"), select("seat", seats, seat)),
    ...bots.map((bot, n) =>
      field(t("opponent", { n: n + 1 }), select("bot", options, bot, { "data-key": `bot-${n}` })),
    ),
  ];
}

/** @param {import("play/api.js").Choices} choices */
export function setupScreen(choices) {
  const proposed = JSON.stringify(choices);
  if (last.get().proposed !== proposed) {
    const bots = Array(choices.rules.players - 1).fill(choices.bots[0]);
    last.set({ proposed, bots, seat: 0, rules: choices.rules });
  }

  /** @param {FormData} data */
  function seatingIn(data) {
    const [players, seated] = [Number(data.get("players")), data.getAll("bot").map(String)];
    const bots = range(0, players - 2).map((n) => seated[Math.min(n, seated.length - 1)]);
    return { bots, seat: Math.min(Number(data.get("seat")), players - 1) };
  }

  /** @param {FormData} data */
  async function start(data) {
    const chosen = { ...seatingIn(data), rules: readRules(data, choices.rules) };
    deal.toggleAttribute("disabled", true);
    try {
      sitDown(await ask("game", chosen));
      table.redraw();
    } finally {
      deal.toggleAttribute("disabled", false);
    }
  }

  const seating = h("div.fields", seatFields(choices.bots, last.get()));
  const deal = h("button.primary", { "data-key": "start" }, t("deal"));
  const element = form(
    start,
    [
      h("section", h("h2", t("players")), seating),
      h("section", h("h2", t("rules")), rulesFields(last.get().rules, true)),
      h("section", languageAndTheme(table.redraw), h("p", h("a", { href: "score/" }, t("keeper")))),
    ],
    [table.game && button("back", t("backToGame"), resume), deal],
  );
  seating.addEventListener("change", () => {
    last.set(seatingIn(new FormData(element)));
    fill(seating, seatFields(choices.bots, last.get()));
  });
  followRules(element, choices.rules, (rules) => last.set({ rules }));
  return element;
}
