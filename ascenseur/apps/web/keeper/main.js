// The score keeper starts here. This module chooses the screen, and listens to the browser.
//
// A game is an immutable `Book`. A tap makes a new one, which `session.js` saves, and then the
// whole screen is drawn again. The address's hash names the screen.
import { button, draw, focusOn, h, icon, speak } from "common/dom.js";
import { applyPreferences } from "common/language.js";
import { closeDialog, showLatestRounds, winnersLine } from "common/widgets.js";
import { chart } from "keeper/chart.js";
import { download, storageWarning } from "keeper/files.js";
import { historyScreen } from "keeper/history.js";
import { menuScreen } from "keeper/menu.js";
import { sheet, standings } from "keeper/results.js";
import { pad, roundHeader, roundTable, shortDeckNote, typeOnPad } from "keeper/round.js";
import { catchUp, go, load, session } from "keeper/session.js";
import { setupScreen } from "keeper/setup.js";
import { notes, storage, unsaved } from "keeper/shelf.js";
import { t } from "keeper/texts.js";
import { stepsBar } from "keeper/undo.js";

/** @typedef {import("keeper/book.js").Book} Book */
/** @typedef {import("common/dom.js").Child} Child */
/** @typedef {{header: Child | Child[], body: Child | Child[], pad?: Child[], side?: Child[]}} Screen */

const ICONS = {
  round: "M8 3h8a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2m4 6 2 3-2 3-2-3z",
  standings: "M9 20V6h6v14M9 11H3v9h18v-6h-6",
  sheet: "M4 4h16v16H4zM4 9h16M4 14.5h16M10 4v16",
  chart: "M4 4v16h16M8 15l4-5 3 2 5-6",
  new: "M12 5v14M5 12h14",
  past: "M12 3a9 9 0 1 0 .1 0M12 7v5l3 2",
  more: "M4 7h16M4 12h16M4 17h16",
};

/** @param {string} text */
const title = (text) => h("h1", { tabindex: -1 }, text);

/** @param {Book} book @returns {Screen} */
function roundScreen(book) {
  const { now } = book.game;
  const { winners } = book;
  if (now)
    return {
      header: roundHeader(book, now),
      body: [shortDeckNote(book), roundTable(book, now)],
      pad: [pad(book, now), stepsBar(book)],
      side: [standings(book), chart(book)],
    };
  const result = winners.length ? winnersLine(winners) : t("gameOver");
  speak(result);
  return {
    header: [h("p.over", winners.length > 0 && `★ ${t("gameOver")}`), title(result)],
    body: [standings(book), h("div.unless-aside", chart(book)), storageWarning()],
    pad: [
      h(
        "div.pad",
        h("p.problem", { role: "alert" }, session.problem),
        h(
          "div.buttons",
          button("export", t("exportShort"), () => download(session.id)),
          button("new", t("newGame"), () => go("new"), { class: "primary" }),
        ),
      ),
      stepsBar(book),
    ],
    side: [chart(book)],
  };
}

/** @param {string} name @param {Book | null} book @returns {Screen} */
function screenOf(name, book) {
  if (name === "more") return { header: title(t("more")), body: menuScreen(book) };
  if (name === "past") return { header: title(t("pastGames")), body: historyScreen() };
  if (name === "new" || !book)
    return { header: title(`Ascenseur · ${t("newGame")}`), body: setupScreen() };
  if (name === "standings") return { header: title(t(name)), body: standings(book) };
  if (name === "sheet") return { header: title(t(name)), body: sheet(book) };
  if (name === "chart") return { header: title(t(name)), body: [chart(book), standings(book)] };
  return roundScreen(book);
}

/** @param {string} current @param {Book | null} book */
function tabs(current, book) {
  /** @type {(keyof ICONS)[]} */
  const names = book ? ["round", "standings", "sheet", "chart", "more"] : ["new", "past", "more"];
  return h(
    "nav",
    names.map((name) =>
      h(
        "a",
        { href: `#${name}`, "data-key": `tab-${name}`, "aria-current": name === current && "page" },
        icon(ICONS[name]),
        t(name),
      ),
    ),
  );
}

const cannotSave = () =>
  h(
    "div.warning",
    { role: "alert" },
    h("p", t("cannotSave")),
    button("rescue", t("exportShort"), () => [...unsaved.keys()].forEach(download)),
  );

/** What was last drawn. The scroll position is kept only when the same screen is redrawn. */
let drawn = "";

function redraw() {
  const { book } = session;
  const name = location.hash.slice(1) || (book ? "round" : "new");
  const screen = screenOf(name, book);
  const drawing = `${name} ${session.id} ${book?.game.now ? "on" : "over"}`;
  const isSameScreen = drawing === drawn;
  drawn = drawing;
  const scrollers = () => [...document.querySelectorAll("main, .scroll")];
  const scrolled = scrollers().map((each) => ({ left: each.scrollLeft, top: each.scrollTop }));
  const wasInPad = document.activeElement?.closest(".pad");
  const main = h("main", screen.body);
  draw(
    h("header", screen.header),
    unsaved.size > 0 && cannotSave(),
    !screen.pad && h("p.problem.banner", { role: "alert" }, session.problem),
    h("div.columns", h("div.column", main, screen.pad), screen.side && h("aside", screen.side)),
    tabs(name, book),
  );
  if (isSameScreen) {
    scrollers().forEach((each, index) => each.scrollTo(scrolled[index]));
  } else {
    showLatestRounds(main);
  }
  if (!session.problem)
    document.querySelector(".pad > .buttons, .keys")?.scrollIntoView({ block: "nearest" });
  if (wasInPad && document.activeElement === document.body) focusOn(".pad .keys button");
  main.querySelector(".short-deck, .turn")?.scrollIntoView({ block: "nearest" });
}

/** Browsers install a page, and keep it for offline use, only from a web host. */
function offerToInstall() {
  if (location.protocol === "file:") return;
  document.head.append(
    h("link", { rel: "manifest", href: "manifest.webmanifest", crossorigin: "use-credentials" }),
    h("link", { rel: "apple-touch-icon", href: "icon-192.png" }),
  );
  navigator.serviceWorker?.register("service-worker.js").catch(console.warn);
}

addEventListener("hashchange", () => {
  session.problem = "";
  closeDialog();
  redraw();
  focusOn("h1");
});
addEventListener("storage", (event) => {
  applyPreferences();
  const isNews = event.key === "ascenseur-preferences" || location.hash === "#past";
  if (!catchUp() && isNews) redraw();
});
addEventListener("pageshow", catchUp);
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
addEventListener("keydown", typeOnPad);

session.redraw = redraw;
load(notes.get().current);
redraw();
offerToInstall();
navigator.storage?.persisted().then((isLasting) => {
  storage.isLasting = isLasting;
  if (isLasting) document.querySelector(".fleeting")?.remove();
});
