"""Metrics of the association between a rule's antecedent and its consequent."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import entr

from sizeup.utils.entry_points import entry_point
from sizeup.utils.validation import check_count


@entry_point
def rule_metrics(both: int, only_a: int, only_b: int, neither: int) -> dict[str, float]:
    """Compute nine metrics of a rule A → B from its contingency table.

    Parameters
    ----------
    both, only_a, only_b, neither : int
        The number of rows that satisfy A and B, only A, only B, and neither.

    Returns
    -------
    metrics : dict of str to float
        A metric whose denominator is 0 is NaN.
    """
    counts = {"both": both, "only_a": only_a, "only_b": only_b, "neither": neither}
    for name, count in counts.items():
        check_count(name, count, 0)
    check_count("the total", sum(counts.values()), 1)
    metrics = compute_rule_metrics([list(counts.values())])
    return dict(zip(metrics.columns, metrics.to_numpy()[0].tolist(), strict=True))


def compute_rule_metrics(contingency_tables: ArrayLike) -> pd.DataFrame:
    """Compute `rule_metrics` for many rules, from a row of four counts for each."""
    counts = np.asarray(contingency_tables, float).reshape(-1, 4).T
    both, only_a, only_b, _ = counts
    total = counts.sum(axis=0)
    p_ab = both / total
    p_a = (both + only_a) / total
    p_b = (both + only_b) / total
    entropies = entr([p_a, p_b]) + entr([1 - p_a, 1 - p_b])
    with np.errstate(divide="ignore", invalid="ignore"):
        confidence = both / (both + only_a)
        phi = (p_ab - p_a * p_b) / np.sqrt(p_a * (1 - p_a) * p_b * (1 - p_b))
        mutual_information = entropies.sum(axis=0) - entr(counts / total).sum(axis=0)
        metrics = {
            "support": p_ab,
            "confidence": confidence,
            "lift": confidence / p_b,
            "certainty_factor": (confidence - p_b) / np.where(confidence < p_b, p_b, 1 - p_b),
            "chi2": total * phi**2,
            "cosine": p_ab / np.sqrt(p_a * p_b),
            "entropy": mutual_information / entropies.min(axis=0),
            "wracc": p_ab - p_a * p_b,
            "phi": phi,
        }
    return pd.DataFrame(
        {name: np.where(np.isfinite(values), values, np.nan) for name, values in metrics.items()}
    )
