"""The classic game and the house rules, a sentence at a time."""

import pytest
from support import played, positions

from ascenseur import AscenseurError, Card, GameRecord, IllegalMove, Round, Rules, Suit

THREE = Rules(players=3)


def deals(rules):
    return [Round.deal(rules, seed=1, round_index=n) for n in range(len(rules.hand_sizes))]


def bid_out(*hands, **trumps):
    return Round.from_hands(THREE, hands, **trumps).after([0, 0, 0])


@pytest.mark.parametrize(("players", "peak"), [(3, 10), (4, 10), (5, 10), (6, 8), (7, 7)])
def test_the_lift_goes_up_to_one_peak_and_down(players, peak):
    assert Rules(players=players).hand_sizes == (*range(1, peak), peak, *range(peak - 1, 0, -1))


def test_the_last_seat_deals_first_and_the_deal_passes_left():
    first = deals(Rules(players=4))[:5]
    assert [each.dealer for each in first] == [3, 0, 1, 2, 3]
    assert [each.to_act for each in first] == [0, 1, 2, 3, 0]


def test_the_turned_card_names_trumps_and_is_not_played_but_the_peak_has_none():
    for dealt in deals(THREE):
        if dealt.hand_size == 10:
            assert (dealt.turned, dealt.trump) == (None, None)
        else:
            assert dealt.trump == dealt.turned.suit
            assert dealt.turned not in sum(dealt.hands, ())


def test_bids_go_from_zero_to_the_hand_size_starting_left_of_the_dealer():
    start = Round.from_hands(THREE, ["AS KS", "2H 3H", "4C 5C"], dealer=0)
    assert (start.to_act, start.legal_bids, start.legal_cards) == (1, (0, 1, 2), ())
    assert start.bid(2).bids == (None, 2, None)
    assert start.bids == (None, None, None)


@pytest.mark.parametrize(
    ("hands", "earlier", "legal"),
    [
        (["AS KS", "2H 3H", "4C 5C"], [1, 0], (0, 2)),
        (["AS KS", "2H 3H", "4C 5C"], [1, 1], (1, 2)),
        (["AS KS", "2H 3H", "4C 5C"], [2, 1], (0, 1, 2)),
        (["AS", "2H", "4C"], [0, 0], (0,)),
        (["AS", "2H", "4C"], [0, 1], (1,)),
    ],
)
def test_the_hook(hands, earlier, legal):
    assert Round.from_hands(THREE, hands).after(earlier).legal_bids == legal


@pytest.mark.parametrize(
    ("rule", "bids", "leader"),
    [
        ("left", [0, 2, 2], 1),
        ("dealer", [2, 1, 0], 0),
        ("highest-bidder", [0, 2, 2], 2),
        ("highest-bidder", [0, 0, 1], 0),
        ("highest-bidder", [0, 0, 0], 1),
    ],
)
def test_who_leads_first_while_the_order_of_bidding_stays(rule, bids, leader):
    start = Round.from_hands(Rules(3, first_leader=rule), ["AS KS", "2H 3H", "4C 5C"], dealer=0)
    assert [start.after(bids[:made]).to_act for made in range(4)] == [1, 2, 0, leader]


def test_any_card_may_be_led_and_the_suit_must_be_followed_but_not_beaten():
    start = bid_out("9S 9H", "2H AH", "2S 3C", turned="5S")
    assert start.legal_cards == start.hands[0]
    assert played(start, "9H").legal_cards == start.hands[1]
    assert played(start, "9S 2H").legal_cards == (Card.parse("2S"),)


def test_a_player_who_cannot_follow_may_trump_or_discard():
    position = played(bid_out("9S 9H", "2H AH", "2S 3C", turned="5S"), "9H AH")
    assert position.legal_cards == position.hands[2]
    assert played(position, "2S").tricks_won == (0, 0, 1)
    assert played(position, "3C").tricks_won == (0, 1, 0)


@pytest.mark.parametrize(
    ("trick", "trump", "winner"),
    [
        ("AH 2S 3S", "spades", 2),
        ("2H AS AC", None, 0),
        ("TH JH 9H", "clubs", 1),
        ("KD 2C AD", "clubs", 1),
    ],
)
def test_who_takes_the_trick_and_leads_next(trick, trump, winner):
    hands = [f"{card} {rank}{card[1]}" for card, rank in zip(trick.split(), "456", strict=True)]
    after = played(bid_out(*hands, trump=trump), trick)
    assert (after.tricks_won.index(1), after.to_act) == (winner, winner)


def test_an_exact_bid_scores_ten_and_one_a_trick_and_a_miss_nothing():
    start = Round.from_hands(THREE, ["AS KS", "2H 3H", "4C 5C"]).after([2, 0, 1])
    end = played(start, "AS 2H 4C KS 3H 5C")
    assert (end.is_over, end.to_act, end.scores) == (True, None, (12, 10, 0))


def test_equal_totals_share_the_win():
    end = played(bid_out("AS", "2H", "4C"), "AS 2H 4C")
    assert GameRecord(rules=THREE, names=("a", "b", "c"), rounds=(end,)).winners == (1, 2)


@pytest.mark.parametrize(
    ("settings", "sizes"),
    [
        ({"peak": 3, "schedule": "down-up"}, (3, 2, 1, 2, 3)),
        ({"peak": 3, "schedule": "up"}, (1, 2, 3)),
        ({"peak": "max", "schedule": "down", "players": 7}, (7, 6, 5, 4, 3, 2, 1)),
        ({"schedule": [5, 5, 1]}, (5, 5, 1)),
    ],
)
def test_schedules(settings, sizes):
    assert Rules(**settings).hand_sizes == sizes


@pytest.mark.parametrize(
    ("settings", "trumps"),
    [
        ({"trump": "rotating", "schedule": [1] * 6}, "spades hearts diamonds clubs None spades"),
        ({"trump": "none", "peak": 2}, "None None None"),
        ({"trump": "clubs", "peak": 2}, "clubs clubs clubs"),
        ({"trump": Suit.CLUBS, "peak": 2, "no_trump_peak": True}, "clubs None clubs"),
        ({"peak": 2, "schedule": "down-up"}, "None turned None"),
        ({"peak": 2, "no_trump_peak": False}, "turned turned turned"),
        ({"schedule": [12, 13]}, "turned None"),
        ({"schedule": [2, 1]}, "turned turned"),
    ],
)
def test_trump_rules(settings, trumps):
    found = ["turned" if each.turned else str(each.trump) for each in deals(Rules(**settings))]
    assert found == trumps.split()


@pytest.mark.parametrize(("hook", "hooked"), [(True, [1, 2, 3]), (False, []), (3, [3])])
def test_where_the_hook_applies(hook, hooked):
    dealers = [each.after([0, 0]) for each in deals(Rules(3, schedule=[1, 2, 3], hook=hook))]
    assert [d.hand_size for d in dealers if d.hand_size not in d.legal_bids] == hooked


@pytest.mark.parametrize(
    ("scoring", "made_two", "bid_one_took_three"),
    [
        ("classic", 12, 0),
        ("penalty", 12, -2),
        ("tricks", 12, 3),
        ("rikiki", 14, -4),
        ("escalier", 15, -10),
        (lambda bid, tricks: 10 * bid - tricks, 18, 7),
        ([[10 * bid - tricks for tricks in range(11)] for bid in range(11)], 18, 7),
    ],
)
def test_scorings(scoring, made_two, bid_one_took_three):
    rules = Rules(scoring=scoring)
    assert (rules.points(2, 2), rules.points(1, 3)) == (made_two, bid_one_took_three)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"players": 1}, "from 2 to 8, not 1"),
        ({"players": 9}, "from 2 to 8, not 9"),
        ({"players": 5, "peak": 11}, "does not fit 5 players.*1 to 10"),
        ({"peak": 3, "schedule": [1, 2]}, "already sets the peak"),
        ({"schedule": [1] * 1001}, "1 to 1,000 rounds"),
        ({"schedule": range(1, 10**12)}, "1 to 1,000 rounds"),
        ({"schedule": [14]}, "from 1 to 13"),
        ({"schedule": "sideways"}, "known: up-down"),
        ({"trump": "stars"}, "known: turned"),
        ({"hook": "yes"}, "hook must be"),
        ({"scoring": "penalti"}, "did you mean penalty"),
        ({"scoring": [[1, 0], [0, 1]]}, "11 rows"),
        ({"scoring": lambda bid, tricks: 0.5}, "whole number"),
    ],
)
def test_bad_rules_name_the_cause_and_what_would_do(settings, message):
    with pytest.raises(AscenseurError, match=message):
        Rules(**settings)


@pytest.mark.parametrize(
    ("hands", "trumps", "message"),
    [
        (["AS", "AS", "2C"], {}, "AS is dealt twice"),
        (["AS", "KS", "2C"], {"turned": "2C"}, "2C is dealt twice"),
        (["AS", "KS"], {}, "need 3 hands"),
        (["AS", "KS QS", "2C"], {}, "same number of cards"),
        (["AS", "KS", "2C"], {"turned": "3C", "trump": "hearts"}, "trumps are clubs"),
    ],
)
def test_impossible_deals(hands, trumps, message):
    with pytest.raises(AscenseurError, match=message):
        Round.from_hands(THREE, hands, **trumps)


@pytest.mark.parametrize("bid", [True, Card(1), 1.0, "1", None, -1, 3])
def test_what_is_not_a_legal_bid(bid):
    with pytest.raises(IllegalMove, match=r"seat 0 .*legal moves: 0 1 2"):
        Round.from_hands(THREE, ["AS KS", "2H 3H", "4C 5C"]).bid(bid)


def test_an_illegal_move_names_the_seat_the_move_the_rule_and_the_legal_moves():
    start = bid_out("9S 9H", "2S AH", "2C 3C")
    with pytest.raises(IllegalMove, match=r"seat 1 .* AH: .*follow suit in spades.*: 2S"):
        played(start, "9S AH")
    with pytest.raises(IllegalMove, match="not in its hand"):
        played(start, "AS")
    with pytest.raises(IllegalMove, match="bidding is over"):
        start.bid(0)
    with pytest.raises(IllegalMove, match="hook"):
        start.start.after([1, 0, 1])
    with pytest.raises(IllegalMove, match="round is over"):
        list(positions(start))[-1].play(Card(0))
