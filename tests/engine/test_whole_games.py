import gc
from collections import Counter

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from scipy.stats import chisquare
from support import house_rules

from ascenseur import Card, IllegalMove, Round, Rules, sample_deals
from ascenseur.engine import seeds
from ascenseur.engine.cards import cards_text, mask_of
from ascenseur.engine.game import totals_after


class WholeGame(RuleBasedStateMachine):
    @initialize(rules=house_rules(), seed=st.integers(0, 2**64 - 1))
    def deal(self, rules, seed):
        self.rules_, self.seed, self.finished = rules, seed, []
        self.position = Round.deal(rules, seed)

    @rule(choice=st.integers(0, 50))
    def move(self, choice):
        if self.position.is_over:
            self.finished.append(self.position)
            if len(self.finished) == len(self.rules_.hand_sizes):
                self.finished = []
            totals = totals_after(self.finished, self.rules_.players)
            self.position = Round.deal(self.rules_, self.seed, len(self.finished), totals=totals)
        legal = self.position.legal_bids or self.position.legal_cards
        self.position = self.position.after([legal[choice % len(legal)]])

    @rule(move=st.integers(-1, 52))
    def try_an_illegal_move(self, move):
        if move not in (self.position.legal_bids or self.position.legal_cards):
            with pytest.raises(IllegalMove):
                self.position.after([move])

    @invariant()
    def no_card_or_trick_is_made_or_lost(self):
        now, players = self.position, self.rules_.players
        cards = [*sum(now.hands, ()), *(card for _, card in now.plays)]
        assert len(set(cards)) == len(cards) == players * now.hand_size
        if now.turned:
            assert (now.turned in cards) == (len(cards) == self.rules_.deck)
        assert sum(now.tricks_won) == len(now.plays) // players
        assert now.totals == tuple(sum(r.scores[s] for r in self.finished) for s in range(players))

    @invariant()
    def the_hook_holds(self):
        if not self.position.is_bidding and self.position.hand_size >= self.rules_.hook_from:
            assert sum(self.position.bids) != self.position.hand_size

    @invariant()
    def hidden_cards_change_no_view(self):
        view = self.position.view(self.position.to_act or 0)
        rebuilt = Round.from_view(view, [mask_of(hand) for hand in self.position.hands])
        assert rebuilt == self.position or view.bids != self.position.bids  # sealed, they are lost
        assert Round.from_view(view, sample_deals(view, 1)[0]).view(view.seat) == view


TestWholeGame = WholeGame.TestCase
TestWholeGame.settings = settings(max_examples=25, stateful_step_count=120)


def test_the_generator_is_splitmix64():
    # The first outputs for state 1234567 of Vigna's reference implementation.
    reference = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [seeds.draw(1234567, n) for n in range(3)] == [word >> 1 for word in reference]


def test_golden_deal():
    dealt = Round.deal(Rules(players=3), seed=1, round_index=2)
    assert [cards_text(hand) for hand in dealt.hands] == ["9C JC AD", "JD 3H 7S", "5C KH AS"]
    assert (str(dealt.turned), dealt.view(2, seed=1).key) == ("7H", 3439766939372984525)


def test_every_card_is_as_likely_in_every_place():
    rules = Rules(players=3, schedule=[1])
    dealt = [Round.deal(rules, block=block) for block in range(2600)]
    for cards in ([d.hands[0][0] for d in dealt], [d.turned for d in dealt]):
        assert chisquare([Counter(cards)[card] for card in range(52)]).pvalue > 0.001


def test_a_view_is_frozen_and_leads_to_no_hidden_card():
    view = Round.deal(Rules(), seed=987654321, round_index=4).view(0, seed=987654321)
    with pytest.raises(AttributeError):
        view.hand = ()
    reached, frontier = [], [view]
    while frontier:
        reached += frontier
        frontier = [each for each in gc.get_referents(*frontier) if not isinstance(each, type)]
        frontier = [each for each in frontier if not any(each is seen for seen in reached)]
    assert {each for each in reached if isinstance(each, Card)} == {*view.hand, view.turned}
    assert not any(isinstance(each, Round) or each == 987654321 for each in reached)
