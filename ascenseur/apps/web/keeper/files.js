// Games as files: exporting one or all, and opening them without counting any game twice.
import { button, h } from "common/dom.js";
import { Refusal } from "common/engine.js";
import { openDialog, saveFile } from "common/widgets.js";
import { Book, newIdentity } from "keeper/book.js";
import { copyQuestion } from "keeper/copies.js";
import { attempt, go, load, resume, session } from "keeper/session.js";
import { askForLastingStorage, bookOf, games, keep, storage, textOf } from "keeper/shelf.js";
import { t } from "keeper/texts.js";

const MOST_MEGABYTES = 20;
const ALL = { format: "ascenseur-scores", version: 1 };

/** @param {string} name @param {string} text */
const saveJson = (name, text) =>
  saveFile(`${name}.json`, new Blob([text, "\n"], { type: "application/json" }));

/** @param {Date} date */
const day = (date) => date.toLocaleDateString("sv");

/**
 * One that cannot be read here goes as it is.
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
  const all = games().map(({ id }) => parsed(exportedText(id)) ?? exportedText(id));
  saveJson(`ascenseur-all-${day(new Date())}`, JSON.stringify({ ...ALL, games: all }));
}

export const exportAllButton = () =>
  button("export-all", t("exportAll"), downloadAll, { disabled: !games().length });

export const storageWarning = () =>
  !storage.isLasting &&
  h("section.fleeting", h("p.note", t("notLasting")), h("div.buttons", exportAllButton()));

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/**
 * A wrong guess at the encoding would spoil the names for good.
 * @param {File} file
 */
async function textIn(file) {
  if (file.size > MOST_MEGABYTES * 1e6) throw new Refusal(t("tooLarge", { n: MOST_MEGABYTES }));
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal(t(/\.json$/i.test(file.name) ? "notText" : "notAScore"));
  }
}

/**
 * The games of a file that can be read, and a word on the others.
 * @param {string} text
 */
function booksIn(text) {
  const data = parsed(text);
  if (data?.format !== ALL.format) return { books: [Book.parse(text)], problem: "" };
  if (data.version > ALL.version) throw new Refusal(t("tooNew"));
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
  const { books, problem } = booksIn(await textIn(file));
  const shelved = games().flatMap(({ book }) => (book instanceof Book ? [book] : []));
  const copies = books.map((book, index) => ({
    book,
    kept: shelved.find((old) => book.isCopyOf(old)),
    fieldName: `copy-${index}`,
  }));
  const questions = copies.flatMap(({ book, kept, fieldName }) =>
    kept && !book.holdsAllOf(kept) ? [copyQuestion(fieldName, kept, book)] : [],
  );

  /** @param {FormData} answers a copy that was not asked about holds all that the browser's does */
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
