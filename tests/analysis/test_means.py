import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats
from support import SHORT

import ascenseur as asc

VARIANTS = {"hook": SHORT, "free": asc.Rules(peak=3, hook=False)}


def only(table):
    (row,) = table.to_pylist()
    return row


def test_it_gives_a_tournaments_own_intervals_from_its_rounds():
    result = asc.run_tournament(["heuristic", "random"], SHORT, 80, seed=1, workers=0)
    means = {row["bot"]: row for row in asc.mean_by(result.rounds(), "points", "bot").to_pylist()}
    for standing in result.standings:
        a_game = [5 * means[standing.name][figure] for figure in ("mean", "low", "high")]
        assert a_game == pytest.approx([standing.mean_score, standing.low, standing.high])
        assert means[standing.name]["n"] == 80 * 2 * 5


def test_repeating_rows_within_their_blocks_does_not_narrow_an_interval():
    rows = asc.simulate("heuristic", SHORT, 50, seed=1)
    once = only(asc.mean_by(rows, "made"))
    four_times = only(asc.mean_by(pa.concat_tables([rows] * 4), "made"))
    assert four_times == pytest.approx(once | {"n": 4 * once["n"]})


def test_versus_is_students_paired_interval_where_the_blocks_are_even():
    rows = asc.simulate("heuristic", VARIANTS, 60, seed=1).to_pandas()
    by_block = rows.pivot_table("points", "block", "rules", observed=True)
    expected = stats.ttest_rel(by_block["hook"], by_block["free"]).confidence_interval()
    found = only(asc.mean_by(rows, "points", "rules", versus="free"))
    assert found["rules"] == "hook"
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected))


def test_uneven_groups_get_the_jackknife_of_their_blocks():
    rows = asc.simulate("heuristic", SHORT, 30, seed=1).to_pandas()
    rows = rows[rows["bid"] == 1]
    left_out = np.array([rows[rows["block"] != b]["made"].mean() for b in set(rows["block"])])
    count = len(left_out)
    error = math.sqrt((count - 1) / count * ((left_out - rows["made"].mean()) ** 2).sum())
    found = only(asc.mean_by(rows, "made"))
    assert found["mean"] == pytest.approx(rows["made"].mean())
    assert found["high"] - found["mean"] == pytest.approx(stats.t.ppf(0.975, count - 1) * error)


@pytest.mark.parametrize("by", [["rules", "hand_size"], ["is_dealer", "trump"], "hand"])
def test_arrow_pandas_and_polars_give_one_answer(by):
    rows = asc.simulate("heuristic", VARIANTS, 20, seed=1)
    answers = [
        sorted(map(str, asc.mean_by(table, "points", by).to_pylist()))
        for table in (rows, rows.to_pandas().sample(frac=1, random_state=1), pl.from_arrow(rows))
    ]
    assert answers[0] == answers[1] == answers[2]
    assert len(answers[0]) > 2


def test_differences_are_taken_within_the_other_columns():
    rows = pd.DataFrame(
        {
            "block": [0, 0, 1, 1, 0, 1],
            "bot": ["a", "b", "a", "b", "b", "b"],
            "size": [1, 1, 1, 1, 2, 2],
            "points": [1, 4, 2, 7, 9, 9],
        }
    )
    paired, unpaired = asc.mean_by(rows, "points", ["bot", "size"], versus="a").to_pylist()
    assert (paired["bot"], paired["size"], paired["mean"], paired["n"]) == ("b", 1, 4, 2)
    assert (unpaired["size"], unpaired["mean"], unpaired["low"]) == (2, None, None)


def test_few_or_unanimous_blocks_give_no_certainty():
    rows = {"block": [0, 1, 2, 3, 3], "bid": [0, 0, 0, 5, 5], "made": [0, 0, 0, 1, None]}
    never, once = asc.mean_by(pa.table(rows), "made", "bid").to_pylist()
    assert (never["mean"], never["n"]) == (0, 3)
    assert never["high"] > 0.5
    assert (once["low"], once["high"], once["n"]) == (-math.inf, math.inf, 1)
    assert len(asc.mean_by(pa.table(rows).slice(0, 0), "made", "bid")) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("pionts",), "points"),
        (("hand",), "must hold numbers"),
        (("points", "cards"), "holds lists"),
        (("points", ["bid", "bid"]), "each column once"),
        (("points", (), "x"), "give a by column"),
        (("points", "bot", "rnadom"), "random"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(asc.AscenseurError, match=cause):
        asc.mean_by(asc.simulate("random", SHORT, 2, seed=1), *arguments)


def test_rows_must_be_a_table_with_blocks():
    result = asc.run_tournament(["random"] * 2, SHORT, 4, seed=1, workers=0)
    with pytest.raises(asc.AscenseurError, match=r"result\.rounds"):
        asc.mean_by(result, "points")
    with pytest.raises(asc.AscenseurError, match="column block"):
        asc.mean_by(result.rounds().drop_columns("block"), "points")
