// The host's view of the guests: the code that invites them, and who holds each seat.
import { button, fill, h } from "common/dom.js";
import { Refusal } from "common/engine.js";
import { confirmFirst, openDialog } from "common/widgets.js";
import { ask } from "play/api.js";
import { arrange } from "play/flow.js";
import { isCurrent, table } from "play/table.js";
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").Person} Person */

/** @param {Person} person */
export function stateOf({ isFree, isHere, hasStandIn }) {
  const states = [isFree ? t("free") : !isHere && t("offline"), hasStandIn && t("botPlays")];
  return states.filter(Boolean).join(", ");
}

/** @param {Person} guest */
function row(guest) {
  const { seat, isFree, hasStandIn } = guest;
  const name = guest.name || t("seatN", { n: seat + 1 });
  const change = (/** @type {string} */ how) => () => arrange("seat", { seat, change: how });
  const free = () => confirmFirst(name, t("freeSeatNote"), t("freeSeat"), change("free"));
  return h(
    "div.guest",
    h("p", h("b", name), " · ", stateOf(guest) || t("here")),
    h(
      "div.buttons",
      hasStandIn
        ? button(`give-back-${seat}`, t("giveBack"), change("give-back"))
        : button(`stand-in-${seat}`, t("standIn"), change("stand-in")),
      !isFree && button(`free-${seat}`, t("freeSeat"), free),
    ),
  );
}

let listed = "";

/** Keep the dialog up with the news, if it is open. */
export function refreshGuests() {
  const list = document.querySelector("dialog .guests");
  const guests = table.news?.people.filter(({ isHost }) => !isHost) ?? [];
  const state = JSON.stringify([guests, table.problem]);
  if (!list || (list.childElementCount && state === listed)) return;
  listed = state;
  fill(list, h("p.problem", { role: "alert" }, table.problem), guests.map(row));
}

let invitedTo = "";

/** The host is shown the code on coming to a game whose seats wait for people. */
export function inviteOnce() {
  const { news, game } = table;
  if (!news?.isHost || !game || !isCurrent() || invitedTo === game.id) return;
  invitedTo = game.id;
  if (news.people.some(({ isFree, hasStandIn }) => isFree && !hasStandIn)) showSeats();
}

export async function showSeats() {
  const code = h("div.invitation");
  openDialog(t("seats"), [code, h("div.guests")]);
  refreshGuests();
  try {
    const invitation = await ask("invitation");
    fill(
      code,
      invitation && h("img", { src: invitation.code, alt: t("qrCode") }),
      h("p.note", t(invitation ? "scanThis" : "needsLan"), " ", h("code", invitation?.address)),
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    fill(code, h("p.problem", error.message));
  }
}
