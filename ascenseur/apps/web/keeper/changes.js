// The dialogs that change a game in other ways than by its next number: adjustments, who plays,
// which rounds are played, and corrections. Each makes one step that can be undone.
import { field, fill, h, select, signedPoints, table, valueOf } from "common/dom.js";
import { ENGINE, range } from "common/engine.js";
import { named } from "common/texts.js";
import { confirmFirst, openDialog } from "common/widgets.js";
import { tidy } from "keeper/names.js";
import { hasBids, MISSED, OUT } from "keeper/scored-game.js";
import { change, go, session } from "keeper/session.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/book.js").Book} Book */
/** @typedef {import("keeper/rules.js").Deal} Deal */

/**
 * Opens a dialog, and applies its answers. It asks again if that would lose a round's bids.
 * @param {Parameters<typeof t>[0]} title
 * @param {import("common/dom.js").Child[]} fields
 * @param {(data: FormData) => Book} applyAnswers gives the book as the answers change it
 */
function ask(title, fields, applyAnswers) {
  /** @param {FormData} data */
  function run(data) {
    const book = applyAnswers(data);
    function commit() {
      change(book);
      go("round");
    }
    const before = session.book?.game.now;
    const after = book.game.now;
    const losesBids = before && hasBids(before) && !(after && hasBids(after));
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
function seatField(label, { names }, chosen = 0, seats = [...names.keys()]) {
  const options = seats.map((seat) => [seat, names[seat]]);
  return wide(field(label, select("seat", options, chosen)));
}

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
    `${t("roundN", { n: line + 1 })} · ${book.names[seat]} ${signedPoints(points)}`,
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
  // They may start from nothing, or level with any other player.
  const starts = [...new Set([0, ...book.totals.sort((one, other) => one - other)])];
  const startOptions = starts.map((n) => [n, t("nPoints", { n })]);
  const name = textInput("name", ENGINE.longestName, { required: true, autocapitalize: "words" });
  const fields = [
    wide(field(t("name"), name)),
    seatField(t("sitsAfter"), book, book.names.length - 1),
    wide(field(t("startsWith"), select("points", startOptions, 0))),
  ];
  ask("latePlayer", fields, (data) => {
    const seat = Number(data.get("seat")) + 1;
    const points = Number(data.get("points"));
    if (!points) return book.joinedBy(data.get("name"), seat);
    const reason = t("joinedLate");
    return book.joinedBy(data.get("name"), seat, { kind: "adjust", seat, points, reason });
  });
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
    // Those who come back go first, so that no step leaves too few players.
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
 * Lists the rounds not yet finished, as options.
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
function dealFields(book, { cards, trump }) {
  const trumps = ENGINE.roundsTrumps.map((name) => [name, named(name)]);
  return [cardsField(book, cards), field(t("trump"), select("trump", trumps, trump))];
}

/**
 * Gives the book with its rounds changed at the round that the form names. So many rounds as
 * `dropped` are taken out there, and the form's deal, if it has one, is put in.
 * @param {Book} book
 * @param {FormData} data
 * @param {{dropped: number, action?: "skip"}} options `action` is what Undo calls the change
 */
function withNewPlan(book, data, { dropped, ...naming }) {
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
    withNewPlan(book, data, { dropped: 1, action: "skip" }),
  );
}

/** @param {Book} book */
export function addRound(book) {
  const { deals, finished, firstWithoutBids: next } = book.game;
  const places = [...openRounds(book), [deals.length, t("atTheEnd")]].slice(next - finished.length);
  const suggestedDeal = deals[next] ?? deals.at(-1) ?? book.rules.deals[0];
  ask(
    "addRound",
    [wide(field(t("before"), select("round", places, next))), ...dealFields(book, suggestedDeal)],
    (data) => withNewPlan(book, data, { dropped: 0 }),
  );
}

/** @param {Book} book */
export function resizeRound(book) {
  const { deals, finished } = book.game;
  const fields = h("div.fields.wide", dealFields(book, deals[finished.length]));
  const onchange = (/** @type {Event} */ event) =>
    fields.replaceChildren(...dealFields(book, deals[Number(valueOf(event))]));
  const which = wide(field(t("round"), select("round", openRounds(book), null, { onchange })));
  ask("resizeRound", [which, fields, note("resizeNote")], (data) =>
    withNewPlan(book, data, { dropped: 1 }),
  );
}

/** @param {Book} book */
export function endEarly(book) {
  ask("endEarly", [note("endNote")], () =>
    book.with({ kind: "plan", round_index: book.game.finished.length, deals: [], action: "end" }),
  );
}

/** @param {Book} book @param {number} cards */
function cardsField(book, cards, props = {}) {
  const sizes = range(1, book.rules.mostCards).map((n) => [n]);
  return field(t("cards"), select("cards", sizes, cards, props));
}

/**
 * Opens the dialog that corrects a finished round: its cards, its numbers, and who played it.
 * @param {Book} book
 * @param {number} index
 */
export function correctRound(book, index) {
  const old = book.game.finished[index];
  const body = h("div.correction");
  const bids = [...old.bids];
  const tricks = [...old.tricks];
  let { cards } = old;

  /**
   * @param {"bid" | "tricks"} part
   * @param {any[]} counts
   * @param {number} seat
   * @param {string[][]} words the options besides numbers
   */
  function cell(part, counts, seat, words) {
    /** @param {Event} event */
    function onchange(event) {
      const value = valueOf(event);
      counts[seat] = value === OUT || value === MISSED ? value : Number(value);
      // A player is out for both the bid and the tricks, or for neither.
      if (bids[seat] === OUT) tricks[seat] = OUT;
      else if (tricks[seat] === OUT) tricks[seat] = 0;
      show();
    }
    const numbers = range(0, Math.max(cards, Number(counts[seat]) || 0)).map((n) => [n]);
    const props = { onchange, "aria-label": `${book.names[seat]}, ${t(part)}` };
    return h("td", select(`${part}-${seat}`, [...numbers, ...words], counts[seat], props));
  }

  /** @param {string} name @param {number} seat */
  function row(name, seat) {
    const mayMiss =
      tricks[seat] === MISSED ||
      (bids[seat] <= cards && book.rules.missedPoints(bids[seat], cards) !== null);
    return h(
      "tr",
      h("th", { scope: "row" }, h("span.name", name)),
      cell("bid", bids, seat, [[OUT, t("out")]]),
      bids[seat] === OUT
        ? h("td")
        : cell("tricks", tricks, seat, mayMiss ? [[MISSED, t("missed")]] : []),
    );
  }

  function show() {
    /** @param {Event} event */
    function onchange(event) {
      cards = Number(valueOf(event));
      show();
    }
    fill(
      body,
      cardsField(book, cards, { onchange }),
      table([t("player"), t("bid"), t("tricks")], book.names.map(row)),
      book.game.breaksHook({ ...old, cards, bids }) &&
        h("p.note.missed", { role: "status" }, t("hookBroken", { cards })),
    );
  }

  show();
  const run = () =>
    change(book.with({ round_index: index, bids, tricks, ...(cards !== old.cards && { cards }) }));
  openDialog(t("correctRound", { n: index + 1 }), [body], { label: t("save"), run });
}
