"""The joint distribution of the algorithms' errors on one table."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sizeup.measures.landmarking.losses import from_log_error, to_log_error
from sizeup.utils.arrays import BoolArray, FloatArray

COVERAGE = 0.9
_EXTRAPOLATION_RELATIVE_STD = 0.5
"""Of an extrapolation's error, relative to its amount: once for all algorithms, once for each."""
_SAMPLE_WEIGHT_EXPONENT = 0.3
"""Results on a fraction of the rows count for the full table by that fraction to this power."""


@dataclass(frozen=True, eq=False)
class ErrorDistribution:
    """An empirical distribution: each draw is `log_errors` plus one row of `residuals`."""

    algorithms: list[str]
    log_errors: FloatArray
    """The point estimate for each algorithm."""
    residuals: FloatArray
    """The model's own on the reference data sets, rescaled to this table.

    They preserve the correlation between the algorithms.
    """
    max_error: float
    """The largest error that the metric allows."""
    failures: frozenset[str] = frozenset()
    """The algorithms that failed on this table or are expected to. Their error is infinite."""
    similarity_weights: FloatArray = field(default_factory=lambda: np.empty(0))
    """The weight of each reference data set in the prediction."""

    @property
    def ranked_algorithms(self) -> list[str]:
        """The algorithms, best first."""
        indices = np.lexsort((self.log_errors, self._failure_mask))
        return [self.algorithms[index] for index in indices]

    def compute_ranking(self) -> pd.DataFrame:
        """Return each algorithm's error, interval and probability of being best, best first."""
        draws = self._compute_draws()
        tail = (1 - COVERAGE) / 2
        # Weibull's plotting positions give a new draw the stated coverage at any sample size.
        low, high = np.quantile(draws, [tail, 1 - tail], axis=0, method="weibull")
        log_columns = {
            "error": self.log_errors,
            "low": np.minimum(low, self.log_errors),
            "high": np.maximum(high, self.log_errors),
        }
        columns = {
            name: from_log_error(values).clip(0, self.max_error)
            for name, values in log_columns.items()
        }
        ranking = pd.DataFrame(columns, index=pd.Index(self.algorithms, name="algorithm"))
        ranking.loc[self._failure_mask] = np.inf
        is_best = draws <= draws.min(axis=1, keepdims=True) + 1e-12
        ranking["p_best"] = (is_best / is_best.sum(axis=1, keepdims=True)).mean(axis=0)
        return ranking.loc[self.ranked_algorithms]

    def compute_expected_regret(self) -> pd.Series:
        """Return the expected rise of the lowest log error if each algorithm were excluded."""
        draws = self._compute_draws()
        # The extra column gives a single algorithm a runner-up.
        padded_draws = np.column_stack([draws, draws.max(axis=1)])
        two_lowest = np.sort(padded_draws, axis=1)[:, :2]
        margins = np.diff(two_lowest)[:, 0]
        total_margins = np.bincount(draws.argmin(axis=1), margins, len(self.algorithms))
        # Among algorithms that are best in no draw, the lower estimate comes first.
        tie_breakers = 1e-4 * np.exp(self.log_errors.min() - self.log_errors)
        return pd.Series(total_margins / len(draws) + tie_breakers, self.algorithms)

    def add_extrapolation_noise(self, extrapolation_amount: float, seed: int) -> ErrorDistribution:
        """Return the wider distribution of log errors that were extrapolated by that amount."""
        rng = np.random.default_rng([seed, 1])
        shared_noise = rng.normal(size=(len(self.residuals), 1))
        noise = shared_noise + rng.normal(size=self.residuals.shape)
        noise_std = _EXTRAPOLATION_RELATIVE_STD * extrapolation_amount
        return replace(self, residuals=self.residuals + noise_std * noise)

    def apply_sample_update(
        self, prior: ErrorDistribution, posterior: ErrorDistribution, row_fraction: float
    ) -> ErrorDistribution:
        """Apply a sample's change from `prior` to `posterior`, damped for a low `row_fraction`."""
        weight = row_fraction**_SAMPLE_WEIGHT_EXPONENT
        return replace(
            self,
            log_errors=self.log_errors + weight * (posterior.log_errors - prior.log_errors),
            residuals=self.residuals + weight * (posterior.residuals - prior.residuals),
        )

    def condition_on_results(self, fold_errors: pd.DataFrame, seed: int) -> ErrorDistribution:
        """Return the posterior, given a column of `fold_errors` for each cross-validated algorithm.

        Each result is weighted by its precision over the folds, and also moves the algorithms that
        correlate with it. This is the update of the ensemble Kalman filter (Burgers et al. 1998).
        """
        indices = [self.algorithms.index(name) for name in fold_errors.columns]
        errors = fold_errors.to_numpy(dtype=float)
        observed = to_log_error(errors.mean(axis=0))
        noise_covariance = _compute_noise_covariance(errors, observed)
        prior_covariance = self.residuals.T @ self.residuals / len(self.residuals)
        # With few reference data sets the covariance would be singular.
        prior_covariance += np.diag(0.05 * np.diag(prior_covariance) + 1e-4)
        innovation_covariance = prior_covariance[np.ix_(indices, indices)] + noise_covariance
        gain = np.linalg.solve(innovation_covariance, prior_covariance[indices])
        perturbations = np.random.default_rng(seed).multivariate_normal(
            np.zeros(len(indices)), noise_covariance, len(self.residuals), method="cholesky"
        )
        return replace(
            self,
            log_errors=self.log_errors + (observed - self.log_errors[indices]) @ gain,
            residuals=self.residuals + (perturbations - self.residuals[:, indices]) @ gain,
        )

    @property
    def _failure_mask(self) -> BoolArray:
        return np.array([name in self.failures for name in self.algorithms])

    def _compute_draws(self) -> FloatArray:
        """Return a row of log errors for each draw, in which the failures are the highest."""
        draws = self.log_errors + self.residuals
        return np.where(self._failure_mask, draws.max() + 1, draws)


def _compute_noise_covariance(fold_errors: FloatArray, log_mean_errors: FloatArray) -> FloatArray:
    """Return the sampling covariance of `log_mean_errors`."""
    fold_count = len(fold_errors)
    relative_deviations = (fold_errors - fold_errors.mean(axis=0)) / np.exp(log_mean_errors)
    # A fold's difficulty affects every algorithm, and carries no information on their order.
    fold_effects = relative_deviations.mean(axis=1, keepdims=True)
    variances = (relative_deviations - fold_effects).var(axis=0, ddof=1) / fold_count + 1e-5
    return np.diag(variances) + fold_effects.var(ddof=1) / fold_count
