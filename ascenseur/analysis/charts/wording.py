"""A chart as tables and sentences, for the terminal and for the printed page."""

from __future__ import annotations

import textwrap
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from ...batch.views import ViewBatch
from ...engine.cards import Rank, Suit
from ...engine.house_rules import CHOICES
from ...engine.round import Round, moves_of
from ...engine.rules import Rules
from ...engine.view import View
from ...errors import one_of
from ...reporting.pages import render
from ...reporting.tables import Table
from ...stats import Estimate
from .fitting import CardsWorth, Details
from .numbers import CARDS, LINES, NEVER, ONE_CARD_KINDS, SITUATIONS, Numbers, counts_in
from .texts import LANGUAGES, TEXTS

_WIDTH = 100
_LATER_PLACE = 2  # in the bidding, from 0, for the second worked example


class MeasuredChart(Protocol):
    """What this module needs of a `BiddingChart`."""

    @property
    def bidder(self) -> Numbers: ...
    @property
    def seed(self) -> int: ...
    @property
    def rounds(self) -> int: ...
    @property
    def cost(self) -> Estimate: ...
    @property
    def details(self) -> Details | None: ...


class Words:
    """A chart's texts in one language. Call it with a text's name, and what goes in its gaps."""

    def __init__(self, language: str, rules: Rules) -> None:
        self.language = one_of("language", language, LANGUAGES)
        self._index = LANGUAGES.index(self.language)
        # If the highest bidder leads, nobody knows the leader while bidding. The chart's rows about
        # the lead are then about the first bidder, who leads on a tie.
        lead = "bid_first" if rules.first_leader == "highest-bidder" else "lead"
        self._same_as = {"lead": lead, "you_lead": lead}

    def __call__(self, name: str, *gaps: object) -> str:
        return TEXTS[self._same_as.get(name, name)][self._index].format(*gaps)

    def house_rules(self, rules: Rules) -> list[str]:
        """Give a sentence for each choice of `rules` that is not the classic game's."""
        chosen = [choice.values[getattr(rules, name)] for name, choice in CHOICES.items()]
        return [value.sentence[self._index] for value in chosen if value.sentence]

    def rank(self, rank: int) -> str:
        """Write a card's rank."""
        return self("ranks").split()[rank]

    def estimate(self, estimate: Estimate) -> str:
        """Write an estimate with this language's decimal point."""
        return f"{estimate:.2f}".replace(".", self("point")).replace("-", "−")

    def heading(self, band: Any) -> str:
        """Write the heading of the column for a band."""
        sizes = _span(band.smallest, band.largest)
        return sizes if band.trumps else f"{sizes}, {self('no_trumps').lower()}"


def chart_text(chart: MeasuredChart, language: str) -> str:
    """Give a chart as text for a terminal."""
    rules = chart.bidder.rules
    words = Words(language, rules)
    parts = [f"{words('title', rules.players)}\n{_rules_of(rules, words)}"]
    parts += [table.as_text() for table in chart_tables(chart, language)]
    examples = _examples(chart.bidder, words)
    if examples:
        parts.append("\n".join([words("worked"), *chain.from_iterable(examples)]))
    parts.append(_cost_of(chart, words))
    parts += [table.as_text() for table in _details_tables(chart, words)]
    lines = "\n\n".join(parts).split("\n")
    # Sentences are wrapped. A table's row is known by the gaps between its columns.
    return "\n".join(line if "  " in line else textwrap.fill(line, _WIDTH) for line in lines)


def chart_page(chart: MeasuredChart, language: str) -> str:
    """Give a chart as a page to print."""
    words = Words(language, chart.bidder.rules)
    return render(
        Path(__file__).with_name("chart.html"),
        language=words.language,
        heading=words("title", chart.bidder.rules.players),
        rules=_rules_of(chart.bidder.rules, words),
        tables=chart_tables(chart, language),
        worked=words("worked"),
        examples=_examples(chart.bidder, words),
        cost=_cost_of(chart, words),
        details=_details_tables(chart, words),
    )


def chart_tables(chart: MeasuredChart, language: str) -> list[Table]:
    """Give the table of values and the table for one card, if the game has such rounds."""
    numbers = chart.bidder
    words = Words(language, numbers.rules)
    tables = []
    if numbers.columns:
        tables.append(_values_table(numbers, words))
    if numbers.one_card:
        tables.append(_one_card_table(numbers, words))
    return tables


def _values_table(numbers: Numbers, words: Words) -> Table:
    cells = {line: [column.values.get(line) for column in numbers.columns] for line in LINES}
    cells["hook"] = [column.hook for column in numbers.columns]
    rows = {line: row for line, row in cells.items() if any(each is not None for each in row)}
    return Table(
        title=words("add_up"),
        headings=[words("cards"), *map(words.heading, numbers.columns)],
        rows=[[words(line), *map(_signed, row)] for line, row in rows.items()],
        notes=[words("how"), words("how_hooked")] if "hook" in rows else [words("how")],
    )


def _one_card_table(numbers: Numbers, words: Words) -> Table:
    is_blind = numbers.rules.blind
    table = numbers.one_card

    def cell(least: int | None) -> str:
        """Say in words on which cards to bid 1."""
        # `least` is the lowest rank that will do. When blind, it is how far below the ace the best
        # card in sight must be.
        if least is None or least == NEVER:
            return words("never")
        if least <= (0 if is_blind else min(card.rank for card in numbers.rules.cards)):
            return words("any")
        if is_blind:
            return words("or_lower", words.rank(Rank.ACE - least))
        return words.rank(least) if least == Rank.ACE else words("or_higher", words.rank(least))

    kinds = [kind for kind in ONE_CARD_KINDS if any(kind in each for each in table.values())]
    return Table(
        title=words("one_card_blind" if is_blind else "one_card"),
        headings=["", *map(words, kinds)],
        rows=[
            [words(situation), *(cell(table[situation].get(kind)) for kind in kinds)]
            for situation in SITUATIONS
            if situation in table
        ],
    )


def _examples(numbers: Numbers, words: Words) -> list[tuple[str, str]]:
    """Work out a first bid on a middling hand, and a later bid on the longest."""
    rules = numbers.rules
    by_size = sorted((size, index) for index, size in enumerate(rules.hand_sizes) if size > 1)
    if not by_size:
        return []
    _, middling = by_size[len(by_size) // 2]
    _, longest = by_size[-1]
    examples = []
    for index, place in ((middling, 0), (longest, _LATER_PLACE)):
        position = Round.deal(rules, seed=place, round_index=index)
        earlier_bids = min(place, rules.players - 2)  # the last bidder would meet the hook
        for _ in range(earlier_bids):
            position = position.move(numbers(position.view(position.to_act or 0)))
        examples.append(_worked_example(numbers, position.view(position.to_act or 0), words))
    return examples


def _worked_example(numbers: Numbers, view: View, words: Words) -> tuple[str, str]:
    """Give a line for the position, and one for its sum."""
    suits = []
    for suit in reversed(Suit):
        ranks = [words.rank(card.rank) for card in reversed(view.hand) if card.suit == suit]
        if ranks:
            suits.append(f"{suit.symbol} {' '.join(ranks)}")
    trumps = words("trumps_are", view.trump.symbol) if view.trump else words("no_trumps")
    bids = ", ".join(map(str, moves_of(view))) or words("none")

    values = numbers.column_for(view.hand_size, view.trump is not None).values
    counts = dict(zip(LINES, counts_in(ViewBatch.from_views([view]))[0].tolist(), strict=True))
    terms = [_term(counts[line], value) for line, value in values.items() if counts[line] and value]
    added = " ".join(terms).removeprefix("+ ") or "0"
    total = _signed(sum(counts[line] * value for line, value in values.items()))
    worked = f"{added} = {total}, {words('so_bid', numbers(view))}."
    return words("example", ", ".join(suits), trumps, bids), worked


def _term(count: int, value: int) -> str:
    sign = "−" if value < 0 else "+"
    times = f"{count}×" if count > 1 else ""
    return f"{sign} {times}{abs(value)}"


def _rules_of(rules: Rules, words: Words) -> str:
    largest = max(rules.hand_sizes)
    sentences = [words("deck", rules.deck), words("sizes", _span(min(rules.hand_sizes), largest))]
    if rules.trump == "turned":
        sentences.append(words("turned"))
    if rules.hook:
        from_size = words("from_size", rules.hook_from) if rules.hook_from > 1 else ""
        whose = "hook_on_last" if rules.first_bidder == "dealer" else "hook_on"
        sentences.append(words(whose, from_size))
    else:
        sentences.append(words("no_hook"))
    sentences += words.house_rules(rules)
    # The scoring is shown by three examples.
    bid = min(2, largest)
    zero = _signed(rules.points(0, 0, largest))
    made = _signed(rules.points(bid, bid, largest))
    missed = _signed(rules.points(bid, bid - 1, largest))
    return " ".join([*sentences, words("scoring", largest, zero, bid, made, missed)])


def _cost_of(chart: MeasuredChart, words: Words) -> str:
    hands = f"{chart.rounds:,}".replace(",", "," if words.language == "en" else "\u202f")
    return words("cost", words.estimate(chart.cost), hands, chart.seed)


def _details_tables(chart: MeasuredChart, words: Words) -> list[Table]:
    if not chart.details:
        return []
    tables = [_cards_table(chart.details.cards, words)] if chart.details.cards else []
    return [*tables, _places_table(chart.details.places, chart.bidder.rules, words)]


def _cards_table(bands: list[CardsWorth], words: Words) -> Table:
    rows = []
    for line in CARDS:
        cells = [words.estimate(band.tricks[line]) if line in band.tricks else "" for band in bands]
        if any(cells):
            rows.append([words(line), *cells])
    headings = [words("cards"), *map(words.heading, bands)]
    return Table(title=words("worth"), headings=headings, rows=rows, notes=[words("all_at_once")])


def _places_table(places: dict[str, dict[int, Estimate]], rules: Rules, words: Words) -> Table:
    dealers_place = rules.bidding_order(dealer=0).index(0) + 1
    rows = []
    for place in range(1, rules.players + 1):
        label = words("dealer") if place == dealers_place else str(place)
        rows.append([label, *(words.estimate(points[place]) for points in places.values())])
    variants = [words("with_hook" if name == "hook" else "without_hook") for name in places]
    return Table(title=words("places"), headings=[words("place"), *variants], rows=rows)


def _span(smallest: int, largest: int) -> str:
    return str(smallest) if smallest == largest else f"{smallest}–{largest}"


def _signed(number: int | None) -> str:
    return "" if number is None else str(number).replace("-", "−")
