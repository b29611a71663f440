"""The page's model and Python's, over random untidy games."""

import json
import random
from collections import Counter
from pathlib import Path

import attrs
from support import DIALS, SCORINGS

from ascenseur import AscenseurError
from ascenseur.apps.scorekeeper.changes import Amend, Presence, Rename, Together, as_data, from_data
from ascenseur.apps.scorekeeper.scorebook import Scorebook
from ascenseur.apps.scorekeeper.sheet import MISSED, OUT
from ascenseur.apps.scorekeeper.spreadsheets.export import export_sheet
from ascenseur.apps.scorekeeper.spreadsheets.reading import read_sheet
from ascenseur.apps.web.pages import write_keeper
from ascenseur.engine.house_rules import CHOICES, LISTED_TRUMPS, SCHEDULES, TRUMP_RULES
from ascenseur.engine.scoring import Terms

GAMES = 400
ABOUT_THE_SCORE = ("no_stock_trump", "first_bidder", "first_leader")
IN_THE_PAGE = """async (games) => {
  const { Book } = await import("keeper/book.js");
  const { Refusal } = await import("common/engine.js");
  const refuses = (book, change) => {
    try { return !book.with(change) } catch (error) { return error instanceof Refusal }
  };
  return JSON.stringify(JSON.parse(games).map(({ text, probes }) => {
    const book = Book.parse(text), { rounds, coming, now } = book.game;
    return {
      orders: rounds.map((round) => book.game.biddingOrder(round)),
      leaders: book.game.finished.map(
        (round) => book.rules.openingLeader(book.game.biddingOrder(round), round.bids)),
      totals: book.runningTotals,
      rounds: rounds.map((r) => [r.cards, r.trump, r.dealer, r.bids, r.tricks]),
      coming: coming.map((deal) => [deal.cards, deal.trump]),
      hooked: rounds.map((r) => book.game.breaksHook(r)),
      barred: now?.bids.includes(null)
        ? book.game.barredBid(now, book.game.biddingOrder(now).at(-1)) : null,
      lowered: book.game.withinDeck(),
      refused: probes.map((change) => refuses(book, change)),
      file: JSON.parse(book.text),
      namesBefore: book.entries.length ? book.undone().names : null,
    };
  }));
}"""


def random_book(rng):
    table = [[rng.randint(-9, 30) for _ in range(7)] for _ in range(7)]
    terms = list(attrs.fields_dict(Terms))
    dials = {
        dial: {term: rng.randint(-5, 9) for term in rng.sample(terms, 2)}
        for dial in ("made", "missed", "zero", "over")
    }
    lift = {"schedule": rng.choice(SCHEDULES), "peak": rng.randint(2, 5)}
    rules = rng.choice([lift, {"schedule": [rng.randint(1, 6) for _ in range(5)]}]) | {
        "trump": rng.choice([*TRUMP_RULES, "turned", rng.sample(LISTED_TRUMPS, 3)]),
        **{name: rng.choice(list(CHOICES[name].values)) for name in ABOUT_THE_SCORE},
        "hook": rng.choice([True, False, 3]),
        "deck": rng.choice([52, 52, 20, 24]),
        "scoring": rng.choice(
            [
                *SCORINGS,
                "classic",
                DIALS,
                dials,
                table,
                lambda bid, won, size: table[bid][won] - size,
            ]
        ),
    }
    return Scorebook.new([f"P{n}" for n in range(rng.randint(2, 12))], rules)


def random_tricks(rng, cards, bids):
    takers = rng.choices([seat for seat, bid in enumerate(bids) if bid != OUT], k=cards)
    return [OUT if bid == OUT else takers.count(seat) for seat, bid in enumerate(bids)]


def play_some(rng, book):
    """Most often to the end of the round."""
    now, index = book.game.now, book.turn.round_index
    book.clear_tricks()
    tricks = random_tricks(rng, now.cards, now.bids)
    while not book.is_over and (turn := book.turn).round_index == index and rng.random() > 0.02:
        won = tricks[turn.seat]
        if turn.bid is None:
            book.enter(rng.choice([won, rng.randint(0, turn.cards)]), was_played=True)
        else:
            is_brief = won != turn.bid and book.rules.scoring == "classic" and rng.random() < 0.5
            book.enter(MISSED if is_brief else won)


def correct_some(rng, book):
    index, cards = rng.randrange(len(book.game.finished) or 1), rng.randint(1, 4)
    bids = [
        OUT if seat and rng.random() < 0.1 else rng.randint(0, cards)
        for seat, _ in enumerate(book.names)
    ]
    book.correct(index, bids, random_tricks(rng, cards, bids), cards)


def go_and_come_back(book, seat):
    for plays in (False, True):
        book.set_presence(seat, plays=plays)


def play_untidily(rng, book):
    def seat():
        return rng.randrange(len(book.names))

    steps = {
        lambda: play_some(rng, book): 12,
        lambda: correct_some(rng, book): 2,
        lambda: book.adjust(seat(), rng.randint(-20, 20), rng.choice(["", "=1, 2", "bid"])): 2,
        lambda: book.join(f"Late {len(book.names)}", rng.randint(0, len(book.names))): 1,
        lambda: book.set_presence(seat(), plays=rng.random() < 0.4): 3,
        lambda: book.change_dealer(seat()): 1,
        lambda: book.add_round(rng.randint(1, 4)): 1,
        lambda: book.resize_round(rng.randint(1, 4)): 1,
        lambda: book.amend(rng.randint(0, 1), seat(), rng.choice([0, 7])): 4,
        lambda: book._add(Together([Presence(seat(), rng.random() < 0.5) for _ in "ab"])): 1,
        lambda: book.rename([f"{name}'" for name in book.names[::-1]]): 1,
        book.lower_rounds: 1,
        lambda: go_and_come_back(book, book.game.now.dealer if book.game.now else 0): 2,
        book.redo: 1,
        book.skip_round: 1,
        book.undo: 2,
        book.end: 0.3,
    }
    for step in rng.choices(list(steps), list(steps.values()), k=rng.randint(1, 20)):
        try:
            step()
        except AscenseurError:
            continue


def probes_for(rng, book):
    """Entries that may or may not be possible."""
    players, index = len(book.names), rng.randint(0, len(book.rounds()))
    bids = rng.choices([0, 1, OUT], [5, 2, 1], k=players)
    tricks = [OUT if bid == OUT else rng.choice([bid, 0, 0, MISSED]) for bid in bids]
    return [
        {"round_index": index, "bids": bids, "tricks": tricks, "cards": rng.randint(1, 3)},
        {"kind": "presence", "seat": rng.randint(0, players), "plays": False},
        {"kind": "dealer", "seat": rng.randrange(players)},
        {"kind": "plan", "round_index": index, "deals": [{"cards": 7, "trump": "none"}]},
    ]


def is_refused(book, probe):
    try:
        book._add(from_data(probe))
    except AscenseurError:
        return True
    return not book.undo()


def names_before_last_step(book):
    if not book.entries:
        return None
    book.undo()
    names = list(book.names)
    book.redo()
    return names


def in_python(book, probes):
    book.save(Path("book.json"))
    rounds = book.rounds()
    return {
        "totals": book.sheet().running_totals(),
        "rounds": [[r.cards, r.trump, r.dealer, r.bids, r.tricks] for r in rounds],
        "coming": [[deal.cards, deal.trump] for deal in book.game.coming],
        "hooked": [book.breaks_hook(index) for index in range(len(rounds))],
        "orders": [book.game.bidding_order(each) for each in rounds],
        "leaders": [book.game.opening_leader(each) for each in book.game.finished],
        "barred": None if book.is_over else book.turn.barred,
        "lowered": (plan := book.game.within_deck()) and as_data(plan),
        "file": json.loads(Path("book.json").read_text()),
        "refused": [is_refused(book, probe) for probe in probes],
        "namesBefore": names_before_last_step(book),
    }


def test_the_page_and_python_agree_on_random_untidy_games(phone):
    rng, games, expected, seen = random.Random(18), [], [], Counter()
    for number in range(GAMES):
        play_untidily(rng, book := random_book(rng))
        book.save(path := Path("book.json"))
        is_older = all(not isinstance(each, Amend | Together | Rename) for each in book.entries)
        if number % 2 and is_older:  # as an earlier release marked it, with its other dealers
            path.write_text(path.read_text().replace('"version": 5', '"version": 3'))
            seen["migrated"] += (earlier := Scorebook.load(path)) != book
            book = earlier
        games.append({"text": path.read_text(), "probes": (probes := probes_for(rng, book))})
        expected.append(in_python(book, probes))
        seen.update({as_data(change).get("kind") for change in book.entries})
        seen.update({str(won) for line in book.sheet().lines for won in line.tricks})
        seen.update(set(expected[-1]["refused"]))
        if number % 3 == 0:
            export_sheet(book.sheet(), Path("sheet.csv"))
            assert read_sheet(Path("sheet.csv")).totals() == book.sheet().totals()
    page = phone.new_page()
    page.goto(write_keeper(Path("keeper")).resolve().as_uri())
    found = json.loads(page.evaluate(IN_THE_PAGE, json.dumps(games)))
    for in_page, wanted in zip(found, expected, strict=True):
        assert in_page == wanted
    untidy = (
        "adjust",
        "join",
        "presence",
        "dealer",
        "plan",
        "amend",
        "together",
        "rename",
        OUT,
        MISSED,
        True,
        False,
    )
    assert min(seen[case] for case in untidy) > 30
    assert seen["migrated"] > 3
