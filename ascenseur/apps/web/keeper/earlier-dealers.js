// Converts a game of version 3 or earlier as it is read, so that it keeps its dealers.
// Its twin in Python is `apps/scorekeeper/earlier_dealers.py`, which explains the old rule.
import { OUT, ScoredGame } from "keeper/scored-game.js";

/** @typedef {import("keeper/scored-game.js").Change} Change */

/**
 * Gives `entries`, with a change of dealer wherever the old rule and the present rule differ.
 * @param {import("keeper/rules.js").Rules} rules
 * @param {Change[]} entries
 */
export function withCurrentDealerRule(rules, entries) {
  const game = new ScoredGame(rules);
  let dealer = game.players - 1;
  return entries.flatMap((change) => {
    const played = game.finished.length;
    const isInRound = !change.kind && change.round_index === played;
    /** @type {Change[]} */
    const changes = [change];
    if (isInRound && game.now && game.now.dealer !== dealer)
      changes.unshift({ kind: "dealer", seat: dealer });
    for (const each of changes) game.apply(each);
    if (change.kind === "dealer") dealer = change.seat;
    else if (change.kind === "join" && dealer >= change.seat) dealer++;
    if (game.finished.length > played) dealer = game.leftOf(dealer);
    while (game.now?.bids[dealer] === OUT) dealer = game.leftOf(dealer);
    return changes;
  });
}
