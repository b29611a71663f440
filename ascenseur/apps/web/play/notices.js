// The strip under the heading: what is wrong, and who is waiting for the host.
import { button, fill, h } from "common/dom.js";
import { listed } from "common/language.js";
import { chooseGame, leaveResult, listenAgain, tryAgain } from "play/flow.js";
import { refusalText } from "play/refusals.js";
import { answerButtons, askingText, showSeats } from "play/seats.js";
import { isCurrent, table } from "play/table.js";
import { t } from "play/texts.js";

const trouble = h("div.trouble", { role: "alert" });
const calls = h("div.calls", { role: "status" });

export const notices = h("div.notices", trouble, calls);

/** @param {string} text @param {import("common/dom.js").Child} [remedy] */
const problem = (text, remedy) => [h("p.problem", text), remedy];

/** @param {string} text @param {import("common/dom.js").Children} buttons */
const call = (text, ...buttons) => h("div.call", h("p", text), ...buttons);

function troubleNow() {
  if (table.isCrowdedOut)
    return problem(t("crowdedOut"), button("listen", t("useThisPage"), listenAgain));
  if (table.outage) return problem(table.outage);
  if (table.news?.isStuck && isCurrent() && !table.setup)
    return problem(refusalText("stuck"), button("again", t("tryAgain"), tryAgain));
  if (!table.problem) return [];
  const lacksSetup = table.news?.isHost && !table.game && !table.setup;
  return problem(table.problem.message, lacksSetup && button("again", t("tryAgain"), chooseGame));
}

function waitingCall() {
  const waiting = (table.news?.waiting ?? []).filter(({ hasAsked, isHere }) => hasAsked || isHere);
  const unseen = waiting.filter(({ person }) => !table.waitingSeen.has(person));
  if (!unseen.length || table.setup) return null;
  const text = t("waitingNames", { names: listed(unseen.map(({ name }) => name)) });
  return call(text, button("see-waiting", t("seats"), showSeats));
}

/** Gives the most urgent call for attention. A phone on its side has no room for more. */
function callNow() {
  const asking = table.news?.devices.find(({ isAsking }) => isAsking);
  if (asking) return call(askingText(asking), answerButtons(asking));
  const hidesNextGame = table.review && table.news?.gameId && !isCurrent();
  if (!hidesNextGame) return waitingCall();
  return call(t("nextGameDealt"), button("follow", t("toNextGame"), leaveResult));
}

/**
 * Fills a part again only when it has changed, as a button that is replaced under a finger
 * gets no click.
 * @param {HTMLElement} part
 * @param {import("common/dom.js").Child[]} children
 */
function update(part, children) {
  const wanted = /** @type {HTMLElement} */ (part.cloneNode());
  fill(wanted, children);
  if (!wanted.isEqualNode(part)) fill(part, ...wanted.childNodes);
}

export function refreshNotices() {
  update(trouble, troubleNow());
  update(calls, [callNow()]);
}
