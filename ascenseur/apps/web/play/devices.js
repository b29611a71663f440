// The host's other devices: asking to be one, agreeing to that, and taking it back.
import { button, h } from "common/dom.js";
import { confirmFirst, form } from "common/widgets.js";
import { ask } from "play/api.js";
import { arrange } from "play/flow.js";
import { t } from "play/texts.js";

/** @typedef {import("play/api.js").Device} Device */

/** @param {Device} device */
function deviceName({ number, name }) {
  const numbered = t("deviceN", { n: number });
  return name ? `${numbered} (${name})` : numbered;
}

/** @param {Device} device */
export const askingText = (device) => t("asksToHost", { device: deviceName(device) });

/** @param {Device} device @param {boolean} allowed */
const decide = ({ device }, allowed) => arrange("device", { device, allowed });

/** @param {Device} device one that asks to be the host's */
export function answerButtons(device) {
  const note = t("agreeNote", { n: device.number });
  const agree = () =>
    confirmFirst(deviceName(device), note, t("agree"), () => decide(device, true));
  return [
    button(`refuse-${device.number}`, t("refuse"), () => decide(device, false)),
    button(`agree-${device.number}`, t("agree"), agree),
  ];
}

/** @param {Device} device */
export function deviceRow(device) {
  const takeBack = button(`take-back-${device.number}`, t("takeBack"), () => decide(device, false));
  return h(
    "div.guest",
    h("p", device.isAsking ? askingText(device) : t("isHostToo", { device: deviceName(device) })),
    h("div.buttons", device.isAsking ? answerButtons(device) : takeBack),
  );
}

/**
 * What a device shows until the host agrees to it.
 * @param {number} number which the host sees too
 */
export const askingScreen = (number) =>
  form(
    () => ask("as-friend", {}),
    [h("section", h("h2", t("deviceN", { n: number })), h("p", t("hostMustAgree")))],
    [h("button", { "data-key": "as-friend" }, t("joinAsFriend"))],
  );
