"""A chart as tables and sentences, for the terminal and for the printed page."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import Any, Protocol

from ...batch.views import ViewBatch
from ...engine.cards import Suit
from ...engine.house_rules import CHOICES
from ...engine.round import Round, moves_of
from ...engine.rules import Rules
from ...engine.view import View
from ...errors import one_of
from ...reporting.pages import render
from ...reporting.tables import Table
from ...stats import Estimate
from .counts import CARDS, LINES, NEVER, ONE_CARD_KINDS, SITUATIONS, counts_in
from .fitting import rounds_of
from .numbers import Numbers
from .texts import LANGUAGES, TEXTS
from .worth import Details

_WIDTH = 100


class Measured(Protocol):
    """A `BiddingChart`."""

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
    """Call it with the name of a text, and what goes in its gaps."""

    def __init__(self, language: str, rules: Rules) -> None:
        self.language = one_of("language", language, LANGUAGES)
        self._index = LANGUAGES.index(self.language)
        # Where the bids decide who leads, the line is for the seat that leads among equals.
        lead = "bid_first" if rules.first_leader == "highest-bidder" else "lead"
        self._same_as = {"lead": lead, "you_lead": lead}

    def __call__(self, name: str, *gaps: object) -> str:
        return TEXTS[self._same_as.get(name, name)][self._index].format(*gaps)

    def house_rules(self, rules: Rules) -> list[str]:
        """Give a sentence for each choice of `rules` that is not the classic game's."""
        chosen = [choice.values[getattr(rules, name)] for name, choice in CHOICES.items()]
        return [value.sentence[self._index] for value in chosen if value.sentence]

    def rank(self, rank: int) -> str:
        return self("ranks").split()[rank]

    def estimate(self, estimate: Estimate) -> str:
        return f"{estimate:.2f}".replace(".", self("point")).replace("-", "−")

    def heading(self, band: Any) -> str:
        sizes = _span(band.smallest, band.largest)
        return sizes if band.trumps else f"{sizes}, {self('no_trumps').lower()}"


def chart_text(chart: Measured, language: str) -> str:
    words, tables = Words(language, chart.bidder.rules), chart_tables(chart, language)
    parts = [
        f"{words('title', chart.bidder.rules.players)}\n{_rules_of(chart.bidder.rules, words)}"
    ]
    parts += [table.as_text() for table in tables]
    if examples := _examples(chart.bidder, words):
        parts.append("\n".join([words("worked"), *(line for each in examples for line in each)]))
    parts += [_cost_of(chart, words), *(table.as_text() for table in _details(chart, words))]
    lines = "\n\n".join(parts).split("\n")
    return "\n".join(line if "  " in line else textwrap.fill(line, _WIDTH) for line in lines)


def chart_page(chart: Measured, language: str) -> str:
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
        details=_details(chart, words),
    )


def chart_tables(chart: Measured, language: str) -> list[Table]:
    numbers, words = chart.bidder, Words(language, chart.bidder.rules)
    return [_values(numbers, words)] * bool(numbers.columns) + [_one_card(numbers, words)] * bool(
        numbers.one_card
    )


def _values(numbers: Numbers, words: Words) -> Table:
    cells = {line: [column.values.get(line) for column in numbers.columns] for line in LINES}
    cells["hook"] = [column.hook for column in numbers.columns]
    rows = {line: row for line, row in cells.items() if any(each is not None for each in row)}
    return Table(
        title=words("add_up"),
        headings=[words("cards"), *map(words.heading, numbers.columns)],
        rows=[[words(line), *map(_signed, row)] for line, row in rows.items()],
        notes=[words("how"), *[words("how_hooked")] * ("hook" in rows)],
    )


def _one_card(numbers: Numbers, words: Words) -> Table:
    is_blind, table = numbers.rules.blind, numbers.one_card

    def cell(least: int | None) -> str:
        if least is None or least == NEVER:
            return words("never")
        if least <= (0 if is_blind else min(card.rank for card in numbers.rules.cards)):
            return words("any")
        if is_blind:
            return words("or_lower", words.rank(NEVER - 1 - least))
        return words.rank(least) if least == NEVER - 1 else words("or_higher", words.rank(least))

    kinds = [kind for kind in ONE_CARD_KINDS if any(kind in each for each in table.values())]
    return Table(
        title=words("one_card_blind" if is_blind else "one_card"),
        headings=["", *map(words, kinds)],
        rows=[
            [words(s), *(cell(table[s].get(kind)) for kind in kinds)]
            for s in SITUATIONS
            if s in table
        ],
    )


def _examples(numbers: Numbers, words: Words) -> list[tuple[str, str]]:
    """A first bid on a middling hand, and a later one on the longest: the hand, and its sum."""
    rules = numbers.rules
    rounds = sorted((size, index) for index, (size, _) in enumerate(rounds_of(rules)) if size > 1)
    examples = []
    for (_, index), place in zip(
        rounds[len(rounds) // 2 :][:1] + rounds[-1:], (0, 2), strict=False
    ):
        position = Round.deal(rules, place, index)
        for _ in range(min(place, rules.players - 2)):
            position = position.move(numbers(position.view(position.to_act or 0)))
        examples.append(_worked(numbers, position.view(position.to_act or 0), words))
    return examples


def _worked(numbers: Numbers, view: View, words: Words) -> tuple[str, str]:
    by_suit = {
        s: [words.rank(c.rank) for c in view.hand[::-1] if c.suit == s] for s in reversed(Suit)
    }
    hand = ", ".join(f"{suit.symbol} {' '.join(ranks)}" for suit, ranks in by_suit.items() if ranks)
    trumps = words("trumps_are", view.trump.symbol) if view.trump else words("no_trumps")
    bids = ", ".join(map(str, moves_of(view))) or words("none")
    values = numbers.column_for(view.hand_size, view.trump is not None).values
    counts = dict(zip(LINES, counts_in(ViewBatch.from_views([view]))[0].tolist(), strict=True))
    terms = [(counts[line], value) for line, value in values.items() if counts[line] and value]
    added = " ".join(f"{'+−'[v < 0]} {f'{n}×' * (n > 1)}{abs(v)}" for n, v in terms) or "0"
    total = _signed(sum(n * value for n, value in terms))
    worked = f"{added.removeprefix('+ ')} = {total}, {words('so_bid', numbers(view))}."
    return words("example", hand, trumps, bids), worked


def _rules_of(rules: Rules, words: Words) -> str:
    size, bid = max(rules.hand_sizes), min(2, max(rules.hand_sizes))
    points = [rules.points(*result, size) for result in ((0, 0), (bid, bid), (bid, bid - 1))]
    sentences = [words("deck", rules.deck), words("sizes", _span(min(rules.hand_sizes), size))]
    sentences += [words("turned")] * (rules.trump == "turned")
    from_size = words("from_size", rules.hook_from) * (rules.hook_from > 1)
    hook_on = "hook_on_last" if rules.first_bidder == "dealer" else "hook_on"
    sentences += [words(hook_on, from_size) if rules.hook else words("no_hook")]
    sentences += words.house_rules(rules)
    zero, made, missed = map(_signed, points)
    return " ".join([*sentences, words("scoring", size, zero, bid, made, missed)])


def _cost_of(chart: Measured, words: Words) -> str:
    hands = f"{chart.rounds:,}".replace(",", "," if words.language == "en" else "\u202f")
    return words("cost", words.estimate(chart.cost), hands, chart.seed)


def _details(chart: Measured, words: Words) -> list[Table]:
    if not chart.details:
        return []
    cards, places, players = chart.details.cards, chart.details.places, chart.bidder.rules.players
    dealers_place = chart.bidder.rules.bidding_order(dealer=0).index(0) + 1
    worth = Table(
        title=words("worth"),
        headings=[words("cards"), *map(words.heading, cards)],
        rows=[
            [
                words(line),
                *(words.estimate(c.tricks[line]) if line in c.tricks else "" for c in cards),
            ]
            for line in CARDS
            if any(line in each.tricks for each in cards)
        ],
        notes=[words("all_at_once")],
    )
    by_place = Table(
        title=words("places"),
        headings=[
            words("place"),
            *(words("with_hook" if n == "hook" else "without_hook") for n in places),
        ],
        rows=[
            [
                words("dealer") if n == dealers_place else str(n),
                *(words.estimate(p[n]) for p in places.values()),
            ]
            for n in range(1, players + 1)
        ],
    )
    return [worth] * bool(cards) + [by_place]


def _span(smallest: int, largest: int) -> str:
    return str(smallest) if smallest == largest else f"{smallest}–{largest}"


def _signed(number: int | None) -> str:
    return "" if number is None else str(number).replace("-", "−")
