"""What a front end other than the terminal builds on."""

from pathlib import Path

import pytest
from faulty_bots import Lowest
from support import ROOT, Dicey

import ascenseur as asc
from ascenseur.apps.play.match import Match
from ascenseur.apps.scorekeeper.scorebook import BarredBid, Scorebook
from ascenseur.apps.scorekeeper.sheet import TricksDoNotAddUp


@pytest.mark.slow
def test_a_match_resumed_before_every_move_is_the_unbroken_game():
    path, bots = Path("game.json"), [f"{ROOT}/tests/support.py:Dicey", "heuristic"]
    match, results = Match.open(path, bots, {"schedule": [1, 2]}, seat=1, seed=5), []
    with pytest.raises(asc.IllegalMove):
        match.move(9)
    while not match.game.is_over:
        legal = match.view.legal_bids or match.view.legal_cards
        assert sorted(match.hint()) == sorted(match.hint("win")) == list(legal)
        match.move(legal[0])
        match.close()
        match = Match.open(path, bots)
        results += filter(None, [match.just_finished])
    match.close()
    (record,) = asc.read_records(match.finish())
    expected = asc.play_game([Dicey, Lowest, "heuristic"], record.rules, seed=5)
    assert record.rounds == expected.rounds == tuple(results)
    assert not path.exists()


def test_a_score_book_refuses_what_is_impossible_and_stays_as_it_was():
    book = Scorebook.new(["Ann", " Bo", "Cy"], {"schedule": [2]})
    book.enter(1)
    book.enter(0)
    assert (book.turn.seat, book.turn.barred) == (2, 1)
    with pytest.raises(BarredBid):
        book.enter(1)
    with pytest.raises(asc.AscenseurError, match="from 0 to 2"):
        book.enter(3)
    book.enter(1, was_played=True)
    book.enter(1)
    book.enter(0)
    with pytest.raises(TricksDoNotAddUp):
        book.enter(0)
    book.enter(1)
    assert (book.is_over, book.breaks_hook(0), book.sheet().totals()) == (True, True, [11, 10, 11])
    for refused, cause in (
        (lambda: book.enter(0), "game is over"),
        (lambda: book.correct(0, [1, 0, 1], [2, 0, 1]), "add up to 3"),
        (lambda: book.correct(0, [1, 0, None], [1, 0, 1]), "a number for each"),
        (lambda: book.rename(["Ann", "ann", "Cy"]), "different name"),
    ):
        with pytest.raises(asc.AscenseurError, match=cause):
            refused()
    book.correct(0, [1, 0, 1], [2, 0, 0])
    assert book.sheet().totals() == [0, 10, 0]
    book.undo()
    assert book.sheet().to_dict()["totals"] == {"Ann": 11, "Bo": 10, "Cy": 11}
