"""A searching bot as a table of chances, against which a best response can be counted.

Each chance is the share of a few searches that made the move. The responder knows these shares,
luck and all, so on average it gains more here than on the bot itself: the gain is an upper bound.
"""

import numpy as np

import ascenseur as asc
from ascenseur.batch.bits import ONE_SUIT, Floats, Ints
from ascenseur.batch.draws import draws
from ascenseur.batch.layout import KEY
from ascenseur.botkit import BatchBot, as_batch_player
from ascenseur.engine.cards import FULL_DECK

_EARLY = 4  # times as many searches until a card is played: few views, which decide the most


class Tabulated(BatchBot):
    """For one short round that is not blind. Views that differ only in suits' names share a row."""

    def __init__(self, bot: str, searches: int) -> None:
        self._bot, self._searches = as_batch_player(asc.load_bot(bot)), searches
        self._rows: dict[int, Floats] = {}

    def act(self, views: asc.ViewBatch) -> Ints:
        return self._bot.act(views)

    def move_chances(self, views: asc.ViewBatch) -> Floats:
        kinds, columns = kinds_of(views)
        distinct, firsts, alike = np.unique(kinds, return_index=True, return_inverse=True)
        new = firsts[[kind not in self._rows for kind in distinct.tolist()]]
        if len(new):
            rows = np.take_along_axis(self._shares(views[new], kinds[new]), columns[new], axis=1)
            self._rows.update(zip(kinds[new].tolist(), rows, strict=True))
        chances = np.empty((len(views), FULL_DECK))
        rows = np.array([self._rows[kind] for kind in distinct.tolist()])
        np.put_along_axis(chances, columns, rows[alike], axis=1)
        return chances

    def _shares(self, views: asc.ViewBatch, kinds: Ints) -> Floats:
        counts = self._searches * np.where(views.moves_made <= views.rules.players, _EARLY, 1)
        shares = np.zeros((len(views), FULL_DECK))
        for search in range(counts.max()):
            rows = np.flatnonzero(counts > search)
            words = views[rows].words.copy()
            words[KEY] = draws(kinds[rows], search)
            shares[rows, self._bot.act(asc.ViewBatch(views.rules, words))] += 1 / counts[rows]
        return shares


def kinds_of(views: asc.ViewBatch) -> tuple[Ints, Ints]:
    """A hash of each view without its suits' names, and its moves `[row, 52]` in a like order."""
    suits = np.arange(4)
    by_suit = draws(views.hand[:, None] >> 13 * suits & ONE_SUIT, views.trump[:, None] == suits)
    for cards in (views.turned, *views.plays[..., 1].T):
        in_suit = np.where(cards[:, None] // 13 == suits, cards[:, None] % 13, -1)
        by_suit = np.where(cards[:, None] < 0, by_suit, draws(by_suit, in_suit))
    kinds = views.seat
    for part in (*np.sort(by_suit).T, *views.bids.T):
        kinds = draws(kinds, part)
    order = np.where(views.is_bidding[:, None], suits, by_suit.argsort(kind="stable"))
    return kinds, (13 * order[..., None] + np.arange(13)).reshape(-1, FULL_DECK)
