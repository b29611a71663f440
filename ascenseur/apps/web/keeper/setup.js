// Setting up a game. The names are remembered as they are typed, and the rules once it starts.
import { button, fill, focusOn, h, icon, valueOf } from "common/dom.js";
import { ENGINE } from "common/engine.js";
import { readRules, rulesFields } from "common/rules-form.js";
import { form, languageAndTheme } from "common/widgets.js";
import { Book } from "keeper/book.js";
import { tidy } from "keeper/names.js";
import { begin, session } from "keeper/session.js";
import { notes } from "keeper/shelf.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/shelf.js").Table} Table */

const UP_ICON = "m6 14 6-6 6 6";
const REMOVE_ICON = "m7 7 10 10M17 7 7 17";

export function setupScreen() {
  const { table } = notes.get();

  /** @param {FormData} data */
  function start(data) {
    const rules = readRules(data, table.rules);
    const book = Book.start(namesFromFirstBidder(table), rules);
    notes.set({ table: { ...table, rules } });
    begin(book);
  }

  const players = playersList(table);
  players.addEventListener("input", () => notes.set({ table }));
  return form(
    start,
    [
      h("section", h("h2", t("players")), h("p.note", t("seatingNote")), players),
      h("section", h("h2", t("rules")), rulesFields(table.rules, { withPlay: false })),
      h("section", languageAndTheme(session.redraw)),
    ],
    [h("button.primary", { "data-key": "start" }, t("start"))],
  );
}

/**
 * Gives the seat that deals first: the seat chosen, or else the last seat that has a name.
 * @param {Table} table
 */
function dealerOf({ names, dealer }) {
  const named = names.flatMap((name, seat) => (tidy(name) ? [seat] : []));
  return dealer ?? named.at(-1) ?? names.length - 1;
}

/** @param {Table} table */
function namesFromFirstBidder(table) {
  const first = dealerOf(table) + 1;
  return [...table.names.slice(first), ...table.names.slice(0, first)].filter(tidy);
}

/** @param {Table} table is changed in place as the list is edited */
function playersList(table) {
  const list = h("div.seats");
  const { names } = table;

  function show() {
    notes.set({ table });
    fill(
      list,
      h("p.note", t("dealsFirst")),
      names.map(row),
      button("add", t("addPlayer"), () => next(names.length), {
        disabled: names.length >= ENGINE.mostPlayers,
      }),
    );
  }

  /**
   * Go to the name at `seat`, which may be a new one.
   * @param {number} seat
   */
  function next(seat) {
    if (seat === names.length && seat < ENGINE.mostPlayers) names.push("");
    show();
    focusOn(`[data-key=name-${seat}]`);
    document.activeElement?.scrollIntoView({ block: "center" });
  }

  /** @param {number} seat */
  function moveUp(seat) {
    names.splice(seat - 1, 2, names[seat], names[seat - 1]);
    if (table.dealer === seat) table.dealer = seat - 1;
    else if (table.dealer === seat - 1) table.dealer = seat;
    show();
    focusOn(`[data-key=up-${seat - 1}]`);
  }

  /** @param {number} seat */
  function remove(seat) {
    names.splice(seat, 1);
    if (table.dealer === seat) table.dealer = null;
    else if (table.dealer !== null && table.dealer > seat) table.dealer--;
    show();
  }

  /** @param {string} name @param {number} seat */
  function row(name, seat) {
    const who = t("playerN", { n: seat + 1 });
    /** @param {Event} event */
    function oninput(event) {
      names[seat] = valueOf(event);
      list.querySelectorAll("input[type=radio]").forEach((radio, at) => {
        /** @type {HTMLInputElement} */ (radio).checked = at === dealerOf(table);
      });
    }
    /** @param {KeyboardEvent} event */
    function onkeydown(event) {
      if (event.key !== "Enter") return;
      event.preventDefault();
      if (names[seat]) next(seat + 1);
    }
    return h(
      "div.seat",
      h("input", {
        "data-key": `name-${seat}`,
        value: name,
        placeholder: who,
        "aria-label": who,
        maxlength: ENGINE.longestName,
        autocomplete: "off",
        autocapitalize: "words",
        enterkeyhint: "next",
        oninput,
        onkeydown,
      }),
      button(`up-${seat}`, icon(UP_ICON), () => moveUp(seat), {
        class: "quiet",
        disabled: !seat,
        "aria-label": `${who}: ${t("moveUp")}`,
      }),
      button(`remove-${seat}`, icon(REMOVE_ICON), () => remove(seat), {
        class: "quiet",
        disabled: names.length <= ENGINE.fewestPlayers,
        "aria-label": `${who}: ${t("remove")}`,
      }),
      h(
        "label",
        h("input", {
          type: "radio",
          name: "dealer",
          checked: seat === dealerOf(table),
          "aria-label": `${who}: ${t("dealsFirst")}`,
          oninput: () => (table.dealer = seat),
        }),
      ),
    );
  }

  show();
  return list;
}
