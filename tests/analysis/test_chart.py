import json
import re
from functools import cache
from html import unescape
from pathlib import Path

import pytest
from hypothesis import given, settings
from support import SAMPLES, SHORT, ascenseur, house_rules, refusal

import ascenseur as asc
from ascenseur.analysis.charts.texts import LANGUAGES
from ascenseur.analysis.check import some_views
from ascenseur.analysis.make_view import typed_hand
from ascenseur.engine.cards import as_cards

RANKS = "2 3 4 5 6 7 8 9 10 J Q K A".split()  # noqa: SIM905
HOUSE = asc.Rules(5, peak=7, trump="rotating", hook=3, deck=36, first_leader="dealer")


@cache
def chart_for(rules, seed=1, details=False):
    return asc.bidding_chart(rules, seed, rounds=6_000, details=details)


def tables_on(page):
    """Each as `{row: {heading: cell}}`."""
    for table in re.findall(r"<table>(.*?)</table>", unescape(page), re.DOTALL):
        (_, *headings), *rows = (
            re.findall(r"<t[hd][^>]*>(.*?)</t", row) for row in table.split("<tr>")[1:]
        )
        yield {row[0]: dict(zip(headings, row[1:], strict=True)) for row in rows}


def bid_by_hand(values, one_card, view):
    """As a person would, with nothing but the page."""
    rules, made = view.rules, [bid for bid in view.bids if bid is not None]
    leads = view.seat == view.dealer if rules.first_leader == "dealer" else not made
    if view.hand_size == 1:
        (card,) = view.hand
        row = ["Else, if nobody has bid 1", "If one player has", "If several have"][
            min(sum(made), 2)
        ]
        kind = (
            "A trump" if card.suit == view.trump else "Another suit" if view.trump else "No trumps"
        )
        if len(view.legal_bids) == 1:
            return view.legal_bids[0]
        least = one_card["You lead" if leads else row][kind].split()[0]
        return int(least == "any" or (least != "never" and card.rank >= RANKS.index(least)))

    def fits(heading):
        sizes = [int(size) for size in re.findall(r"\d+", heading)]
        return sizes[0] <= view.hand_size <= sizes[-1] and ("no" in heading) == (not view.trump)

    (column,) = filter(fits, values["Start with"])

    def value(row):
        return int(values.get(row, {}).get(column, "").replace("−", "-") or 0)

    total = value("Start with") + leads * value("You lead")
    total += len(made) * value("Each player who has bid")
    total += sum(made) * value("Each trick that they have bid")
    for card in view.hand:
        rank, honour = RANKS[card.rank], {12: "ace", 11: "king", 10: "queen"}.get(card.rank)
        if card.suit == view.trump:
            lower = "Each trump J, 10 or 9" if rank in ("J", "10", "9") else "Each lower trump"
            total += value(f"{honour.title()} of trumps" if honour else lower)
        else:
            total += value(
                "Each other " + (honour or ("J or 10" if rank in ("J", "10") else "card"))
            )
    for suit in set(asc.Suit) - {view.trump}:
        length = sum(card.suit == suit for card in view.hand)
        total += max(length - 3, 0) * value("Each card past the third of a suit")
        if length < 2 and any(card.suit == view.trump for card in view.hand):
            total += value(
                "With a trump: each " + ("other suit of one card" if length else "suit you lack")
            )
    bid = min(range(view.hand_size + 1), key=lambda bid: abs(total - 10 * bid))
    if bid in view.legal_bids:
        return bid
    steps = (1, -1) if total - 10 * bid >= value("Hook number") else (-1, 1)
    return next(bid + step for step in steps if bid + step in view.legal_bids)


@pytest.mark.parametrize("rules", [asc.Rules(), HOUSE], ids=["classic", "house"])
def test_the_printed_page_alone_gives_the_bidders_bids(rules):
    chart = chart_for(rules)
    tables = list(tables_on(chart.html()))
    views = [view for view in some_views(rules, 30) if view.legal_bids]
    bids = chart.bidder(asc.ViewBatch.from_views(views)).tolist()
    assert [bid_by_hand(*tables, view) for view in views] == bids
    assert chart.bidder(views[-1]) == bids[-1]
    printed = sum(bool(cell) for table in tables for row in table.values() for cell in row.values())
    assert chart.numbers <= printed <= chart.numbers + 2  # "never", where no hand came up
    assert printed <= 70 or rules == HOUSE


def test_its_cost_is_the_benchs_and_a_saved_chart_is_a_bidder_and_a_bot():
    chart = chart_for(asc.Rules())
    chart.save("our table.json")
    bidders = ["heuristic", "our table.json", "point-count"]
    bench = asc.bench_bidders(bidders, rounds=chart.rounds, seed=1, regret_hands=0)
    assert [each.name for each in bench.bidders] == ["heuristic", "our table", "point-count"]
    assert bench.bidders[1].behind == chart.cost
    values = [value for column in chart.bidder.columns for value in column.values.values()]
    assert chart.to_arrow()["value"].to_pylist() == values
    bots = [
        "our table.json",
        "heuristic:bidder=our table.json",
        asc.with_bidder("heuristic", chart.bidder),
    ]
    assert len({asc.run_tournament([bot, "random"], None, 4, 1, 0).digest for bot in bots}) == 1


@settings(max_examples=8)
@given(rules=house_rules())
def test_it_is_legal_and_prints_under_any_rules(rules):
    chart = asc.bidding_chart(rules, 1, rounds=1_000)
    for view in (view for view in some_views(rules, 2) if view.legal_bids):
        assert chart.bidder(view) in view.legal_bids
    assert len({chart.text(language) + chart.html(language) for language in LANGUAGES}) == 3


def test_the_scale_of_the_scoring_changes_nothing_and_a_blind_round_reads_the_others():
    scorings = ({"made": {"points": 10}}, {"made": {"points": 1000}, "missed": {"points": -1000}})
    first, second = (
        asc.bidding_chart(asc.Rules(peak=3, scoring=s), 1, rounds=1_000) for s in scorings
    )
    assert (first.bidder.columns, first.bidder.one_card) == (
        second.bidder.columns,
        second.bidder.one_card,
    )
    rules = asc.Rules(3, schedule=[1], blind=True)
    bidder = chart_for(rules).bidder
    hands = (["4D", "2C", "3C"], ["4D", "AS", "3C"])
    assert [bidder(asc.Round.from_hands(rules, h, turned="9S").view(0)) for h in hands] == [1, 0]


@pytest.mark.slow
def test_details_agree_between_seeds_and_show_the_hooks_cost():
    first, second = (chart_for(SHORT, seed, True).details for seed in (1, 2))
    for ours, theirs in zip(first.cards, second.cards, strict=True):
        assert all(
            w.low < theirs.tricks[n].high and theirs.tricks[n].low < w.high
            for n, w in ours.tricks.items()
        )
    tricks = first.cards[0].tricks
    assert tricks["trump_ace"].low > tricks["small_trump"].high > tricks["small_trump"].low > 0
    assert first.places["hook"][4].high < first.places["no_hook"][4].low


def test_the_command_and_the_samples():
    flags = "--peak=3", "--rounds=1000", "--seed=1"
    shown = ascenseur("chart", *flags, "--language=ru", "--out=c.json", "--html=c.html").stdout
    assert "Козырной туз" in shown
    assert '<html lang="ru">' in Path("c.html").read_text("utf-8")
    assert json.loads(ascenseur("chart", *flags, "--json").stdout) == json.loads(
        Path("c.json").read_text()
    )
    assert "must end in .json" in refusal("chart", "--out=c.txt")
    assert "unknown language" in refusal("chart", "--language=de")
    hand = asc.Round.from_hands(asc.Rules(2), ["AS KS 7H 2D", "3C 4C 5C 6C"], turned="9S")
    assert asc.load_bot(SAMPLES / "chart-v1.json").bid(hand.view(0)) == 2
    assert asc.load_bot(SAMPLES / "chart-v2.json").bid(hand.view(0)) == 3


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 3', "upgrade"),
        ('"trump_ace"', '"trump_acce"', "did you mean trump_ace"),
        ('"start": ', '"start": 99999', "from -1,000 to 1,000"),
        ('"smallest": 2', '"smallest": "two"', "expected int"),
        ('"trumps": true', '"trumps": false', "nothing for this round .hands of 2, with trumps"),
    ],
)
def test_a_chart_that_cannot_be_used_says_why(old, new, cause):
    text = re.sub(r'"start": -?', '"start": ', (SAMPLES / "chart-v1.json").read_text())
    Path("chart.json").write_text(text.replace(old, new))
    with pytest.raises(asc.AscenseurError, match=cause):
        asc.play_game(["chart.json"] * 4, SHORT, 1)


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_it_prints_on_one_page_and_fits_a_phone(open_page, paper):
    for language in LANGUAGES:
        Path("chart.html").write_text(chart_for(HOUSE).html(language), "utf-8")
        page = open_page(Path("chart.html"), 360)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("AS KS 7h, 10d", "AS KS 7H TD"),
        ("AKxS xxH", "AS KS 4S 4H 5H"),
        ("♠ AKx ♥xx", "AS KS 4S 4H 5H"),
        ("s:a10x xd", "AS TS 4S 5D"),
        ("AH Kx xx", "AH KD 5D 4C 5C"),
        ("4xH", "4H 5H"),
    ],
)
def test_a_hand_may_have_an_x_for_any_small_card(text, cards):
    assert set(typed_hand(text, asc.Rules(), asc.Suit.SPADES, as_cards("4D"))) == set(
        as_cards(cards)
    )


def test_advice_on_small_cards():
    advice = [
        ascenseur("advise", "--hand", hand, "--turned=4S", "--samples=20").stdout
        for hand in ("AxS Kx", "AS 5S KH 4H")
    ]
    assert advice[0] == advice[1]
    for hand, cause in {
        "xxxS": "no small card of spades",
        "Ax Kx Qx Jx xx": "too many suits",
        "A": "not a card",
    }.items():
        assert cause in refusal("advise", "--hand", hand, "--deck=20")
