// What a real game needs besides bids and tricks. Each asks its questions, and can be undone.
import { field, fill, h, points as signed, select, valueOf } from "common/dom.js";
import { ENGINE } from "common/engine.js";
import { named } from "common/texts.js";
import { confirmFirst, openDialog } from "common/widgets.js";
import { cardsField } from "keeper/correction.js";
import { tidy } from "keeper/names.js";
import { hasBids, OUT } from "keeper/scored-game.js";
import { change, go, session } from "keeper/session.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/book.js").Book} Book */
/** @typedef {import("keeper/rules.js").Deal} Deal */

/**
 * @param {Parameters<typeof t>[0]} title
 * @param {import("common/dom.js").Child[]} fields
 * @param {(data: FormData) => Book} changed
 */
function ask(title, fields, changed) {
  /** @param {FormData} data */
  function run(data) {
    const book = changed(data);
    function commit() {
      change(book);
      go("round");
    }
    const [before, after] = [session.book?.game, book.game];
    const losesBids = before?.now && hasBids(before.now) && !(after.now && hasBids(after.now));
    if (losesBids) confirmFirst(t("loseBids"), t("loseBidsNote"), t("goOn"), commit);
    else commit();
  }
  openDialog(t(title), [h("div.fields", fields)], {
    label: t(title === "endEarly" ? title : "save"),
    run,
  });
}

/** @param {import("common/dom.js").Children} children */
const wide = (...children) => h("div.wide", ...children);

/** @param {Parameters<typeof t>[0]} key */
const note = (key) => wide(h("p.note", t(key)));

/** @param {string} name @param {number} maxlength */
const textInput = (name, maxlength, props = {}) =>
  h("input", { name, maxlength, autocomplete: "off", ...props });

/** @param {string} label @param {Book} book */
const seatField = (label, { names }, chosen = 0, seats = [...names.keys()]) =>
  wide(
    field(
      label,
      select(
        "seat",
        seats.map((seat) => [seat, names[seat]]),
        chosen,
      ),
    ),
  );

/** @param {Book} book @param {{seat: number, points: number, reason: string}} [old] */
function adjustmentFields(book, old) {
  const amount = h("input", {
    name: "points",
    type: "number",
    value: old && Math.abs(old.points),
    min: old ? 0 : 1,
    max: ENGINE.mostPoints,
    inputmode: "numeric",
    required: true,
  });
  const signs = [
    [-1, `− ${t("takeAway")}`],
    [1, `+ ${t("give")}`],
  ];
  return [
    seatField(t("player"), book, old?.seat),
    field(t("adjustment"), select("sign", signs, Math.sign(old?.points ?? -1))),
    field(t("howMany"), amount),
    wide(field(t("reason"), textInput("reason", ENGINE.longestReason, { value: old?.reason }))),
  ];
}

/** @param {FormData} data */
const adjustmentIn = (data) => ({
  seat: Number(data.get("seat")),
  points: Number(data.get("sign")) * Number(data.get("points")),
  reason: tidy(data.get("reason")),
});

/** @param {Book} book */
export function adjust(book) {
  ask("adjust", adjustmentFields(book), (data) =>
    book.with({ kind: "adjust", ...adjustmentIn(data) }),
  );
}

/** @param {Book} book */
export function amend(book) {
  const { adjustments } = book.game;
  const options = adjustments.map(({ line, seat, points }, index) => [
    index,
    `${t("roundN", { n: line + 1 })} · ${book.names[seat]} ${signed(points, true)}`,
  ]);
  const fields = h("div.fields.wide", adjustmentFields(book, adjustments.at(-1)));
  const onchange = (/** @type {Event} */ event) =>
    fill(fields, adjustmentFields(book, adjustments[Number(valueOf(event))]));
  const which = select("index", options, options.length - 1, { onchange });
  ask("amend", [wide(field(t("adjustment"), which)), fields, note("amendNote")], (data) =>
    book.with({ kind: "amend", index: Number(data.get("index")), ...adjustmentIn(data) }),
  );
}

/** @param {Book} book */
export function latePlayer(book) {
  const starts = [...new Set([0, ...book.totals.sort((one, other) => one - other)])];
  ask(
    "latePlayer",
    [
      wide(
        field(
          t("name"),
          textInput("name", ENGINE.longestName, { required: true, autocapitalize: "words" }),
        ),
      ),
      seatField(t("sitsAfter"), book, book.names.length - 1),
      wide(
        field(
          t("startsWith"),
          select(
            "points",
            starts.map((n) => [n, t("nPoints", { n })]),
            0,
          ),
        ),
      ),
    ],
    (data) => {
      const seat = Number(data.get("seat")) + 1;
      const points = Number(data.get("points"));
      const start = {
        kind: /** @type {const} */ ("adjust"),
        seat,
        points,
        reason: t("joinedLate"),
      };
      return book.joinedBy(data.get("name"), seat, ...(points ? [start] : []));
    },
  );
}

/** @param {Book} book */
export function sitOut(book) {
  const { isPresent } = book.game;
  const boxes = book.names.map((name, seat) =>
    h(
      "label.tick",
      h("input", { type: "checkbox", name: `plays-${seat}`, checked: isPresent[seat] }),
      h("span.name", name),
    ),
  );
  ask("whoPlays", [note("sitOutNote"), ...boxes], (data) => {
    const all = isPresent.map((_, seat) => ({
      kind: /** @type {const} */ ("presence"),
      seat,
      plays: data.has(`plays-${seat}`),
    }));
    const changes = all.filter(({ seat, plays }) => plays !== isPresent[seat]);
    // Those who come back go first, so that the table is never short on the way.
    return book.with(...changes.sort((one, other) => Number(other.plays) - Number(one.plays)));
  });
}

/** @param {Book} book */
export function rename(book) {
  const inputs = book.names.map((value, seat) =>
    textInput("name", ENGINE.longestName, { value, "aria-label": t("playerN", { n: seat + 1 }) }),
  );
  ask("rename", inputs, (data) => book.renamed(data.getAll("name")));
}

/** @param {Book} book */
export function changeDealer(book) {
  const { now } = book.game;
  const seats = [...book.names.keys()].filter((seat) => now?.bids[seat] !== OUT);
  ask("changeDealer", [seatField(t("dealer"), book, now?.dealer, seats)], (data) =>
    book.with({ kind: "dealer", seat: Number(data.get("seat")) }),
  );
}

/**
 * The rounds not yet finished, as options.
 * @param {Book} book
 */
function openRounds({ game: { deals, finished } }) {
  const all = deals.map(({ cards }, index) => [
    index,
    `${t("roundN", { n: index + 1 })} · ${t("nCards", { n: cards })}`,
  ]);
  return all.slice(finished.length);
}

/** @param {Book} book @param {Deal} deal */
const dealFields = (book, { cards, trump }) => [
  cardsField(book, cards),
  field(
    t("trump"),
    select(
      "trump",
      ENGINE.roundsTrumps.map((name) => [name, named(name)]),
      trump,
    ),
  ),
];

/**
 * The book with `dropped` rounds taken out at the one chosen, and any deal chosen put in.
 * @param {Book} book
 * @param {FormData} data
 * @param {number} dropped
 * @param {{action?: "skip"}} [naming] what Undo calls the change by
 */
function replanned(book, data, dropped, naming = {}) {
  const index = Number(data.get("round"));
  const chosen = data.has("cards")
    ? [{ cards: Number(data.get("cards")), trump: String(data.get("trump")) }]
    : [];
  return book.with({
    kind: "plan",
    round_index: index,
    deals: [...chosen, ...book.game.deals.slice(index + dropped)],
    ...naming,
  });
}

/** @param {Book} book */
export function skipRound(book) {
  ask("skipRound", [wide(field(t("round"), select("round", openRounds(book), null)))], (data) =>
    replanned(book, data, 1, { action: "skip" }),
  );
}

/** @param {Book} book */
export function addRound(book) {
  const { deals, finished, firstWithoutBids: next } = book.game;
  const places = [...openRounds(book), [deals.length, t("atTheEnd")]].slice(next - finished.length);
  const like = deals[next] ?? deals.at(-1) ?? book.rules.deals[0];
  ask(
    "addRound",
    [wide(field(t("before"), select("round", places, next))), ...dealFields(book, like)],
    (data) => replanned(book, data, 0),
  );
}

/** @param {Book} book */
export function resizeRound(book) {
  const { deals, finished } = book.game;
  const fields = h("div.fields.wide", dealFields(book, deals[finished.length]));
  const onchange = (/** @type {Event} */ event) =>
    fields.replaceChildren(...dealFields(book, deals[Number(valueOf(event))]));
  const which = wide(field(t("round"), select("round", openRounds(book), null, { onchange })));
  ask("resizeRound", [which, fields, note("resizeNote")], (data) => replanned(book, data, 1));
}

/** @param {Book} book */
export function endEarly(book) {
  ask("endEarly", [note("endNote")], () =>
    book.with({ kind: "plan", round_index: book.game.finished.length, deals: [], action: "end" }),
  );
}
