import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import house_rules, positions

from ascenseur import Round, Rules, ViewBatch
from ascenseur.batch.bits import nth_bit, suit_of
from ascenseur.batch.kernels import WAIT
from ascenseur.batch.rounds import RoundBatch
from ascenseur.batch.unpacking import unpacked
from ascenseur.engine.cards import cards_in, mask_of
from ascenseur.research.openspiel import action_of, move_of, state_of
from ascenseur.search.choices import distinct_moves

pytestmark = pytest.mark.kernels


@settings(max_examples=120)
@given(house_rules(), st.integers(0, 2**64 - 1))
def test_the_batch_engine_is_the_readable_one(rules, seed):
    """Rows wait at random, so that they are at different moves. Ten fill a vector and more."""
    rng = random.Random(seed)
    for index in range(len(rules.hand_sizes)):
        batch = RoundBatch.deal(rules, seed, index, np.arange(5), np.arange(2))
        rounds = [Round.deal(rules, seed, index, block=row // 2) for row in range(10)]
        while live := [row for row, each in enumerate(rounds) if not each.is_over]:
            views = [
                rounds[r].view(rounds[r].to_act, seed, block=r // 2, replay=r % 2) for r in live
            ]
            seen = batch.views(np.array(live))
            assert list(unpacked(seen)) == views
            assert (ViewBatch.from_views(views).words[: len(seen.words)] == seen.words).all()
            moves = np.full(10, WAIT)
            for row, view in zip(live, views, strict=True):
                if rng.random() < 0.85:
                    moves[row] = rng.choice(view.legal_bids or view.legal_cards)
                    rounds[row] = rounds[row].after([moves[row]])
            batch.advance(moves)
        assert not batch.legal.any()
        assert batch.scores.tolist() == [list(each.scores) for each in rounds]


@pytest.mark.parametrize("players", range(3, 8))
@pytest.mark.parametrize("scoring", ["tricks", "penalty"])
def test_both_engines_agree_with_openspiel(players, scoring):
    sizes = [1, 2, 3, 5, 6, 51 // players] * 2
    rules, rng = Rules(players, schedule=sizes, scoring=scoring), random.Random(players)
    for index in range(len(sizes)):
        position = Round.deal(rules, 7, index)
        batch = RoundBatch.deal(rules, 7, index, np.arange(1))
        state = state_of(position)
        while not state.is_terminal():
            legal = sorted(map(move_of, state.legal_actions()))
            assert state.current_player() == position.to_act == batch.to_act[0]
            assert legal == list(position.legal_bids or position.legal_cards)
            assert mask_of(legal) == batch.legal[0]
            move = rng.choice(legal)
            state.apply_action(action_of(move))
            position = position.after([move])
            batch.advance(np.array([move]))
        assert state.returns() == list(position.scores) == batch.scores[0].tolist()


def test_a_view_batch_has_the_names_of_a_view_as_read_only_arrays():
    starts = [Round.deal(Rules(players=3), 1, index, totals=[5, -6, 7]) for index in (2, 9)]
    views = [each.view(seat) for start in starts for each in positions(start) for seat in range(3)]
    batch = ViewBatch.from_views(views)

    def number(value):
        return -1 if value is None else value

    for name in ("seat", "dealer", "hand_size", "turned", "trump", "round_index", "key"):
        assert getattr(batch, name).tolist() == [number(getattr(view, name)) for view in views]
    for name in ("hand", "legal_bids", "legal_cards"):
        assert getattr(batch, name).tolist() == [mask_of(getattr(view, name)) for view in views]
    for name in ("bids", "tricks_won", "totals"):
        assert getattr(batch, name).tolist() == [list(map(number, getattr(v, name))) for v in views]
    for name in ("plays", "trick"):
        rows = [
            tuple(tuple(p) for p in row if p != [-1, -1]) for row in getattr(batch, name).tolist()
        ]
        assert rows == [getattr(view, name) for view in views]
    for name in ("hand", "seat", "bids", "totals", "plays", "legal_cards", "key"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(batch, name)[0] = 0


@given(st.integers(1, 2**52 - 1))
def test_bit_tricks_match_their_slow_twins(mask):
    cards = cards_in(mask)
    assert [nth_bit(mask, n) for n in range(len(cards))] == list(cards)
    assert [suit_of(card) for card in cards] == [card.suit for card in cards]


@pytest.mark.parametrize("seed", range(6))
def test_cards_are_merged_exactly_when_no_live_card_lies_between(seed):
    for position in positions(Round.deal(Rules(players=3, schedule=[17 - seed]), seed), seed):
        if legal := position.legal_cards:
            view = position.view(position.to_act)
            best = ViewBatch.from_views([view]).words[4, 0] >> 32 & 255
            gone = {view.turned, *(card for _, card in view.plays)} - {best}
            distinct = [
                card
                for lower, card in zip([None, *legal], legal, strict=False)
                if not lower or lower.suit != card.suit or set(range(lower + 1, card)) - gone
            ]
            assert distinct_moves(ViewBatch.from_views([view]))[0] == mask_of(distinct)
