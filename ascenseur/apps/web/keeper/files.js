// Games as files: exporting one or all, and opening them without counting any game twice.
//
// A game in a file may be a copy of a game that the browser has. The file's copy replaces the
// browser's unasked only if nothing would be lost. Otherwise the person chooses which to keep.
import { button, h, points } from "common/dom.js";
import { Refusal } from "common/engine.js";
import { dateText, listed } from "common/language.js";
import { openDialog, saveFile } from "common/widgets.js";
import { Book, newIdentity } from "keeper/book.js";
import { attempt, go, load, resume, session } from "keeper/session.js";
import { askForLastingStorage, bookOf, games, keep, storage, textOf } from "keeper/shelf.js";
import { t } from "keeper/texts.js";

const MOST_MEGABYTES = 20;
const SEVERAL_GAMES = { format: "ascenseur-scores", version: 1 };

/** @param {string} name @param {string} text */
const saveJson = (name, text) =>
  saveFile(`${name}.json`, new Blob([text, "\n"], { type: "application/json" }));

/**
 * Writes a date as 2027-01-31, which happens to be the Swedish way.
 * @param {Date} date
 */
const day = (date) => date.toLocaleDateString("sv");

/**
 * Gives a game's file. A game that cannot be read here is exported as it was stored.
 * @param {string} id
 */
function exportedText(id) {
  const book = bookOf(id);
  return book instanceof Book ? book.text : (textOf(id) ?? "");
}

/** @param {string} id */
export function download(id) {
  const date = games().find((game) => game.id === id)?.date ?? new Date();
  saveJson(`ascenseur-${day(date)}`, exportedText(id));
}

export function downloadAll() {
  const all = games().map(({ id }) => parseOrNull(exportedText(id)) ?? exportedText(id));
  saveJson(`ascenseur-all-${day(new Date())}`, JSON.stringify({ ...SEVERAL_GAMES, games: all }));
}

export const exportAllButton = () =>
  button("export-all", t("exportAll"), downloadAll, { disabled: !games().length });

export const storageWarning = () =>
  !storage.isLasting &&
  h("section.fleeting", h("p.note", t("notLasting")), h("div.buttons", exportAllButton()));

/** @param {string} text */
function parseOrNull(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/**
 * Reads a file as UTF-8 or refuses it, since a wrong guess at the encoding would spoil the names.
 * @param {File} file
 */
async function readText(file) {
  if (file.size > MOST_MEGABYTES * 1e6) throw new Refusal(t("tooLarge", { n: MOST_MEGABYTES }));
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal(t(/\.json$/i.test(file.name) ? "notText" : "notAScore"));
  }
}

/**
 * Gives the games of a file that can be read, and a message about any that cannot.
 * @param {string} text
 */
function parseBooks(text) {
  const data = parseOrNull(text);
  if (data?.format !== SEVERAL_GAMES.format) return { books: [Book.parse(text)], problem: "" };
  if (data.version > SEVERAL_GAMES.version) throw new Refusal(t("tooNew"));
  if (!Array.isArray(data.games)) throw new Refusal(t("notAScore"));
  const books = [];
  let cause = "";
  for (const game of data.games) {
    try {
      books.push(Book.parse(JSON.stringify(game)));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      cause = error.message;
    }
  }
  const n = data.games.length - books.length;
  return { books, problem: cause && `${t("notOpened", { n })} ${cause}` };
}

/**
 * Put a game from a file on the shelf.
 * @param {Book} book
 * @param {Book | undefined} kept this browser's copy of that game, if it has one
 * @param {string} which of the two to keep: "browser", "file" or "both"
 * @param {File} file
 * @returns {string} the id of the game to show
 */
function shelve(book, kept, which, file) {
  if (kept && which === "browser") return String(kept.identity.id);
  if (kept && which === "file") return keep(book.knownAs(kept.identity));
  const date = book.identity.date ?? newIdentity(new Date(file.lastModified)).date;
  const ownId = book.identity.id;
  const id = ownId && textOf(ownId) === null ? ownId : newIdentity(new Date(date)).id;
  return keep(book.knownAs({ id, date }));
}

/** @param {File} file */
export async function openFile(file) {
  const { books, problem } = parseBooks(await readText(file));
  const shelved = games().flatMap(({ book }) => (book instanceof Book ? [book] : []));
  const copies = books.map((book, index) => ({
    book,
    kept: shelved.find((old) => book.isCopyOf(old)),
    fieldName: `copy-${index}`,
  }));
  const questions = copies.flatMap(({ book, kept, fieldName }) =>
    kept && !book.holdsAllOf(kept) ? [copyQuestion(fieldName, kept, book)] : [],
  );

  /** @param {FormData} answers where nothing was asked, the file's copy is safe to keep */
  function shelveAll(answers) {
    const ids = copies.map(({ book, kept, fieldName }) =>
      shelve(book, kept, String(answers.get(fieldName) ?? "file"), file),
    );
    askForLastingStorage();
    if (ids.length === 1 && !problem) return resume(ids[0]);
    load(session.id);
    if (!problem) return go("past");
    throw new Refusal(problem);
  }

  if (!questions.length) return shelveAll(new FormData());
  openDialog(t("otherCopy"), questions, {
    label: t("open"),
    run: (answers) => attempt(() => shelveAll(answers)),
  });
}

/**
 * Says how far a copy has come, and its totals.
 * @param {Book} book
 */
function summary(book) {
  const { finished, deals } = book.game;
  const totals = book.standings.map(({ name, total }) => `${name} ${points(total)}`);
  return `${t("roundsPlayed", { n: finished.length, all: deals.length })} · ${listed(totals)}`;
}

/**
 * Asks which copy of one game to keep. The answer that is ticked at first loses nothing.
 * @param {string} name of the form's field, whose value is "browser", "file" or "both"
 * @param {Book} kept the browser's copy
 * @param {Book} opened the file's copy
 */
function copyQuestion(name, kept, opened) {
  const safest = kept.holdsAllOf(opened) ? "browser" : "both";

  /** @param {string} value @param {string} label @param {string} [note] */
  const option = (value, label, note) =>
    h(
      "label.tick",
      h("input", { type: "radio", name, value, checked: value === safest }),
      h("span", h("b", label), h("p.note", note)),
    );

  return h(
    "fieldset.copies",
    h("legend.note", `${dateText(kept.identity.date)} · ${t("whichCopy")}`),
    option("browser", t("keepOwn"), summary(kept)),
    option("file", t("replaceCopy"), summary(opened)),
    option("both", t("keepBoth")),
  );
}
