// Games as files: exporting one or all, and opening them without counting any game twice.
import { button, field, h, select } from "common/dom.js";
import { Refusal } from "common/engine.js";
import { dateText, listed } from "common/language.js";
import { openDialog, saveFile } from "common/widgets.js";
import { Book, newIdentity } from "keeper/book.js";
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

/** @param {File} file */
export async function openFile(file) {
  const { books, problem } = booksIn(await textIn(file));
  const shelved = games().flatMap(({ book }) => (book instanceof Book ? [book] : []));
  const copies = books.map((book) => ({ book, kept: shelved.find((old) => book.isCopyOf(old)) }));
  const differing = copies.filter(({ book, kept }) => kept && !book.holdsAllOf(kept));

  /** @param {boolean} keepsBoth */
  function shelve(keepsBoth) {
    const ids = copies.map((copy) => {
      const { book, kept } = copy;
      const date = book.identity.date ?? newIdentity(new Date(file.lastModified)).date;
      const isApart = keepsBoth && differing.includes(copy);
      const own = book.identity.id;
      const id = own && textOf(own) === null ? own : newIdentity(new Date(date)).id;
      return keep(book.knownAs(kept && !isApart ? kept.identity : { id, date }));
    });
    askForLastingStorage();
    if (ids.length === 1 && !problem) return resume(ids[0]);
    load(session.id);
    if (!problem) return go("past");
    throw new Refusal(problem);
  }

  if (!differing.length) return shelve(false);
  const lines = differing.map(({ kept }) =>
    h("p", `${dateText(kept?.identity.date)}: ${listed(kept?.names ?? [])}`),
  );
  const options = /** @type {const} */ (["replaceCopy", "keepBoth"]).map((key) => [key, t(key)]);
  openDialog(t("otherCopy"), [lines, field(t("whichCopy"), select("copy", options, null))], {
    label: t("open"),
    run: (data) => attempt(() => shelve(data.get("copy") === "keepBoth")),
  });
}
