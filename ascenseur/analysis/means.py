"""Means by group, with intervals that take the block as the independent unit.

Rows of one block are not independent: a tournament replays its deals, and the seats of a round
share its tricks. So an interval comes from how far the mean would move if each whole block in turn
were left out (the jackknife). Where a group has the same number of rows in every block, that is
exactly Student's interval on the blocks' means. For a difference between two groups, a block is
left out of both at once, which is what pairs them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..batch.bits import Floats, Ints
from ..errors import BadInput, shown, unknown
from ..stats import Estimate, students_reach, unmet_reach

_BLOCK = "block"
_FIGURES = ("mean", "low", "high", "n")
_ROUNDING = 1e-12  # a standard error under this share of the values' range is only rounding error


class _Group(NamedTuple):
    """The rows of one group, summed by block."""

    mean: float
    rows: int
    blocks: Ints
    shifts: Floats  # for each block: how far the mean falls when that block is left out


def mean_by(rows: Any, value: str, by: str | Sequence[str] = (), versus: Any = None) -> pa.Table:
    """Give the mean of a column in each group of rows, with a 95% interval.

    Args:
        rows: A table from Arrow, pandas or polars, with a column `block`. `simulate` and
            `TournamentResult.rounds` give such tables, which may be filtered and added to.
        value: The name of a column of numbers or truth values. Rows where it is null are left out.
        by: The name of a column to group by, or a list of names.
        versus: A value of the first `by` column. Each other group then gives its difference from
            the group that has this value there, paired by block.

    Returns:
        An Arrow table with a row for each group, in order. It has the `by` columns, `mean`, `low`,
        `high`, and `n`, the number of the group's rows. A group within one block has an infinite
        interval. A difference is null if there are no rows to compare with.

    Raises:
        BadInput: A column is missing or of the wrong type, or no row has the value `versus`.
    """
    keys = [by] if isinstance(by, str) else list(by)
    if len(set(keys)) < len(keys) or set(keys) & set(_FIGURES):
        raise BadInput(f"by must name each column once, and none of {', '.join(_FIGURES)}")
    if versus is not None and not keys:
        raise BadInput("versus is a value of the first by column, so give a by column too")
    table = _as_arrow(rows, list(dict.fromkeys([value, _BLOCK, *keys])))
    values = _numbers(table, value)
    table = table.filter(~np.isnan(values))
    values = values[~np.isnan(values)]
    if table[_BLOCK].null_count:
        raise BadInput("every row needs its block, and some have none")

    codes, labels = _encode_columns(table, keys)
    block_codes, _ = _encode_columns(table, [_BLOCK])
    groups = _groups(codes, block_codes[:, 0], values)
    span = float(np.ptp(values)) if len(values) else 0.0
    estimates: dict[tuple[int, ...], Estimate | None] = {}
    if versus is None:
        estimates = {key: _mean_of(group, span) for key, group in groups.items()}
    else:
        baseline = _code_of(versus, keys[0], labels[0], groups)
        for key, group in groups.items():
            if key[0] != baseline:
                other = groups.get((baseline, *key[1:]))
                estimates[key] = _difference(group, other, span) if other else None

    columns = {}
    for place, name in enumerate(keys):
        columns[name] = labels[place].take(pa.array([key[place] for key in estimates], pa.int64()))
    for figure in ("mean", "low", "high"):
        found = [getattr(estimate, figure, None) for estimate in estimates.values()]
        columns[figure] = pa.array(found, pa.float64())
    columns["n"] = pa.array([groups[key].rows for key in estimates], pa.int64())
    return pa.table(columns)


def _as_arrow(rows: Any, names: list[str]) -> pa.Table:
    """Give the columns `names` of a table from Arrow, pandas or polars."""
    is_arrow = isinstance(rows, pa.Table | pa.RecordBatch)
    if not is_arrow and not hasattr(rows, "columns"):
        raise BadInput(
            "rows must be a table from Arrow, pandas or polars, such as simulate(...) or "
            f"result.rounds() gives, not {shown(type(rows).__name__)}"
        )
    present = list(rows.column_names if is_arrow else rows.columns)
    if _BLOCK not in present:
        raise BadInput("rows needs its column block, which says which rows are independent")
    for name in names:
        if not isinstance(name, str) or name not in present:
            raise unknown("column", name, map(str, present))
    table = pa.table(rows.select(names) if is_arrow else rows[names])
    return pa.table({name: _without_string_views(table[name]) for name in names})


def _numbers(table: pa.Table, name: str) -> Floats:
    """Give a column as floats, with NaN for null."""
    kind = table[name].type
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)):
        raise BadInput(f"the column {name} must hold numbers or truth values, not {kind}")
    values: Floats = table[name].cast(pa.float64(), safe=False).to_numpy()
    if np.isinf(values).any():
        raise BadInput(f"the column {name} holds an infinite value, so it has no mean")
    return values


def _encode_columns(table: pa.Table, names: list[str]) -> tuple[Ints, list[pa.Array]]:
    """Dictionary-encode the columns `names`."""
    # Give the codes as `[row, column]`, and each column's labels. A code is an index into its
    # column's labels, of which the last stands for null.
    codes = np.zeros((len(table), len(names)), np.int64)
    all_labels = []
    for place, name in enumerate(names):
        column = table[name].combine_chunks()
        if pa.types.is_nested(column.type):
            raise BadInput(f"the column {name} holds lists, which cannot name groups")
        if pa.types.is_dictionary(column.type):  # its categories have an order of their own
            labels = _without_string_views(column.dictionary)
            indexes = column.indices
        else:
            labels = pc.unique(column).drop_null().sort()
            indexes = pc.index_in(column, labels)
        codes[:, place] = indexes.cast(pa.int64()).fill_null(len(labels)).to_numpy()
        all_labels.append(pa.concat_arrays([labels, pa.nulls(1, labels.type)]))
    return codes, all_labels


def _without_string_views(array: Any) -> Any:
    """Cast `string_view`, which polars gives, to `string`, which Arrow can filter and sort."""
    return array.cast(pa.string()) if pa.types.is_string_view(array.type) else array


def _groups(codes: Ints, blocks: Ints, values: Floats) -> dict[tuple[int, ...], _Group]:
    """Sum `values` by block within each group of rows that have the same `codes`."""
    if not len(values):
        return {}
    order = np.lexsort([blocks, *codes.T[::-1]])
    codes = codes[order]
    blocks = blocks[order]
    values = values[order]
    starts_group = np.concatenate([[True], (codes[1:] != codes[:-1]).any(axis=1)])
    starts_block = starts_group | np.concatenate([[True], blocks[1:] != blocks[:-1]])
    first_rows = np.flatnonzero(starts_block)
    sums = np.add.reduceat(values, first_rows)
    counts = np.diff(first_rows, append=len(values))

    groups = {}
    # `sums` and `counts` have an entry for each block of each group. A part is one group's entries.
    group_starts = np.flatnonzero(starts_group[first_rows])
    for part in np.split(np.arange(len(first_rows)), group_starts[1:]):
        rows = int(counts[part].sum())
        mean = math.fsum(sums[part]) / rows
        rows_without_block = np.maximum(rows - counts[part], 1)
        shifts = (sums[part] - mean * counts[part]) / rows_without_block
        key = tuple(codes[first_rows[part[0]]].tolist())
        groups[key] = _Group(mean, rows, blocks[first_rows[part]], shifts)
    return groups


def _code_of(
    versus: Any, name: str, labels: pa.Array, groups: dict[tuple[int, ...], _Group]
) -> int:
    """Give the code of the label `versus` in the column `name`, or raise `BadInput`."""
    present = {key[0]: labels[key[0]].as_py() for key in groups}
    for code, label in present.items():
        if label == versus:
            return code
    raise unknown(f"value of {name} for versus:", versus, map(str, present.values()))


def _mean_of(group: _Group, span: float) -> Estimate:
    return _estimate(group.mean, group.shifts, len(group.blocks), span)


def _difference(group: _Group, other: _Group, span: float) -> Estimate:
    """Estimate `group` less `other`. A block that both have is left out of both at once."""
    _, places = np.unique(np.concatenate([group.blocks, other.blocks]), return_inverse=True)
    shifts = np.bincount(places, np.concatenate([group.shifts, -other.shifts]))
    fewest_blocks = min(len(group.blocks), len(other.blocks))
    return _estimate(group.mean - other.mean, shifts, fewest_blocks, span)


def _estimate(mean: float, shifts: Any, blocks: int, span: float) -> Estimate:
    """Give the jackknife's interval. `span` is the range of all the values, in every group."""
    if blocks < 2:
        return Estimate(mean, -math.inf, math.inf)
    error = math.sqrt(math.fsum(shifts**2) * (len(shifts) - 1) / len(shifts))
    if error <= _ROUNDING * span:
        # Every block agreed, as when a rare bid was never made. That is not certainty.
        reach = unmet_reach(span, blocks)
    else:
        reach = students_reach(error, blocks - 1)
    return Estimate(mean, mean - reach, mean + reach)
