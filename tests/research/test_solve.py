import random

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import house_rules, played, positions

import ascenseur as asc
from ascenseur.research import solve

pytestmark = pytest.mark.kernels


def minimax(position, known):
    """For every seat at once, on the readable engine: the further tricks that it can force."""
    seats = range(position.rules.players)
    if position.is_over:
        return [{0} for _ in seats]
    key = position.hands, position.trick, position.to_act
    if key not in known:
        options = []
        for after in map(position.play, position.legal_cards):
            gains = [after.tricks_won[s] - position.tricks_won[s] for s in seats]
            options.append([{n + gains[s] for n in minimax(after, known)[s]} for s in seats])
        known[key] = [
            (set.union if seat == position.to_act else set.intersection)(
                *(o[seat] for o in options)
            )
            for seat in seats
        ]
    return known[key]


@settings(max_examples=250)
@given(house_rules(), st.integers(0, 10**6))
@pytest.mark.slow
def test_it_equals_plain_minimax(rules, seed):
    """Every seat, at each of a round's last dozen cards: about ten thousand answers."""
    known = {}
    for position in positions(asc.Round.deal(rules, seed), seed):
        if not position.is_bidding and sum(map(len, position.hands)) <= 12:
            for seat, more in enumerate(minimax(position, known)):
                assert solve(position, seat) == tuple(
                    sorted(position.tricks_won[seat] + n for n in more)
                )


@pytest.mark.parametrize("seed", range(12))
def test_longer_hands_in_which_positions_recur(seed):
    choose = random.Random(seed).choice
    players, size = choose([(2, 7), (3, 5)])
    rules = asc.Rules(
        players,
        deck=20,
        schedule=[size],
        hook=False,
        duty=choose(["follow", "trump", "beat"]),
        trump_lead=choose(["any", "broken"]),
    )
    position = asc.Round.deal(rules, seed).after([0] * players)
    assert [set(solve(position, seat)) for seat in range(players)] == minimax(position, {})


def test_a_worked_example():
    # Leading the two, seat 0 takes nothing. If it leads the ace, seat 1 chooses what to keep.
    start = asc.Round.from_hands(asc.Rules(2, hook=False), ["AS 2H", "3H 4D"]).after([0, 0])
    assert solve(start, 0) == (0,)
    assert solve(start, 1) == ()
    assert solve(played(start, "AS"), 1) == (0, 1)


def test_refusals():
    dealt = asc.Round.deal(asc.Rules(schedule=[10], hook=False), 1)
    ready = dealt.after([0] * 4)
    false_play = attrs.evolve(played(ready, str(ready.hands[0][0])), bids=(0, 0, 0, 11))
    for arguments, limit, cause in [
        ((dealt, 0), 9, "bidding is over"),
        ((ready.view(0), 0), 9, "expected a Round"),
        ((ready, 4), 9, "seat"),
        ((ready, 0), 9, "limit of 9"),
        ((false_play, 0), 9, "legal moves"),
    ]:
        with pytest.raises(asc.AscenseurError, match=cause):
            solve(*arguments, limit=limit)
