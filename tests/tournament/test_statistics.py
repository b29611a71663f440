import time

import numpy as np
import pytest
from faulty_bots import BatchLowest, CallsExit, Lowest
from scipy import stats
from support import SHORT, Dicey

import ascenseur as asc
from ascenseur.stats import BURN_IN, Differences, Estimate, SequentialTest, holm, p_value


def verdict(values, margin=1.0, largest=60):
    test = SequentialTest(margin, 0.05, largest)
    for value in values:
        test.add(value)
        if test.verdict != "undecided":
            break
    return test.verdict, test.count


def test_intervals_and_p_values_are_students():
    values = np.random.default_rng(0).normal(0.5, 2, 12)
    reference, found = stats.ttest_1samp(values, 0), Estimate.of(values)
    assert (found.low, found.high) == pytest.approx(tuple(reference.confidence_interval()))
    assert p_value(12, values.sum(), (values**2).sum()) == pytest.approx(reference.pvalue)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


@pytest.mark.slow
def test_intervals_cover_the_truth():
    rules, bots = asc.Rules(3, schedule=[2]), ["heuristic", "random", "random"]

    def standing(games, seed):
        result = asc.run_tournament(bots, rules, games, seed, workers=1, keep_games=False)
        return result.standings[0]

    truth = standing(600_000, 10**6).mean_score
    covered = [
        each.low <= truth <= each.high for each in (standing(150, seed) for seed in range(1000))
    ]
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize(("value", "expected"), [(5.0, "better"), (-5.0, "worse")])
def test_a_stream_without_variance_ends_with_a_verdict(value, expected):
    assert verdict([value] * 10_000) == (expected, BURN_IN)


@pytest.mark.parametrize("margin", [1.0, 0.1])
def test_zeros_prove_equivalence_no_sooner_than_the_range_allows(margin):
    found, count = verdict([0.0] * 10_000, margin)
    # A difference of 60 in a share margin / 60 of the blocks must have been all but sure to show.
    assert found == "equivalent"
    assert 0.01 < (1 - margin / 60) ** count <= 0.05


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.slow
def test_a_rare_difference_past_the_margin_is_seldom_called_equivalent(noise):
    rng = np.random.default_rng(0)
    streams = 60.0 * (rng.random((100, 2500)) < 0.0025) + noise * rng.choice([-1, 1], (100, 2500))
    assert np.mean([verdict(each.tolist(), 0.1)[0] == "equivalent" for each in streams]) <= 0.05


@pytest.mark.parametrize("expected", [0.3, 1, 3, 10])
def test_intervals_cover_a_rare_difference(expected):
    hits = np.random.default_rng(0).random((1000, 200)) < expected / 200
    found = [Differences.of(20.0 * row, largest=20).estimate for row in hits]
    assert np.mean([each.low <= expected / 10 <= each.high for each in found]) >= 0.95


def test_bots_that_differ_rarely_are_not_called_equivalent():
    class Slips(BatchLowest):
        def act(self, views):
            highest = np.log2(views.legal).astype(int)
            return np.where(views.key % 3000 == 0, highest, super().act(views))

    settings = {"rules": asc.Rules(schedule=[2]), "margin": 0.01, "max_games": 4000, "workers": 0}
    found = [asc.compare(Slips, BatchLowest, "random", seed=seed, **settings) for seed in range(5)]
    assert all(each.verdict == "undecided" and each.low < 0 < each.high for each in found)
    (pair,) = asc.run_tournament([Slips, BatchLowest], SHORT, 40, seed=1, workers=0).differences
    assert pair.low < pair.mean == 0 < pair.high


@pytest.mark.slow
def test_error_rates_of_the_sequential_test():
    rng = np.random.default_rng(0)

    def share(mean, wanted):
        return np.mean(
            [verdict(rng.normal(mean, 8, 5000).tolist())[0] == wanted for _ in range(200)]
        )

    assert share(0, "equivalent") >= 0.95
    assert share(2, "better") >= 0.9


def half_widths(values):
    """Of the sequential interval after each block of the classic game."""
    test = SequentialTest(1.0, 0.05, largest=290, largest_in_a_round=20)
    widths = []
    for value in values:
        test.add(value)
        widths.append(test.estimate.high - test.estimate.mean)
    return np.array(widths)


@pytest.mark.parametrize("size", [0.25, 3.0])
@pytest.mark.parametrize("share", [0.05, 0.3, 0.5, 1.0])
def test_the_interval_narrows_steadily_and_is_soon_near_a_tournaments(share, size):
    rng = np.random.default_rng(0)
    values = rng.choice([0, size, -size], 1_000, p=[1 - share, share / 2, share / 2])
    widths = half_widths(values.tolist())
    steps = widths[40:] / widths[39:-1]
    assert steps.min() > 0.8
    assert steps.max() < 1.1
    thirtieth = np.flatnonzero(values)[29]
    for last in range(thirtieth, len(values), 20):
        fixed = Differences.of(values[: last + 1], largest=20).estimate
        assert widths[last] <= 2.5 * (fixed.high - fixed.mean)


def test_a_tournaments_interval_has_no_cliff_either():
    def half_width(nonzero):
        values = [3.0 * (-1) ** index for index in range(nonzero)] + [0.0] * (200 - nonzero)
        found = Differences.of(values, largest=20).estimate
        return found.high - found.mean

    widths = np.array([half_width(nonzero) for nonzero in range(40)])
    assert np.abs(np.log(widths[1:] / widths[:-1])).max() < 0.1


def test_many_small_gains_are_not_better_while_a_rare_loss_could_undo_them():
    test = SequentialTest(0.01, 0.05, largest=290, largest_in_a_round=20)
    for value in [0.25, 0, 0, 0, 0] * 60:
        test.add(value)
    assert (test.estimate.low > 0, test.verdict) == (True, "undecided")


def test_a_small_edit_gets_an_interval_of_use():
    found = asc.compare("heuristic:eager=0.85", "heuristic", seed=2, max_games=800, workers=0)
    assert found.high - found.difference < 1
    assert f"differently in {found.differing_rounds} of 7,600 rounds" in str(found)
    assert 0 < found.differing_rounds < 760


@pytest.mark.parametrize("bot", ["random", Dicey])
def test_a_bot_differs_from_itself_by_exactly_zero(bot):
    result = asc.compare(bot, bot, ["random", "heuristic"], asc.Rules(peak=2), seed=1, workers=0)
    assert (result.difference, result.verdict) == (0, "same moves")
    assert 0 < result.high == -result.low <= 1


def test_bots_that_make_the_same_moves_soon_get_no_verdict_on_strength():
    found = asc.compare("heuristic", "heuristic:bidder=heuristic", seed=1, workers=0)
    assert (found.verdict, found.differing_rounds, found.games) == ("same moves", 0, 528)
    assert "the same moves in all 5,016 rounds" in str(found)
    assert "equivalent" not in str(found)


def test_different_moves_are_counted_even_where_the_scores_are_the_same():
    class DiffersInRoundTwo(Lowest):
        def bid(self, view):
            return max(view.legal_bids) if view.round_index == 1 else super().bid(view)

    rules = asc.Rules(schedule=[2, 2, 2], scoring={"made": {"points": 0}, "missed": {"points": 0}})
    found = asc.compare(DiffersInRoundTwo, Lowest, rules=rules, seed=1, max_games=80, workers=0)
    assert (found.difference, found.rounds, found.differing_rounds) == (0, 120, 40)


def test_compare_finds_the_better_bot_or_runs_out_of_games():
    seen = []
    better = asc.compare(
        "heuristic", "random", rules=SHORT, seed=1, workers=1, progress=seen.append
    )
    worse = asc.compare("random", "heuristic", rules=SHORT, seed=1, workers=1)
    assert (better.verdict, worse.verdict, worse.difference) == (
        "better",
        "worse",
        -better.difference,
    )
    assert seen[0].high - seen[0].low > better.high - better.low
    short = asc.compare("heuristic", "random", rules=SHORT, seed=1, workers=1, max_games=20)
    assert (short.verdict, short.games) == ("undecided", 24)


@pytest.mark.slow
def test_delaying_some_blocks_changes_neither_the_stopping_point_nor_the_verdict():
    class Dawdles(Lowest):
        def bid(self, view):
            if view.key % 500 == 0:
                time.sleep(0.2)
            return super().bid(view)

    def outcome(bot, workers):
        result = asc.compare(
            bot, "heuristic", rules=asc.Rules(schedule=[1, 1]), seed=4, margin=0.1, workers=workers
        )
        return result.games, result.verdict, result.difference

    assert outcome(Dawdles, 3) == outcome(Lowest, 0)


def test_edge_is_points_a_round_less_the_mean_of_the_opponents():
    margins = []
    for block in range(3):
        for seat in range(4):
            bots = ["heuristic" if each == seat else "random" for each in range(4)]
            totals = asc.play_game(bots, SHORT, 1, block=block, replay=seat).totals
            margins.append((totals[seat] - (sum(totals) - totals[seat]) / 3) / 5)
    assert asc.edge("heuristic", "random", SHORT, 12, 1, workers=1).mean == pytest.approx(
        np.mean(margins)
    )
    assert asc.edge("heuristic", "heuristic", SHORT, 12, 1, workers=1).high == 0


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_comparison_with_a_dying_bot_has_no_result():
    with pytest.raises(asc.AscenseurError, match="no result: CallsExit"):
        asc.compare(CallsExit, "random", workers=0)


def test_compare_stops_early_on_a_huge_difference():
    found = asc.compare("heuristic", "random", seed=1, max_games=400, workers=0)
    assert (found.verdict, found.games < 400) == ("better", True)


@pytest.mark.slow
@pytest.mark.parametrize("chance", [0.5, 0.1, 0.02])
def test_stopping_early_keeps_the_error_rate_on_skewed_differences(chance):
    """Equal bots, of which one is mostly a little ahead, and by `chance` far behind."""
    rng = np.random.default_rng(0)
    blocks = 60 * (chance - (rng.random((2_000, BURN_IN - 1)) < chance))
    blocks += rng.normal(0, 0.1, blocks.shape)
    verdicts = [verdict(each, margin=0.01, largest=61)[0] for each in blocks.tolist()]
    assert np.isin(verdicts, ["better", "worse"]).mean() <= 0.005


@pytest.mark.slow
def test_a_stored_comparison_resumes_without_playing_its_games_again(tmp_path):
    class Counts(Lowest):
        def bid(self, view):
            with (tmp_path / "bids").open("a") as file:
                file.write(".")
            return super().bid(view)

    def compared(games, **more):
        (tmp_path / "bids").write_text("")
        found = asc.compare(Counts, Lowest, rules=SHORT, max_games=games, workers=1, **more)
        return found, len((tmp_path / "bids").read_text())

    whole, asked = compared(640, seed=1)
    compared(480, seed=1, out="run")
    resumed, asked_again = compared(640, out="run")
    assert resumed == whole
    assert asked_again < asked / 2
    with pytest.raises(asc.AscenseurError, match=r"cannot resume .*seed"):
        compared(640, seed=2, out="run")


def test_one_block_asks_for_more_games():
    shown = str(asc.run_tournament(["heuristic", "random"], SHORT, 1, seed=1, workers=0))
    assert ("needs more games" in shown, "inf" in shown) == (True, False)
