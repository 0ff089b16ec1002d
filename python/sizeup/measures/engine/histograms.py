"""The study's fixed-length encodings of a vector: a ten-bin histogram, and its shape."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from sizeup import _core
from sizeup.data.target import Task
from sizeup.measures.engine.citations import AMASYALI
from sizeup.measures.engine.registry import ANY_TASK, Intermediate, Undefined, measure
from sizeup.utils.arrays import FloatArray

BIN_COUNT = 10
SHAPES = ("constant", "normal", "uniform", "poisson", "left-tailed", "peaked", "two-peaked")
OVERFLOW_REASON = "it is too large for a floating-point number in these units"


@dataclass(frozen=True, eq=False)
class Histogram:
    """Equal-width bins from the minimum to the maximum, closed on the right.

    `centres` is None if the values overflow.
    """

    centres: FloatArray | None
    frequencies: FloatArray

    @classmethod
    def from_bins(cls, centres: list[float], counts: list[int]) -> Histogram:
        return cls(np.array(centres), np.array(counts) / sum(counts))

    @classmethod
    def from_values(cls, values: FloatArray, scale: float = 0.0) -> Histogram:
        """Bin `values`. A range within rounding error of `values` or `scale` counts as zero."""
        return cls.from_bins(*_core.compute_histogram(values, scale))

    def get_centre(self, index: int) -> float:
        if self.centres is None:
            raise Undefined(OVERFLOW_REASON)
        return float(self.centres[index])

    def get_frequency(self, index: int) -> float:
        return self.frequencies[index]

    def compute_shape_index(self) -> int:
        """Return the index in `SHAPES` of this histogram's shape."""
        return SHAPES.index(histogram_shape(self.frequencies))


@dataclass(frozen=True)
class HistogramMeasures:
    """Declares the measures of one histogram. Their meanings end in `subject`."""

    source: Intermediate[Histogram]
    subject: str
    tasks: tuple[Task, ...] = ANY_TASK
    unit_free: bool = True
    version: int = 1

    def declare_centres(self, prefix: str) -> None:
        """Declare `<prefix>center_1` to `<prefix>center_10`."""
        for index in range(BIN_COUNT):
            self._declare_measure(
                f"{prefix}center_{index + 1}",
                "The centre of one of ten bins",
                partial(Histogram.get_centre, index=index),
            )

    def declare_frequencies(self, prefix: str) -> None:
        """Declare `<prefix>1` to `<prefix>10`."""
        for index in range(BIN_COUNT):
            self._declare_measure(
                f"{prefix}{index + 1}",
                "The relative frequency in one of ten bins",
                partial(Histogram.get_frequency, index=index),
            )

    def declare_shape(self, name: str) -> None:
        """Declare `shapes.<name>`."""
        self._declare_measure(
            f"shapes.{name}", "The shape of the histogram", Histogram.compute_shape_index, SHAPES
        )

    def _declare_measure(
        self,
        name: str,
        quantity: str,
        compute: Callable[[Histogram], float],
        labels: tuple[str, ...] = (),
    ) -> None:
        measure(
            name,
            self.source,
            meaning=f"{quantity} of {self.subject}.",
            tasks=self.tasks,
            citation=AMASYALI,
            unit_free=self.unit_free,
            version=self.version,
            labels=labels,
            origin=__name__,
        )(compute)


def histogram_shape(counts: FloatArray | list[float]) -> str:
    """Classify the shape of a histogram by its skewness and kurtosis.

    Parameters
    ----------
    counts : array-like of shape (n_bins,)
        The counts or relative frequencies of equal-width bins.

    Returns
    -------
    shape : str
        One of `SHAPES`. "poisson" is any shape with a long right tail, and "peaked" is symmetric
        with two long tails.
    """
    frequencies = np.asarray(counts) / np.sum(counts)
    if np.count_nonzero(frequencies) < 2:
        return "constant"
    bin_indices = np.arange(len(frequencies))
    z_scores = bin_indices - frequencies @ bin_indices
    z_scores /= np.sqrt(frequencies @ z_scores**2)
    skewness = round(frequencies @ z_scores**3, 9)
    kurtosis = round(frequencies @ z_scores**4, 9)
    # This difference is 1 for two points, 1.8 for a uniform shape and 3 for a normal one.
    if kurtosis - skewness**2 < 1.5 and abs(skewness) < 1.5:
        return "two-peaked"
    if abs(skewness) > 0.5:
        return "poisson" if skewness > 0 else "left-tailed"
    if kurtosis < 2.2:
        return "uniform"
    return "normal" if kurtosis < 4.5 else "peaked"
