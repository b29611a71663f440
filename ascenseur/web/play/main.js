// The table in a browser: which screen is shown.
import { button, draw, drawChanges, fill, focusOn, h, icon } from "common/dom.js";
import { lift } from "common/widgets.js";
import { showMenu, showSheet } from "play/dialogs.js";
import { dock } from "play/dock.js";
import { felt } from "play/felt.js";
import { chooseGame, connect, tryAgain } from "play/flow.js";
import { joiningScreen, refreshPlaces } from "play/joining.js";
import { refusalText } from "play/refusals.js";
import { inviteOnce, refreshGuests } from "play/seats.js";
import { setupScreen } from "play/setup.js";
import { isCurrent, table } from "play/table.js";
import { t } from "play/texts.js";

const trouble = h("div.trouble", { role: "alert" });

function showTrouble() {
  const isStuck = table.news?.isStuck && isCurrent() && !table.setup;
  const text = table.problem || table.outage || (isStuck ? refusalText("stuck") : "");
  const lacksSetup = table.problem && table.news?.isHost && !table.game && !table.setup;
  const again = (isStuck && tryAgain) || (lacksSetup && chooseGame);
  fill(trouble, text && [h("p.problem", text), again && button("again", t("tryAgain"), again)]);
}

/** @param {import("play/api.js").Game} game @param {import("play/api.js").Frame} frame */
function drawTable(game, frame) {
  const shown = table.review?.decisions[table.review.index]?.frame ?? frame;
  // Where it does not all fit, as with large text, the hand stays in sight.
  const old = document.querySelector("main.game");
  const fromEnd = old ? old.scrollHeight - old.clientHeight - old.scrollTop : 0;
  (old ? drawChanges : draw)(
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
        button(
          "sheet",
          icon("M4 4h16v16H4zM4 9h16M4 14.5h16M10 4v16"),
          () => showSheet(game, frame),
          { class: "quiet", "aria-label": t("sheet") },
        ),
        button("menu", icon("M4 7h16M4 12h16M4 17h16"), () => showMenu(game), {
          class: "quiet",
          "aria-label": t("menu"),
        }),
      ),
    ),
    trouble,
    h("main.game", felt(game, shown), dock(game, frame)),
  );
  const main = /** @type {Element} */ (document.querySelector("main"));
  main.scrollTop = main.scrollHeight - main.clientHeight - fromEnd;
  if (document.activeElement?.matches("body, :disabled")) focusOn(".dock :is(.primary, .legal)");
}

/** @type {unknown[]} What the form on the screen was made from. */
let formSource = [];

/**
 * A form is drawn once, so that news does not disturb whoever is filling it in.
 * @param {string} title
 * @param {() => HTMLElement} build
 */
function drawForm(title, build) {
  const source = [title, document.documentElement.lang, table.setup];
  if (source.every((part, index) => part === formSource[index])) return;
  formSource = source;
  draw(h("header", h("h1", `Ascenseur · ${title}`)), trouble, h("main", build()));
}

function redraw() {
  const { game, frame, setup, news } = table;
  showTrouble();
  refreshGuests();
  if (setup) return drawForm(t("newGame"), () => setupScreen(setup));
  if (news && !news.isHost && !game) {
    drawForm(t("joinTable"), joiningScreen);
    return refreshPlaces();
  }
  formSource = [];
  if (!game || !frame) return draw(h("header", h("h1", "Ascenseur")), trouble);
  drawTable(game, frame);
  inviteOnce();
}

table.redraw = redraw;
redraw();
connect();
