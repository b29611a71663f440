// Rounds that need more cards than the deck has.
import { button, h } from "common/dom.js";
import { change, session } from "keeper/session.js";
import { notes } from "keeper/shelf.js";
import { t } from "keeper/texts.js";

/** @param {import("keeper/book.js").Book} book */
export function shortDeckNote(book) {
  const { game } = book;
  const plan = game.withinDeck();
  if (!plan) return null;
  const largest = Math.max(...game.deals.slice(plan.round_index).map(({ cards }) => cards));
  const n = largest * game.isPresent.filter(Boolean).length;
  const { enoughCards } = notes.get();
  if (enoughCards.id === session.id && enoughCards.cards >= n) return null;
  function leave() {
    notes.set({ enoughCards: { id: session.id, cards: n } });
    session.redraw();
  }
  const most = Math.max(...plan.deals.map(({ cards }) => cards));
  return h(
    "section.short-deck",
    h("p", { role: "status" }, t("shortDeck", { n, deck: book.rules.all.deck })),
    h(
      "div.buttons",
      button("enough", t("leaveRounds"), leave),
      button("lower", t("lowerRounds", { n: most }), () => change(book.with(plan)), {
        class: "primary",
      }),
    ),
  );
}
