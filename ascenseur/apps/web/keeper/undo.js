// Undoing and redoing, one action at a time, each by its name.
import { button, h, icon, signedPoints } from "common/dom.js";
import { confirmFirst } from "common/widgets.js";
import { MISSED, partsOf } from "keeper/scored-game.js";
import { change, session } from "keeper/session.js";
import { t } from "keeper/texts.js";

/** @typedef {import("keeper/book.js").Book} Book */

const UNDO_ICON = "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3";
const REDO_ICON = "m15 5 5 5-5 5M20 10H10a5 5 0 0 0 0 10h3";

/**
 * Describes the book's last entry: the one number that it added, or a correction.
 * @param {Book} book
 * @param {import("keeper/scored-game.js").Entry} entry
 */
function describeEntry(book, entry) {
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
  if (part === "bids") return t("stepBid", { name, n });
  return t(n === MISSED ? "stepMissed" : "stepTricks", { name, n });
}

/**
 * Describes the latest action.
 * @param {Book} book
 */
function describeLastStep(book) {
  const [part] = partsOf(book.entries[book.entries.length - 1]);
  const name = "seat" in part ? book.names[part.seat] : "";
  switch (part.kind) {
    case undefined:
      return describeEntry(book, part);
    case "adjust":
      return `${name} ${signedPoints(part.points)}`;
    case "amend":
      return t("stepAmend");
    case "join":
      return t("stepJoin", { name });
    case "presence":
      return t(part.plays ? "stepBack" : "stepOut", { name });
    case "dealer":
      return t("stepDealer", { name });
    case "plan":
      if (part.action === "skip") return t("stepSkip", { n: part.round_index + 1 });
      return t(part.action === "end" ? "stepEnd" : "stepRounds");
    case "rename":
      return t("stepRename");
  }
}

/** @param {Book} book */
function undoButton(book) {
  const step = book.entries.length ? describeLastStep(book) : "";

  function undo() {
    const takeBack = () => change(book.undone(), [...session.undone, book]);
    const reopensOldGame = !session.hasBeenUnfinished && book.undone().game.now !== null;
    if (!reopensOldGame) return takeBack();
    confirmFirst(t("reopenGame"), t("reopenNote", { step }), t("reopen"), takeBack);
  }

  return button("undo", [icon(UNDO_ICON), t("undo")], undo, { disabled: !step, title: step });
}

function redoButton() {
  const book = session.undone.at(-1);
  const redo = () => book && change(book, session.undone.slice(0, -1));
  return button("redo", [icon(REDO_ICON), t("redo")], redo, { disabled: !book });
}

/**
 * Draws Undo, what was last undone, and Redo. The bar is always there and always of one size, so
 * that a finger can stay on either button.
 * @param {Book} book
 */
export function stepsBar(book) {
  const undone = session.undone.at(-1);
  const status = undone && t("undone", { step: describeLastStep(undone) });
  return h("div.steps", undoButton(book), h("p.undone", { role: "status" }, status), redoButton());
}
