// Undoing and redoing, one action at a time, each by its name.
import { button, h, icon, points } from "common/dom.js";
import { confirmFirst } from "common/widgets.js";
import { MISSED, partsOf } from "keeper/scored-game.js";
import { change, session } from "keeper/session.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/book.js").Book} Book */

/** @param {Book} book @param {import("keeper/scored-game.js").Entry} entry its last */
function entered(book, entry) {
  const before = book.undone().game;
  const old = before.rounds[entry.round_index];
  const changed = /** @type {const} */ (["bids", "tricks"]).flatMap((part) =>
    book.names
      .map((name, seat) => ({ name, part, n: entry[part][seat], was: old[part][seat] }))
      .filter(({ n, was }) => n !== was),
  );
  if (old !== before.now || changed.length !== 1 || changed[0].n === null)
    return t("stepCorrection", { n: entry.round_index + 1 });
  const [{ name, part, n }] = changed;
  return t(part === "bids" ? "stepBid" : n === MISSED ? "stepMissed" : "stepTricks", { name, n });
}

/**
 * The latest action, in words.
 * @param {Book} book
 */
function lastStep(book) {
  const [part] = partsOf(book.entries[book.entries.length - 1]);
  const name = "seat" in part ? book.names[part.seat] : "";
  switch (part.kind) {
    case undefined:
      return entered(book, part);
    case "adjust":
      return `${name} ${points(part.points, true)}`;
    case "amend":
      return t("stepAmend");
    case "join":
      return t("stepJoin", { name });
    case "presence":
      return t(part.plays ? "stepBack" : "stepOut", { name });
    case "dealer":
      return t("stepDealer", { name });
    case "plan":
      return t(part.deals.length ? "stepRounds" : "stepEnd");
  }
}

/** @param {Book} book */
export function undoButton(book) {
  const step = book.entries.length ? lastStep(book) : "";
  const undo = () => change(book.undone(), [...session.undone, book]);
  const reopen = () => confirmFirst(t("reopenGame"), t("reopenNote", { step }), t("undo"), undo);
  return button(
    "undo",
    [icon("M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3"), t("undo")],
    session.hasBeenOn || !book.undone().game.now ? undo : reopen,
    { class: "undo", disabled: !step, title: step },
  );
}

/** What was last undone, and the way to put it back. */
export function redoBar() {
  const book = session.undone.at(-1);
  return (
    book &&
    h(
      "div.bar.undone",
      h("p.note", { role: "status" }, t("undone", { step: lastStep(book) })),
      button(
        "redo",
        [icon("m15 5 5 5-5 5M20 10H10a5 5 0 0 0 0 10h3"), t("redo")],
        () => change(book, session.undone.slice(0, -1)),
        { class: "undo" },
      ),
    )
  );
}
