"""Measures whose value is a vector, and the summaries that give it a fixed length."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sizeup.data.target import Task
from sizeup.measures.engine.histograms import BIN_COUNT, OVERFLOW_REASON, Histogram
from sizeup.measures.engine.registry import (
    ANY_TASK,
    Intermediate,
    Undefined,
    get_docstring_summary,
    measure,
)
from sizeup.utils.arrays import FloatArray

SUMMARIES = ("mean", "sd", "quantiles", "histogram")
DEFAULT_SUMMARIES = ("mean", "sd")
_QUANTILE_TITLES = {
    "min": "minimum",
    "q25": "lower quartile",
    "median": "median",
    "q75": "upper quartile",
    "max": "maximum",
}


class _ScaledVector:
    """Values divided by `scale_factor`, so that their squares do not overflow."""

    def __init__(self, values: ArrayLike) -> None:
        vector = np.asarray(values, dtype=np.float64).ravel()
        if not len(vector):
            raise Undefined("there is nothing to summarise")
        max_magnitude = float(np.abs(vector).max())
        if math.isnan(max_magnitude):
            raise ArithmeticError(
                "a vector measure returned NaN; it should raise Undefined instead"
            )
        if max_magnitude > 1e307:
            raise Undefined(OVERFLOW_REASON)
        _, exponent = math.frexp(max_magnitude)
        self.scale_factor = math.ldexp(0.5, exponent)
        self.values = vector / self.scale_factor

    @cached_property
    def quantiles(self) -> FloatArray:
        probabilities = np.linspace(0, 1, len(_QUANTILE_TITLES))
        return np.quantile(self.values, probabilities) * self.scale_factor

    @cached_property
    def frequencies(self) -> FloatArray:
        return Histogram.from_values(self.values).frequencies

    def compute_mean(self) -> float:
        return float(self.values.mean()) * self.scale_factor

    def compute_std(self) -> float:
        if len(self.values) == 1:
            return 0.0
        return float(self.values.std(ddof=1)) * self.scale_factor

    def get_quantile(self, index: int) -> float:
        return self.quantiles[index]

    def get_frequency(self, index: int) -> float:
        return self.frequencies[index]


class _SummaryStatistic(NamedTuple):
    """One number of a summary, which becomes the measure `<vector>_<suffix>`."""

    summary: str
    suffix: str
    title: str
    compute: Callable[[_ScaledVector], float]


def _iter_summary_statistics() -> Iterator[_SummaryStatistic]:
    yield _SummaryStatistic("mean", "mean", "mean", _ScaledVector.compute_mean)
    yield _SummaryStatistic("sd", "sd", "standard deviation", _ScaledVector.compute_std)
    for index, (suffix, title) in enumerate(_QUANTILE_TITLES.items()):
        get_quantile = partial(_ScaledVector.get_quantile, index=index)
        yield _SummaryStatistic("quantiles", suffix, title, get_quantile)
    for index in range(BIN_COUNT):
        title = f"relative frequency in bin {index + 1}"
        get_frequency = partial(_ScaledVector.get_frequency, index=index)
        yield _SummaryStatistic("histogram", f"bin_{index + 1}", title, get_frequency)


_SUMMARY_STATISTICS = list(_iter_summary_statistics())


def vector_measure[F: Callable[..., ArrayLike]](
    name: str,
    *dependencies: Intermediate[object],
    meaning: str | None = None,
    tasks: Sequence[Task] = ANY_TASK,
    citation: str = "",
    unit_free: bool = True,
    default: bool = False,
    version: int = 1,
) -> Callable[[F], F]:
    """Declare the summaries of a function that returns an array, each as a measure.

    They are `<name>_mean` and `<name>_sd`, and on request `_min`, `_q25`, `_median`, `_q75`, `_max`
    and `_bin_1` to `_bin_10`.

    Parameters
    ----------
    name, *dependencies, meaning, tasks, citation, unit_free, default, version
        As in `measure`.

    Returns
    -------
    decorator : callable
        Adds the summaries to the catalogue, and returns the function unchanged.
    """

    def register_summaries(compute: F) -> F:
        description = (meaning or get_docstring_summary(compute)).removesuffix(".")
        vector = Intermediate(lambda *arguments: _ScaledVector(compute(*arguments)), dependencies)
        for statistic in _SUMMARY_STATISTICS:
            measure(
                f"{name}_{statistic.suffix}",
                vector,
                meaning=f"{description} ({statistic.title}).",
                tasks=tasks,
                citation=citation,
                unit_free=unit_free,
                default=default,
                version=version,
                summary=statistic.summary,
                stem=name,
                origin=compute.__module__,
            )(statistic.compute)
        return compute

    return register_summaries
