// What the seats are called on this screen.
import { isCurrent, table } from "play/table.js";
import { t } from "play/texts.js";

/**
 * Whether two names are the same but for their case and spaces.
 * @param {string} one
 * @param {string} other
 */
export function isSameName(one, other) {
  const key = (/** @type {string} */ name) => name.normalize().replace(/\s+/g, " ").trim();
  return key(one).toLowerCase() === key(other).toLowerCase();
}

/**
 * Gives a name for each seat, no two alike. The server's names differ already, but it cannot know
 * the words that this language has for "You" and for an empty seat.
 * @param {string[]} names as the server has them, such as "expert#2"
 * @param {import("play/api.js").Person[]} people
 * @param {number} [ownSeat] which is called "You"
 */
export function seatNames(names, people, ownSeat) {
  const taken = [t("you")];
  return names.map((name, seat) => {
    if (seat === ownSeat) return t("you");
    const isUnnamed = people.some((person) => person.seat === seat && !person.name);
    let shown = isUnnamed ? t("seatN", { n: seat + 1 }) : name.replace(/#(\d+)$/, " $1");
    while (taken.some((each) => isSameName(each, shown))) shown += ` (${seat + 1})`;
    taken.push(shown);
    return shown;
  });
}

/** @param {import("play/api.js").Game} game */
export function namesIn(game) {
  const people = (isCurrent() && table.news?.people) || [];
  return seatNames(game.names, people, game.seat);
}

/** @param {import("play/api.js").Game} game @param {number} seat */
export const nameOf = (game, seat) => namesIn(game)[seat];
