"""The cross-validation results on one sample, and the posterior that they give."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sizeup.data.notes import Note
from sizeup.data.sample import Sample
from sizeup.knowledge.records import RunRecord
from sizeup.metamodels.error_distribution import ErrorDistribution
from sizeup.metamodels.error_scale import ErrorScale
from sizeup.model_selection.folds import assign_folds
from sizeup.portfolio.evaluation import ValidationSettings
from sizeup.utils.arrays import compute_std


@dataclass
class VerificationResults:
    """The prior of one sample, and the runs on it so far."""

    prior: ErrorDistribution
    error_scale: ErrorScale
    sample: Sample
    validation_settings: ValidationSettings
    fold_errors: dict[str, list[float]] = field(default_factory=dict)
    failure_reasons: dict[str, str] = field(default_factory=dict)
    """For each algorithm that was attempted and has no `fold_errors`."""
    failed_runs: set[str] = field(default_factory=set)
    """The keys of `failure_reasons` that raised or crashed."""
    unscored_runs: set[str] = field(default_factory=set)
    """The keys of `failure_reasons` that ran, but have no value of the metric."""

    def add_run(self, run: RunRecord) -> None:
        scale = self.error_scale
        scores = [fold[scale.metric] for fold in run.folds if scale.metric in fold]
        target_std = compute_std(self.sample.y) if scale.std_exponent else 1.0
        if len(scores) == len(run.folds) >= 2 and target_std > 0:
            errors = [scale.to_error(score, target_std) for score in scores]
            self.fold_errors[run.algorithm] = errors
        elif run.failure:
            self.failure_reasons[run.algorithm] = run.failure
            self.failed_runs.add(run.algorithm)
        else:
            scorer_failures = (reason for *_, reason in run.metrics if reason)
            default_reason = f"it has no {scale.metric} here"
            self.failure_reasons[run.algorithm] = next(scorer_failures, default_reason)
            self.unscored_runs.add(run.algorithm)

    def add_timeouts(self, algorithms: list[str]) -> None:
        """Record that the budget ended before those of `algorithms` that have no result."""
        for name in set(algorithms) - self.fold_errors.keys():
            self.failure_reasons.setdefault(name, "the budget ran out.")

    def has_result(self, algorithm: str) -> bool:
        return algorithm in self.fold_errors or algorithm in self.failure_reasons

    def update_failures(self, distribution: ErrorDistribution) -> ErrorDistribution:
        """Override the failures that `distribution` predicts with the outcomes of the runs."""
        failures = distribution.failures.difference(self.fold_errors) | self.failed_algorithms
        return replace(distribution, failures=failures)

    @property
    def failed_algorithms(self) -> frozenset[str]:
        """The algorithms that failed, unless the sample itself cannot be split or scored."""
        if not (self.failed_runs or self.unscored_runs) or assign_folds(self.sample).max() < 1:
            return frozenset()
        if self.fold_errors:
            return frozenset(self.failed_runs | self.unscored_runs)
        return frozenset(self.failed_runs)

    @property
    def mean_errors(self) -> dict[str, float]:
        """The mean errors in the prior's order, which is independent of the order of completion."""
        return {
            name: float(np.mean(self.fold_errors[name]))
            for name in self.prior.ranked_algorithms
            if name in self.fold_errors
        }

    @property
    def posterior(self) -> ErrorDistribution:
        fold_errors = pd.DataFrame({name: self.fold_errors[name] for name in self.mean_errors})
        if fold_errors.empty:
            return self.update_failures(self.prior)
        posterior = self.prior.condition_on_results(fold_errors, self.validation_settings.seed)
        return self.update_failures(posterior)

    @property
    def notes(self) -> list[Note]:
        messages = sorted(
            f"{name} could not be verified: {reason}"
            for name, reason in self.failure_reasons.items()
        )
        return [Note("verify", message) for message in messages]
