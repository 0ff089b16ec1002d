"""The result of a post hoc procedure, which determines the pairs of groups that differ."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sizeup.utils.arrays import BoolArray, FloatArray


@dataclass(frozen=True, eq=False)
class Posthoc:
    """The pairwise comparisons of groups.

    Arrays have a value for each pair, in the order of `itertools.combinations(names, 2)`.

    Attributes
    ----------
    name : str
        The name of the procedure.
    positions : pandas.Series
        Each group's mean or mean rank, in ascending order.
    names : list
        The group names, in the order of the input.
    absolute_statistics : ndarray
        The magnitude of each pair's test statistic.
    is_rejected : ndarray of bool
        Whether each pair's null hypothesis is rejected.
    compute_p_values : callable
        Returns the adjusted p-values. It is deferred because those of range tests are slow.
    critical_values : tuple of float
        For a range test, the studentised range for each span from 2. For Nemenyi's test, the
        critical difference.
    effect_signs : ndarray or None
        For rank tests of each pair separately, 1 where the first group is the greater.
    """

    name: str
    positions: pd.Series
    names: list[Hashable]
    absolute_statistics: FloatArray
    is_rejected: BoolArray
    compute_p_values: Callable[[], FloatArray]
    critical_values: tuple[float, ...] = ()
    effect_signs: FloatArray | None = None

    @cached_property
    def different(self) -> pd.DataFrame:
        """Whether each pair differs significantly."""
        return self._build_matrix(self.is_rejected, diagonal=False)

    @cached_property
    def p_values(self) -> pd.DataFrame:
        """The adjusted p-values. A range test's ignore enclosing ranges; use `different`."""
        return self._build_matrix(self.compute_p_values(), diagonal=1.0)

    @property
    def statistics(self) -> pd.DataFrame:
        """The magnitude of each pair's test statistic."""
        return self._build_matrix(self.absolute_statistics, diagonal=0.0)

    @cached_property
    def conflicting(self) -> pd.DataFrame:
        """Whether each pair differs significantly in the direction opposite to `positions`."""
        if self.effect_signs is None:
            return self._build_matrix(False, diagonal=False)
        positions = self.positions.reindex(self.names).to_numpy()
        first, second = np.triu_indices(len(positions), 1)
        is_reversed = self.effect_signs != np.sign(positions[first] - positions[second])
        return self._build_matrix(self.is_rejected & is_reversed, diagonal=False)

    @property
    def subsets(self) -> list[list[Hashable]]:
        """The homogeneous subsets, lowest first."""
        return find_homogeneous_subsets(self.positions.index.tolist(), self.different)

    def _build_matrix(self, pair_values: ArrayLike, diagonal: float) -> pd.DataFrame:
        group_count = len(self.names)
        matrix = np.full((group_count, group_count), diagonal)
        upper_triangle = np.triu_indices(group_count, 1)
        matrix[upper_triangle] = matrix.T[upper_triangle] = pair_values
        names = pd.Index(self.names, dtype=object)
        return pd.DataFrame(matrix, names, names)


def find_homogeneous_subsets[T](order: Sequence[T], different: pd.DataFrame) -> list[list[T]]:
    """Find the maximal ranges of `order` in which no pair differs. They may overlap."""
    names = different.index.tolist()
    indices = [names.index(name) for name in order]
    is_different = different.to_numpy()[np.ix_(indices, indices)]
    subsets = []
    end = 0
    for start in range(len(order)):
        previous_end = end
        while end < len(order) and not is_different[start:end, end].any():
            end += 1
        if end > previous_end:
            subsets.append(list(order[start:end]))
    return subsets
