// The host's view of the guests: the code that invites them, who waits, and who holds each seat.
// The same dialog lists the host's other devices, and those that ask to be one.
import { button, fill, h } from "common/dom.js";
import { Refusal } from "common/engine.js";
import { confirmFirst, form, openDialog } from "common/widgets.js";
import { ask } from "play/api.js";
import { arrange } from "play/flow.js";
import { isCurrent, seatNames, table } from "play/table.js";
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").News} News */
/** @typedef {import("play/api.js").Person} Person */

/** Says whether friends may be scanning the screen's code. No card is drawn meanwhile. */
export const isShownToFriends = () => document.querySelector("dialog .invitation") !== null;

/**
 * Says why a person is not playing, or gives "" if they are.
 * @param {Person} person
 */
export function stateOf({ isFree, isHere, hasStandIn }) {
  const states = [isFree ? t("free") : !isHere && t("offline"), hasStandIn && t("botPlays")];
  return states.filter(Boolean).join(", ");
}

/** @param {Person} guest @param {string} name */
function guestRow(guest, name) {
  const { seat, isFree, hasStandIn } = guest;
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

/**
 * Lists the seats that the host can give away: the free ones, and those in which a bot plays.
 * @param {News} news
 */
function seatsToGive({ game, names, people }) {
  if (!game || game.winners.length) return [];
  return [...names.keys()].filter((seat) => {
    const person = people.find((each) => each.seat === seat);
    return !person || person.isFree || person.hasStandIn;
  });
}

/** @param {import("play/api.js").Waiting} waiting @param {number[]} seats @param {string[]} names */
function waitingRow({ person, name, isHere }, seats, names) {
  const choices = seats.map((seat) =>
    button(`give-${seat}`, t("inPlaceOf", { name: names[seat] }), () =>
      arrange("give", { seat, person }),
    ),
  );
  const states = [t("waitsForSeat"), !isHere && t("offline")].filter(Boolean);
  return h(
    "div.guest.unseated",
    h("p", h("b", name), " · ", states.join(", ")),
    choices.length ? h("div.buttons", choices) : h("p.note", t("seatInNextGame")),
  );
}

/** What the dialog's lists were made from. */
let listedFrom = "";

/** Keep the dialog up with the news, if it is open. */
export function refreshGuests() {
  const { news, problem } = table;
  const callers = document.querySelector("dialog .callers");
  const guests = document.querySelector("dialog .guests");
  if (!news || !callers || !guests) return;
  const { people, waiting, devices } = news;
  const seats = seatsToGive(news);
  const source = JSON.stringify([people, waiting, devices, seats, news.names, problem?.message]);
  if (callers.childElementCount && source === listedFrom) return;
  listedFrom = source;
  const names = seatNames(news.names, people, news.game?.seat);
  table.waitingSeen = new Set(waiting.map(({ person }) => person));
  fill(
    callers,
    h("p.problem", { role: "alert" }, problem?.message),
    devices.filter(({ isAsking }) => isAsking).map(deviceRow),
    waiting.map((each) => waitingRow(each, seats, names)),
  );
  fill(
    guests,
    people.filter(({ isHost }) => !isHost).map((guest) => guestRow(guest, names[guest.seat])),
    devices.filter(({ isAsking }) => !isAsking).map(deviceRow),
  );
}

let invitedTo = "";

/** Shows the host the code on coming to a game whose seats wait for people. */
export function inviteOnce() {
  const { news, game } = table;
  if (!news?.isHost || !game || !isCurrent() || invitedTo === game.id) return;
  invitedTo = game.id;
  const needsPeople = news.people.some(({ isFree, hasStandIn }) => isFree && !hasStandIn);
  if (needsPeople && !isShownToFriends()) showSeats();
}

export async function showSeats() {
  const code = h("div.invitation");
  // All of it appears together, so the late QR code moves no button from under a finger.
  const body = h("div", { hidden: true }, h("div.callers"), code, h("div.guests"));
  openDialog(t("seats"), [body]);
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
  body.hidden = false;
}

/** @typedef {import("play/api.js").Device} Device */

/** @param {Device} device */
function deviceName({ number, name }) {
  const numbered = t("deviceN", { n: number });
  return name ? `${numbered} (${name})` : numbered;
}

/** @param {Device} device */
export const askingText = (device) => t("asksToHost", { device: deviceName(device) });

/** @param {Device} device @param {{allowed: boolean}} answer */
const decide = ({ device }, { allowed }) => arrange("device", { device, allowed });

/** @param {Device} device one that asks to be the host's */
export function answerButtons(device) {
  const note = t("agreeNote", { n: device.number });
  const agree = () =>
    confirmFirst(deviceName(device), note, t("agree"), () => decide(device, { allowed: true }));
  return [
    button(`refuse-${device.number}`, t("refuse"), () => decide(device, { allowed: false })),
    button(`agree-${device.number}`, t("agree"), agree),
  ];
}

/** @param {Device} device */
function deviceRow(device) {
  const takeBack = button(`take-back-${device.number}`, t("takeBack"), () =>
    decide(device, { allowed: false }),
  );
  return h(
    "div.guest",
    h("p", device.isAsking ? askingText(device) : t("isHostToo", { device: deviceName(device) })),
    h("div.buttons", device.isAsking ? answerButtons(device) : takeBack),
  );
}

/**
 * Draws what a device shows until the host agrees to it.
 * @param {number} number which the host sees too
 */
export const askingScreen = (number) =>
  form(
    () => ask("as-friend", {}),
    [h("section", h("h2", t("deviceN", { n: number })), h("p", t("hostMustAgree")))],
    [h("button", { "data-key": "as-friend" }, t("joinAsFriend"))],
  );
