// A guest who has no seat gives a name, and takes a seat or waits for one.
import { field, fill, h, valueOf } from "common/dom.js";
import { ENGINE } from "common/engine.js";
import { remembered } from "common/storage.js";
import { form, languageAndTheme } from "common/widgets.js";
import { ask } from "play/api.js";
import { isSameName, seatNames, table } from "play/table.js";
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").News} News */

const own = remembered("ascenseur-person", { name: "" });

/**
 * @param {string | null | undefined} known the name that the table has for this person, if any
 * @param {object} [props]
 */
export function nameField(known, props) {
  const onScreen = /** @type {HTMLInputElement | null} */ (document.querySelector("[name=name]"));
  return field(
    t("yourName"),
    h("input", {
      name: "name",
      "data-key": "name",
      value: onScreen?.value ?? (known || own.get().name),
      maxlength: ENGINE.longestName,
      autocomplete: "off",
      autocapitalize: "words",
      oninput: (/** @type {Event} */ event) => own.set({ name: valueOf(event) }),
      ...props,
    }),
  );
}

export function joiningScreen() {
  /** @param {FormData} data */
  function sit(data) {
    const seat = data.has("seat") ? Number(data.get("seat")) : null;
    return ask("sit", { seat, name: data.get("name") });
  }
  const name = nameField(table.news?.ownName, { required: true });
  name.addEventListener("input", refreshPlaces);
  return form(
    sit,
    [h("section", name, h("div.places")), h("section", languageAndTheme(table.redraw))],
    [h("button.primary", { "data-key": "sit" })],
  );
}

/**
 * Lists the seats that someone of this name may take. A freed seat is kept for its last holder.
 * @param {News} news
 * @param {string} name
 */
function seatsOpenTo({ people }, name) {
  const free = people.filter(({ isFree }) => isFree);
  const kept = free.filter((person) => person.name && isSameName(person.name, name));
  const open = kept.length ? kept : free.filter((person) => !person.name);
  return open.map(({ seat }) => seat);
}

/**
 * Gives what to tell a guest who cannot take a seat now.
 * @param {News} news
 */
function statusOf({ gameId, wasEnded, isWaiting, ownName }) {
  const sentences = [];
  if (wasEnded) sentences.push(t("hostEndedGame"));
  if (!gameId) sentences.push(t("waitForHost"));
  if (isWaiting) sentences.push(t("hostSeesYou"));
  else if (ownName) sentences.push(t("youKeepYourSeat"));
  else if (gameId) sentences.push(t("tableFull"));
  return sentences.join(" ");
}

/** Draws the seats again, and leaves the rest of the form alone so that typing can go on. */
export function refreshPlaces() {
  const { news } = table;
  const places = document.querySelector(".places");
  if (!news || !places) return;
  const typed = /** @type {HTMLInputElement} */ (document.querySelector("[name=name]")).value;
  const open = seatsOpenTo(news, typed);
  const ticked = Number(places.querySelector(":checked")?.getAttribute("value"));
  const chosen = open.includes(ticked) ? ticked : open[0];
  const rows = seatNames(news.names, news.people).map((name, seat) => {
    const person = news.people.find((each) => each.seat === seat);
    const label = person?.isFree ? [t("free"), person.name].filter(Boolean).join(" · ") : name;
    return h(
      "label.tick",
      h("input", {
        type: "radio",
        name: "seat",
        value: seat,
        "data-key": `place-${seat}`,
        checked: seat === chosen,
        disabled: !open.includes(seat),
      }),
      h("span", `${seat + 1}. ${label}`),
    );
  });
  fill(places, !open.length && h("p", { role: "status" }, statusOf(news)), rows);

  const sit = /** @type {HTMLButtonElement} */ (document.querySelector("[data-key=sit]"));
  const label = t(open.length ? "takeSeat" : "askForSeat");
  if (sit.textContent !== label) sit.textContent = label;
  sit.disabled = !open.length && news.ownName === typed.trim();
}
