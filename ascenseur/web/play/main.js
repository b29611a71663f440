// The table in a browser: which screen is shown.
import { button, draw, h, icon } from "common/dom.js";
import { lift } from "common/widgets.js";
import { showMenu, showSheet } from "play/dialogs.js";
import { dock } from "play/dock.js";
import { felt } from "play/felt.js";
import { chooseGame, resume, table } from "play/flow.js";
import { setupScreen } from "play/setup.js";
import { t } from "play/texts.js";

/** @param {import("play/api.js").Game} game @param {import("play/api.js").Frame} frame */
function drawTable(game, frame) {
  const shown = table.review?.decisions[table.review.index]?.frame ?? frame;
  const disabled = table.isBusy;
  draw(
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
          { class: "quiet", disabled, "aria-label": t("sheet") },
        ),
        button("menu", icon("M4 7h16M4 12h16M4 17h16"), showMenu, {
          class: "quiet",
          disabled,
          "aria-label": t("menu"),
        }),
      ),
    ),
    h("main.game", felt(game, shown), dock(game, frame)),
  );
}

table.redraw = () => {
  const { game, frame, choices, problem } = table;
  if (choices)
    draw(
      h("header", h("h1", `Ascenseur · ${t("newGame")}`)),
      h("main", h("p.problem", { role: "alert" }, problem), setupScreen(choices)),
    );
  else if (game && frame) drawTable(game, frame);
  else if (problem) drawProblem(problem);
};

/** @param {string} problem */
function drawProblem(problem) {
  draw(
    h("header", h("h1", "Ascenseur")),
    h(
      "main",
      h("p.problem", { role: "alert" }, problem),
      h(
        "div.buttons",
        button("new", t("newGame"), chooseGame),
        button("again", t("tryAgain"), resume, { class: "primary" }),
      ),
    ),
  );
}

resume();
