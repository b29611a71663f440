// The games that have been put away: looking at them, going on with one, and deleting one.
import { button, fill, h, points } from "common/dom.js";
import { dateText, listed } from "common/language.js";
import { rulesLine } from "common/rules-words.js";
import { confirmFirst, openDialog, saveFile, showLatestRounds } from "common/widgets.js";
import { ask, fetchBlob } from "play/api.js";
import { attempt, changeGame } from "play/flow.js";
import { scoreSheet } from "play/sheet.js";
import { seatNames, table } from "play/table.js";
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").Earlier} Earlier */

const ALONE_AMONG_BOTS = "You"; // the name that the server gives such a person

/** @param {Earlier} game */
const namesOf = ({ names }) => seatNames(names, [], names.indexOf(ALONE_AMONG_BOTS));

/** @param {Earlier} game */
const scores = (game) =>
  listed(namesOf(game).map((name, seat) => `${name}: ${points(game.totals[seat])}`));

/** @param {Earlier} game */
function progress({ date, sheet, rounds }) {
  const isOver = sheet.length === rounds;
  const stage = isOver ? t("finished") : t("roundOf", { n: sheet.length + 1, all: rounds });
  return `${dateText(date)} · ${stage}`;
}

/** @param {Earlier} game */
function showDetails(game) {
  const dialog = openDialog(progress(game), [
    h("div.beside-sheet", h("p.note", rulesLine(game.rules)), h("p.note", t("sheetKey"))),
    scoreSheet(namesOf(game), game.sheet, (round) => round + 1),
  ]);
  showLatestRounds(dialog);
}

/** @param {Earlier} game */
function reopen(game) {
  const isGameOn = table.news?.game?.winners.length === 0;
  const note = t(isGameOn ? "setAsideNote" : "reopenNote");
  confirmFirst(scores(game), note, t("open"), () => changeGame("earlier", { file: game.file }));
}

/** @param {Earlier} game */
const download = ({ file }) =>
  attempt(async () =>
    saveFile(file, await fetchBlob(`earlier/record?file=${encodeURIComponent(file)}`)),
  );

/** @param {Earlier} game @param {() => Promise<void>} listAgain */
function row(game, listAgain) {
  const { file, stamp, isRecord, botsToName } = game;
  async function remove() {
    try {
      await ask("earlier/delete", { file, stamp });
    } finally {
      await listAgain();
    }
  }
  const confirmRemoval = () =>
    confirmFirst(t("deleteGame"), `${progress(game)} · ${scores(game)}`, t("remove"), remove);
  const isBarred = botsToName.length > 0;
  return h(
    "div.earlier",
    h("p", scores(game)),
    h("p.note", progress(game)),
    h("p.note", rulesLine(game.rules)),
    isBarred && h("p.note.missed", t("nameTheBots"), " ", h("code", botsToName.join(" · "))),
    h(
      "div.buttons",
      button(`delete-${file}`, t("remove"), confirmRemoval),
      button(`sheet-${file}`, t("sheet"), () => showDetails(game)),
      isRecord
        ? button(`download-${file}`, t("download"), () => download(game))
        : button(`reopen-${file}`, t("open"), () => reopen(game), { disabled: isBarred }),
    ),
  );
}

/** @param {{earlier: Earlier[]}} setup whose list it keeps up to date */
export function earlierSection(setup) {
  const section = h("section");

  function show() {
    section.hidden = !setup.earlier.length;
    const rows = setup.earlier.map((game) => row(game, listAgain));
    fill(section, h("h2", t("earlierGames")), rows);
  }

  async function listAgain() {
    setup.earlier = await ask("earlier");
    show();
  }

  show();
  return section;
}
