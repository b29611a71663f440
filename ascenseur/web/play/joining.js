// A guest who has no seat yet gives a name, and takes one.
import { field, fill, h, valueOf } from "common/dom.js";
import { ENGINE } from "common/engine.js";
import { remembered } from "common/storage.js";
import { form, languageAndTheme } from "common/widgets.js";
import { ask } from "play/api.js";
import { botName } from "play/cards.js";
import { table } from "play/table.js";
import { t } from "play/texts.js";

const own = remembered("ascenseur-person", { name: "" });

/** @param {object} [props] */
export const nameField = (props) =>
  field(
    t("yourName"),
    h("input", {
      name: "name",
      "data-key": "name",
      value: own.get().name,
      maxlength: ENGINE.longestName,
      autocomplete: "off",
      autocapitalize: "words",
      oninput: (/** @type {Event} */ event) => own.set({ name: valueOf(event) }),
      ...props,
    }),
  );

export function joiningScreen() {
  /** @param {FormData} data */
  async function sit(data) {
    if (data.has("seat"))
      await ask("sit", { seat: Number(data.get("seat")), name: data.get("name") });
  }
  return form(
    sit,
    [
      h("section", nameField({ required: true }), h("div.places")),
      h("section", languageAndTheme(table.redraw)),
    ],
    [h("button.primary", { "data-key": "sit" }, t("takeSeat"))],
  );
}

/** The seats change under the form, which stays as it is so that typing goes on. */
export function refreshPlaces() {
  const { names = [], people = [] } = table.news ?? {};
  const places = /** @type {Element} */ (document.querySelector(".places"));
  const free = people.filter(({ isFree }) => isFree).map(({ seat }) => seat);
  const ticked = Number(places.querySelector(":checked")?.getAttribute("value"));
  const chosen = free.includes(ticked) ? ticked : free[0];
  const rows = names.map((name, seat) => {
    const person = people.find((each) => each.seat === seat);
    const label = person?.isFree ? [t("free"), person.name].filter(Boolean).join(" · ") : name;
    return h(
      "label.tick",
      h("input", {
        type: "radio",
        name: "seat",
        value: seat,
        "data-key": `place-${seat}`,
        checked: seat === chosen,
        disabled: !person?.isFree,
      }),
      h("span", `${seat + 1}. ${person ? label : botName(name)}`),
    );
  });
  const wait = names.length ? "tableFull" : "waitForHost";
  fill(places, !free.length && h("p", { role: "status" }, t(wait)), rows);
  document.querySelector("[data-key=sit]")?.toggleAttribute("disabled", !free.length);
}
