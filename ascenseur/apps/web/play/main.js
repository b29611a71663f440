// The table's page starts here. This module chooses the screen, and draws it from `table`.
//
// `flow.js` changes `table` as news comes from the server, and then calls `redraw`. The browser's
// Back button closes whatever lies over the table, instead of leaving the site.
import { button, draw, drawChanges, focusOn, h, icon } from "common/dom.js";
import { lift } from "common/widgets.js";
import { dock } from "play/dock.js";
import { felt } from "play/felt.js";
import { connect, leaveSetup, stepReview } from "play/flow.js";
import { joiningScreen, refreshPlaces } from "play/joining.js";
import { showMenu } from "play/menu.js";
import { notices, refreshNotices } from "play/notices.js";
import { askingScreen, inviteOnce, isShownToFriends, refreshGuests } from "play/seats.js";
import { refreshSetup, setupScreen } from "play/setup.js";
import { showSheet } from "play/sheet.js";
import { table } from "play/table.js";
import { t } from "play/texts.js";

const SHEET_ICON = "M4 4h16v16H4zM4 9h16M4 14.5h16M10 4v16";
const MENU_ICON = "M4 7h16M4 12h16M4 17h16";

/** @param {import("play/api.js").Game} game @param {import("play/api.js").Frame} frame */
function drawTable(game, frame) {
  const { review } = table;
  const shown = review?.decisions[review.index]?.frame ?? review?.frame ?? frame;
  // Where it does not all fit, as with large text, the hand stays in sight.
  const old = document.querySelector("main.game");
  const fromEnd = old ? old.scrollHeight - old.clientHeight - old.scrollTop : 0;
  const show = old ? drawChanges : draw;
  show(
    h(
      "header.bar",
      h(
        "div",
        h("h1", t("roundOf", { n: shown.round + 1, all: game.handSizes.length })),
        h("small", t("nCards", { n: shown.cards })),
      ),
      lift(game.handSizes, shown.round),
      h(
        "div.tools",
        button("sheet", icon(SHEET_ICON), () => showSheet(game, frame), {
          class: "quiet",
          "aria-label": t("sheet"),
        }),
        button("menu", icon(MENU_ICON), () => showMenu(game), {
          class: "quiet",
          "aria-label": t("menu"),
        }),
      ),
    ),
    notices,
    h("main.game", felt(game, shown), dock(game, frame)),
  );
  const main = /** @type {Element} */ (document.querySelector("main"));
  main.scrollTop = main.scrollHeight - main.clientHeight - fromEnd;
  if (document.activeElement?.matches("body, :disabled")) focusOn(".dock :is(.primary, .legal)");
}

/** @type {unknown[]} What the form on the screen was made from. */
let formSource = [];

/**
 * Draws a form only once, so that news does not disturb whoever is filling it in.
 * @param {string} title
 * @param {() => HTMLElement} build
 */
function drawForm(title, build) {
  const source = [title, document.documentElement.lang, table.setup];
  if (source.every((part, index) => part === formSource[index])) return;
  formSource = source;
  draw(h("header", h("h1", `Ascenseur · ${title}`)), notices, h("main", build()));
}

function drawScreen() {
  const { game, frame, setup, news } = table;
  if (news?.askingNumber) {
    const number = news.askingNumber;
    return drawForm(t("hostsCode"), () => askingScreen(number));
  }
  if (setup && news?.table) {
    const lineup = news.table;
    drawForm(t("newGame"), () => setupScreen(setup, lineup));
    return refreshSetup(setup, lineup);
  }
  if (news && !news.isHost && !game) {
    drawForm(t("joinTable"), joiningScreen);
    return refreshPlaces();
  }
  formSource = [];
  inviteOnce();
  if (game && frame && !isShownToFriends()) drawTable(game, frame);
  else draw(h("header", h("h1", "Ascenseur")), notices);
}

/** Gives the function that closes the topmost thing over the table, or null if there is none. */
function wayBack() {
  const dialog = [...document.querySelectorAll("dialog")].at(-1);
  if (dialog) return () => dialog.close();
  if (table.setup && table.game) return leaveSetup;
  if (table.review) return () => stepReview(null);
  return null;
}

/** Adds a spare history entry for the Back button to use up, if there is something to close. */
function prepareBack() {
  if (wayBack() && !history.state?.isSpare) history.pushState({ isSpare: true }, "");
}

addEventListener("popstate", () => {
  if (history.state?.isSpare) return; // Forward was pressed
  const close = wayBack();
  // With nothing to close, the entry was left over, and the person does mean to leave.
  if (close) close();
  else history.back();
});

function redraw() {
  refreshGuests();
  refreshNotices();
  drawScreen();
  prepareBack();
}

addEventListener("dialogs", redraw);
table.redraw = redraw;
redraw();
connect();
