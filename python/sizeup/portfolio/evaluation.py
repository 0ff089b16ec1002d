"""Scoring one algorithm on one sample, as a job that loads scikit-learn only when it runs."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sizeup.cluster.metrics import compute_silhouette
from sizeup.data.sample import Sample
from sizeup.knowledge.records import RunRecord
from sizeup.model_selection.folds import DEFAULT_FOLD_COUNT
from sizeup.model_selection.metrics import Metric
from sizeup.portfolio.registry import Algorithm
from sizeup.preprocessing.encoding import Encoding
from sizeup.utils.formatting import format_exception
from sizeup.utils.parallel import limit_threads
from sizeup.utils.warning_filters import ignore_warnings

FITTING_MODULES = (
    "sizeup.portfolio.cross_validation",
    "sizeup.model_selection.tuning",
    "sklearn.ensemble",
)
"""The modules that `evaluate_algorithm` loads. Workers import them outside the time limit."""


@dataclass(frozen=True)
class ValidationSettings:
    """The settings of cross-validation. `test_fold_count`, unless None, limits the folds run."""

    seed: int = 0
    fold_count: int = DEFAULT_FOLD_COUNT
    repeat_count: int = 1
    metrics: Sequence[Metric] = ()
    test_fold_count: int | None = None


def evaluate_algorithm(
    algorithm: Algorithm, sample: Sample, settings: ValidationSettings
) -> RunRecord:
    """Score on one thread, so that times are comparable. An exception becomes the run's failure."""
    from sizeup.portfolio.cross_validation import cross_validate

    version = str(algorithm.version)
    metric_failures: dict[str, str] = {}
    try:
        with limit_threads(1):
            if algorithm.task == "clustering":
                fold_scores = [_score_clusterer(algorithm, sample, settings.seed)]
            else:
                fold_scores = cross_validate(
                    algorithm,
                    sample,
                    settings.seed,
                    settings.fold_count,
                    settings.repeat_count,
                    settings.metrics,
                    metric_failures,
                    settings.test_fold_count,
                )
        if not fold_scores:
            raise ValueError("there are too few rows to cross-validate")
        if not all(math.isfinite(score) for scores in fold_scores for score in scores.values()):
            raise ValueError("a score is not finite")
    except Exception as error:
        return RunRecord(algorithm.name, version, folds=[], failure=format_exception(error))
    metrics = [
        (metric.name, metric.version, metric_failures.get(metric.name))
        for metric in settings.metrics
    ]
    return RunRecord(algorithm.name, version, fold_scores, metrics=metrics)


def remove_target(sample: Sample) -> Sample:
    """Return the same rows without their target."""
    return replace(sample, task="unsupervised", y=np.zeros(len(sample)))


def _score_clusterer(algorithm: Algorithm, sample: Sample, seed: int) -> dict[str, float]:
    """Fit a clusterer without the class labels, and score it against them."""
    from sklearn.metrics import adjusted_rand_score

    model = algorithm.build_pipeline(remove_target(sample), seed)
    start_time = time.process_time()
    with ignore_warnings():
        cluster_labels = model.fit_predict(sample.values)
    fit_seconds = time.process_time() - start_time
    points = Encoding.fit(sample.values, sample.categorical).apply(sample.values)
    return {
        "fit_seconds": fit_seconds,
        "ari": float(adjusted_rand_score(sample.labels, cluster_labels)),
        "silhouette": compute_silhouette(points, cluster_labels),
    }
