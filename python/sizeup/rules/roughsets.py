"""Rough sets (Pawlak 1991), with variable precision (Ziarko 1993)."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from sizeup.data.frames import find_columns
from sizeup.data.parsing.labels import normalise_text
from sizeup.io.read_options import TableLike
from sizeup.rules.discretisation import (
    DiscretisationOptionsWithY,
    DiscretisedTable,
    discretise_continuous_columns,
)
from sizeup.rules.items import Items, Itemset
from sizeup.rules.partitions import (
    compute_block_sizes,
    compute_positive_region,
    compute_precision,
    iter_leave_one_out_partitions,
    partition_rows,
    satisfies_precision,
)
from sizeup.rules.reduct_search import DEFAULT_COLUMN_SET_LIMIT, core, reducts
from sizeup.rules.rule import Rule, Rules
from sizeup.rules.search_limits import build_limit_error, compute_min_count
from sizeup.utils.arrays import BoolArray, IntArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.validation import check_optional_count, to_list

_DEFAULT_CONJUNCTION_LIMIT = 500_000
_MAX_MATRIX_CELLS = 250_000

type ColumnNames = str | Iterable[str] | None


class Regions(NamedTuple):
    """The labels of the rows that certainly, possibly and certainly do not have a decision."""

    lower: pd.Index
    boundary: pd.Index
    negative: pd.Index

    @property
    def upper(self) -> pd.Index:
        """The upper approximation: the union of `lower` and `boundary`."""
        return self.lower.append(self.boundary).sort_values()


class RoughSet:
    """A decision table in which the rows that agree on a set of columns form one block.

    Parameters
    ----------
    table : Table or any source of `sizeup.read`
    target : str or int, default=None
        The decision column.
    task : str, default=None
        As in `sizeup.read`.
    beta : float, default=0
        A block belongs to a decision if at most this fraction of its rows has another one.
    **options
        Passed to `discretise`. Only numeric columns with more than ten distinct values are binned.
    """

    @entry_point
    def __init__(
        self,
        table: TableLike | DiscretisedTable,
        target: str | int | None = None,
        *,
        task: str | None = None,
        beta: float = 0,
        **options: Unpack[DiscretisationOptionsWithY],
    ) -> None:
        self.beta = beta
        self._precision = compute_precision(beta)
        self._table = discretise_continuous_columns(table, target=target, task=task, **options)
        self._target = self._table.require_target()
        self._codes = pd.DataFrame(
            {attribute.column.name: attribute.codes for attribute in self._table.attributes}
        )

    def regions(self, decision: object, columns: ColumnNames = None) -> Regions:
        """Approximate the set of rows that have one decision.

        Parameters
        ----------
        decision : object
            A value of the target, or the text of one of its bins.
        columns : str or iterable of str, default=None
            The columns that define the blocks. If None, all are used.

        Returns
        -------
        regions : Regions
        """
        lower_mask, negative_mask = self._compute_region_masks(decision, columns)
        index = self._table.index
        return Regions(index[lower_mask], index[~lower_mask & ~negative_mask], index[negative_mask])

    def dependency(self, columns: ColumnNames = None) -> float:
        """Compute the fraction of the rows whose block determines the decision.

        Parameters
        ----------
        columns : str or iterable of str, default=None
            The columns that define the blocks. If None, all are used.

        Returns
        -------
        dependency : float
        """
        return self._compute_dependency(self._partition_rows(columns))

    def significance(self) -> pd.Series:
        """Compute, for each column, the decrease in the dependency when it is removed."""
        columns = np.array([attribute.codes for attribute in self._table.attributes])
        dependencies = list(map(self._compute_dependency, iter_leave_one_out_partitions(columns)))
        return self.dependency() - pd.Series(dependencies, self._codes.columns)

    @entry_point
    def reducts(
        self, *, greedy: bool = False, limit: int = DEFAULT_COLUMN_SET_LIMIT
    ) -> list[frozenset[str]]:
        """Find the reducts. The parameters and the result are those of `sizeup.rules.reducts`."""
        return reducts(self._table, beta=self.beta, greedy=greedy, limit=limit)

    def core(self) -> frozenset[str]:
        """Find the columns that are in every reduct."""
        return core(self._table, beta=self.beta)

    def decision_matrix(self, decision: object) -> pd.DataFrame:
        """Build the decision matrix of one decision.

        Parameters
        ----------
        decision : object
            As in `regions`.

        Returns
        -------
        matrix : pandas.DataFrame
            A row for each row of the lower approximation, and a column for each row with another
            decision. A cell holds the conditions that the former satisfies and the latter does not.

        Raises
        ------
        InputError
            If the matrix would have more than 250,000 cells.
        """
        lower_mask, _ = self._compute_region_masks(decision, None)
        lower_rows = np.flatnonzero(lower_mask)
        other_rows = np.flatnonzero(~self._compute_decision_mask(decision))
        if len(lower_rows) * len(other_rows) > _MAX_MATRIX_CELLS:
            raise InputError(
                f"The decision matrix would have over {_MAX_MATRIX_CELLS:,} cells. "
                "RoughSet.rules does not require it."
            )
        texts = self._table.frame().to_numpy()[:, :-1]
        cells = [[tuple(texts[i][texts[i] != texts[j]]) for j in other_rows] for i in lower_rows]
        index = self._table.index
        return pd.DataFrame(cells, index[lower_rows], index[other_rows])

    @entry_point
    def rules(
        self,
        min_support: float = 0,
        max_length: int | None = None,
        limit: int = _DEFAULT_CONJUNCTION_LIMIT,
    ) -> Rules:
        """Find every minimal rule. These are the rules that the decision matrices define.

        Parameters
        ----------
        min_support : float, default=0
            The minimum fraction of the rows that support a rule; above 1, their minimum number.
        max_length : int, default=None
            The maximum number of conditions in a rule.
        limit : int, default=500_000
            The maximum number of conjunctions to evaluate.

        Returns
        -------
        rules : Rules
            In descending order of support.

        Raises
        ------
        InputError
            If the search exceeds `limit`.
        """
        check_optional_count("max_length", max_length)
        items = Items.from_table(self._table)
        min_count = compute_min_count(min_support, len(items))
        rules = list(self._iter_minimal_rules(items, min_count, max_length, limit))
        rules.sort(key=lambda rule: (-rule.contingency_table.both, len(rule.conditions)))
        return Rules(rules, "Rough-set rules", notes=items.notes)

    def _partition_rows(self, columns: ColumnNames) -> IntArray:
        if columns is None:
            names = list(self._codes.columns)
        else:
            names = find_columns(to_list(columns), self._codes)
        return partition_rows((self._codes[name].to_numpy() for name in names), len(self._codes))

    def _compute_dependency(self, blocks: IntArray) -> float:
        return float(compute_positive_region(blocks, self._target.codes, self._precision).mean())

    def _compute_decision_mask(self, decision: object) -> BoolArray:
        texts = self._target.texts
        decision_text = normalise_text(decision)
        for text in (decision_text, f"{self._target.column.name} = {decision_text}"):
            if text in texts:
                return self._target.codes == texts.index(text)
        raise build_unknown_name_error("decision", decision, texts)

    def _compute_region_masks(
        self, decision: object, columns: ColumnNames
    ) -> tuple[BoolArray, BoolArray]:
        """Return the masks of the lower approximation and of the negative region."""
        blocks = self._partition_rows(columns)
        decision_mask = self._compute_decision_mask(decision)
        decision_counts = np.bincount(blocks, decision_mask).astype(int)[blocks]
        sizes = compute_block_sizes(blocks)
        lower_mask = satisfies_precision(decision_counts, sizes, self._precision)
        negative_mask = satisfies_precision(sizes - decision_counts, sizes, self._precision)
        return lower_mask, negative_mask

    def _iter_minimal_rules(
        self, items: Items, min_count: int, max_length: int | None, limit: int
    ) -> Iterator[Rule]:
        """Search level-wise.

        A conjunction is extended if it determines no decision and each condition excludes a row.
        """
        candidates: list[Itemset] = [(item,) for item in range(items.targets[0])]
        parent_sizes: dict[Itemset, int] = {(): len(items)}
        generated_count = 0
        while candidates:
            counts = items.count_support(candidates, items.targets)
            sizes = counts[:, 0]
            majority_counts = counts[:, 1:].max(axis=1)
            majority_classes = counts[:, 1:].argmax(axis=1)
            is_certain = satisfies_precision(majority_counts, sizes, self._precision)
            undecided_sizes = {}
            for index in np.flatnonzero(majority_counts >= min_count).tolist():
                itemset = candidates[index]
                size = sizes[index]
                parents = combinations(itemset, len(itemset) - 1)
                if not all(parent_sizes.get(parent, 0) > size for parent in parents):
                    continue
                if is_certain[index]:
                    conclusion = items.targets[majority_classes[index]]
                    totals = majority_counts[index], size, items.supports[conclusion]
                    yield items.build_rule(itemset, (conclusion,), totals)
                else:
                    undecided_sizes[itemset] = size
            parent_sizes = undecided_sizes
            if len(candidates[0]) == max_length:
                candidates = []
            else:
                candidates = _join_itemsets(parent_sizes, items, limit - generated_count)
            generated_count += len(candidates)
            if generated_count > limit:
                remedy = "Raise min_support, lower max_length"
                raise build_limit_error("conjunctions", limit, remedy)


def _join_itemsets(itemsets: Iterable[Itemset], items: Items, max_count: int) -> list[Itemset]:
    """Join the pairs of itemsets that differ only in the attributes of their last items.

    Return early once there are more than `max_count` results.
    """
    last_items_by_prefix: dict[Itemset, list[int]] = {}
    for itemset in itemsets:
        last_items_by_prefix.setdefault(itemset[:-1], []).append(itemset[-1])
    attributes = np.asarray(items.attributes).tolist()
    joined_itemsets: list[Itemset] = []
    for prefix, last_items in last_items_by_prefix.items():
        for index, first in enumerate(last_items):
            joined_itemsets += [
                (*prefix, first, second)
                for second in last_items[index:]
                if attributes[second] != attributes[first]
            ]
            if len(joined_itemsets) > max_count:
                return joined_itemsets
    return joined_itemsets
