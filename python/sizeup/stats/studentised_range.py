"""Post hoc procedures that are based on the distribution of the studentised range."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from scipy import special, stats

from sizeup.stats.pairwise import compute_pooled_t_statistics
from sizeup.stats.posthoc import Posthoc
from sizeup.stats.ranks import compute_mean_ranks
from sizeup.stats.samples import check_alpha, convert_to_blocks
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.arrays import FloatArray, IntArray
from sizeup.utils.entry_points import entry_point


@entry_point
def nemenyi(table: FrameLike, alpha: float = 0.05) -> Posthoc:
    """Run Nemenyi's (1963) test: two mean ranks differ if they are a critical difference apart.

    Parameters
    ----------
    table : dict of lists, frame or array
        A row for each dataset and a column for each algorithm, without missing values.
    alpha : float, default=0.05
        The significance level.

    Returns
    -------
    posthoc : Posthoc
    """
    check_alpha(alpha)
    blocks = convert_to_blocks(table, min_size=1, allow_infinite=True)
    row_count, k = blocks.shape
    mean_ranks = compute_mean_ranks(blocks)
    ranks = mean_ranks.to_numpy()
    first, second = np.triu_indices(k, 1)
    standard_error = np.sqrt(k * (k + 1) / (12 * row_count))
    q = np.abs(ranks[first] - ranks[second]) / standard_error
    critical_q = compute_range_quantile(alpha, k, np.inf)
    return Posthoc(
        name="Nemenyi's test",
        positions=mean_ranks.sort_values(kind="stable"),
        names=mean_ranks.index.tolist(),
        absolute_statistics=q,
        is_rejected=q >= critical_q,
        compute_p_values=partial(_compute_range_p_values, q, k, np.inf, 1),
        critical_values=(float(critical_q * standard_error),),
    )


@entry_point
def snk(groups: FrameLike, alpha: float = 0.05, *, paired: bool = False) -> Posthoc:
    """Run the Student-Newman-Keuls range test, which does not control the family-wise error.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.
    alpha : float, default=0.05
        The significance level.
    paired : bool, default=False
        Whether each row is a block, in which case no value may be missing.

    Returns
    -------
    posthoc : Posthoc
    """
    return _run_range_test("the Student-Newman-Keuls test", groups, alpha, paired, lambda r, k: 1)


@entry_point
def duncan(groups: FrameLike, alpha: float = 0.05, *, paired: bool = False) -> Posthoc:
    """Run Duncan's (1955) range test, which does not control the family-wise error.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.
    alpha : float, default=0.05
        The significance level.
    paired : bool, default=False
        Whether each row is a block, in which case no value may be missing.

    Returns
    -------
    posthoc : Posthoc
    """
    return _run_range_test("Duncan's test", groups, alpha, paired, lambda r, k: r - 1)


@entry_point
def regwq(groups: FrameLike, alpha: float = 0.05, *, paired: bool = False) -> Posthoc:
    """Run the Ryan-Einot-Gabriel-Welsch range test, which controls the family-wise error.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.
    alpha : float, default=0.05
        The significance level.
    paired : bool, default=False
        Whether each row is a block, in which case no value may be missing.

    Returns
    -------
    posthoc : Posthoc
    """
    return _run_range_test(
        "the REGWQ test", groups, alpha, paired, lambda r, k: r / k if r < k - 1 else 1
    )


def _run_range_test(
    name: str,
    groups: FrameLike,
    alpha: float,
    paired: bool,
    compute_exponent: Callable[[int, int], float],
) -> Posthoc:
    """Test each range of r of the k means at level 1 - (1 - alpha) ** compute_exponent(r, k)."""
    check_alpha(alpha)
    means, t, df = compute_pooled_t_statistics(groups, paired)
    k = len(means)
    q = t * np.sqrt(2)
    exponents = {span: float(compute_exponent(span, k)) for span in range(2, k + 1)}
    quantiles = [
        compute_range_quantile(1 - (1 - alpha) ** exponent, span, df)
        for span, exponent in exponents.items()
    ]
    critical_values = np.maximum.accumulate(quantiles)

    ranks = np.argsort(np.argsort(means.to_numpy(), kind="stable"))
    first, second = np.triu_indices(k, 1)
    low, high = np.sort([ranks[first], ranks[second]], axis=0)
    spans = high - low + 1
    is_rejected = np.ones(len(q), bool)
    for pair in np.flatnonzero(q < critical_values[spans - 2]):
        # No pair inside a non-significant range is significant.
        is_rejected &= (low < low[pair]) | (high > high[pair])
    pair_exponents = np.array(list(exponents.values()))[spans - 2]
    return Posthoc(
        name=name,
        positions=means.sort_values(kind="stable"),
        names=means.index.tolist(),
        absolute_statistics=q,
        is_rejected=is_rejected,
        compute_p_values=partial(_compute_range_p_values, q, spans, df, pair_exponents),
        critical_values=tuple(critical_values.tolist()),
    )


@cache
def compute_range_quantile(alpha: float, span: int, df: float) -> float:
    """Compute the upper `alpha` quantile of the studentised range, which takes about 0.1 s."""
    return float(stats.studentized_range.isf(alpha, span, df))


def _compute_range_p_values(
    q: FloatArray, spans: IntArray | int, df: float, exponents: FloatArray | int
) -> FloatArray:
    """Compute the alpha at which each `q` is critical for the level 1 - (1 - alpha) ** exponent."""
    unadjusted = stats.studentized_range.sf(q, spans, df)
    return -special.expm1(special.xlog1py(1 / exponents, -unadjusted))
