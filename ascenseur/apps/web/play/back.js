// The browser's Back closes what lies over the table, instead of leaving the site.
import { leaveSetup, stepReview } from "play/flow.js";
import { table } from "play/table.js";

/** Gives the function that closes the topmost thing over the table, or null if there is none. */
function wayBack() {
  const dialog = [...document.querySelectorAll("dialog")].at(-1);
  if (dialog) return () => dialog.close();
  if (table.setup && table.game) return leaveSetup;
  if (table.review) return () => stepReview(null);
  return null;
}

/** Give Back an entry of the history to use up, while there is something for it to close. */
export function prepareBack() {
  if (wayBack() && !history.state?.isSpare) history.pushState({ isSpare: true }, "");
}

addEventListener("popstate", () => {
  if (history.state?.isSpare) return; // Forward was pressed
  const close = wayBack();
  // With nothing to close, the entry was left over, and the person does mean to leave.
  if (close) close();
  else history.back();
});
