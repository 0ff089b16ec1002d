"""Landmarkers: fast approximations of the portfolio's families of learners.

Each `predict_` function fits the training rows of a fold and returns predictions for its test
rows: the standardised target, or for each class a score that approximates its probability.
"""

from dataclasses import dataclass

import numpy as np

from sizeup import _core
from sizeup.utils.arrays import FloatArray, compute_principal_axes, compute_squared_distances

_KERNEL_CENTRE_COUNT = 200
_HIDDEN_UNIT_COUNT = 128
# A basis expansion multiplies the column count, so only the most relevant columns are expanded.
_MAX_ADDITIVE_COLUMNS = 60
_MAX_QUADRATIC_COLUMNS = 16


@dataclass(frozen=True, eq=False)
class Fold:
    """Encoded rows, with the most relevant column first. `targets` has a column for each class."""

    train: FloatArray
    targets: FloatArray
    test: FloatArray
    stds: FloatArray
    """The divisor that standardised each column."""
    seed: int


@dataclass(frozen=True)
class TreeEnsembleParameters:
    """The parameters of `_core.TreeFolds.predict`, which reads these fields by name."""

    tree_count: int = 1
    max_depth: int = 30
    min_samples_leaf: int = 1
    max_features: int = 100
    """The number of candidate columns at each node."""
    random_thresholds: bool = False
    bootstrap: bool = False
    learning_rate: float | None = None


def _predict_ridge(train: FloatArray, targets: FloatArray, test: FloatArray) -> FloatArray:
    """Predict by ridge regression, tuned by generalised cross-validation (Golub et al. 1979)."""
    row_count = len(train)
    column_means = train.mean(axis=0)
    target_means = targets.mean(axis=0)
    train = train - column_means
    targets = targets - target_means
    variances, axes = compute_principal_axes(train, min_fraction=1e-10, min_eigenvalue=1e-12)
    if not len(variances):
        return np.tile(target_means, (len(test), 1))
    projections = axes.T @ (train.T @ targets)
    penalties = variances.mean() * np.logspace(-5, 3, 17)[:, None]
    shrinkage = variances / (variances + penalties)
    explained_squares = (projections**2).sum(axis=1) / variances
    residual_squares = (targets**2).sum() - (shrinkage * (2 - shrinkage)) @ explained_squares
    # Weighting each degree of freedom by 1.2 keeps the criterion from vanishing near interpolation.
    residual_dof = row_count - 1 - 1.2 * shrinkage.sum(axis=1)
    criterion = residual_squares.clip(min=1e-9) / residual_dof.clip(min=1e-9) ** 2
    criterion = np.where(residual_dof > 0, criterion, np.inf)
    best_index = len(criterion) - 1 - criterion[::-1].argmin()  # Ties go to the larger penalty.
    weights = axes @ (projections / (variances + penalties[best_index])[:, None])
    return target_means + (test - column_means) @ weights


def _apply_softmax(scores: FloatArray) -> FloatArray:
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def predict_baseline(fold: Fold) -> FloatArray:
    return np.tile(fold.targets.mean(axis=0), (len(fold.test), 1))


def predict_linear(fold: Fold) -> FloatArray:
    return _predict_ridge(fold.train, fold.targets, fold.test)


def predict_sparse_linear(fold: Fold) -> FloatArray:
    return _predict_ridge(fold.train[:, :5], fold.targets, fold.test[:, :5])


def predict_additive(fold: Fold) -> FloatArray:
    """Predict by ridge regression on six piecewise linear basis functions of each column."""
    expanded_columns = fold.train[:, :_MAX_ADDITIVE_COLUMNS]
    minima = expanded_columns.min(axis=0)
    ranges = np.ptp(expanded_columns, axis=0).clip(min=1e-9)

    def expand_basis(rows: FloatArray) -> FloatArray:
        knot_positions = 5 * ((rows[:, :_MAX_ADDITIVE_COLUMNS] - minima) / ranges).clip(0, 1)
        basis = (1 - np.abs(knot_positions[:, :, None] - np.arange(6))).clip(min=0)
        return np.column_stack([basis.reshape(len(rows), -1), rows[:, _MAX_ADDITIVE_COLUMNS:] / 4])

    return _predict_ridge(expand_basis(fold.train), fold.targets, expand_basis(fold.test))


def predict_quadratic(fold: Fold) -> FloatArray:
    first, second = np.triu_indices(min(fold.train.shape[1], _MAX_QUADRATIC_COLUMNS))

    def append_products(rows: FloatArray) -> FloatArray:
        clipped = rows[:, :_MAX_QUADRATIC_COLUMNS].clip(-4, 4)
        return np.column_stack([rows, clipped[:, first] * clipped[:, second] / 3])

    return _predict_ridge(append_products(fold.train), fold.targets, append_products(fold.test))


def predict_kernel_ridge(fold: Fold) -> FloatArray:
    """Predict by kernel ridge regression, with Nyström's method (Williams and Seeger 2001)."""
    centres = fold.train[:_KERNEL_CENTRE_COUNT]  # The rows are shuffled.
    gamma = 0.5 / max(fold.train.var(axis=0).sum(), 1e-9)
    train = np.exp(-gamma * compute_squared_distances(fold.train, centres))
    test = np.exp(-gamma * compute_squared_distances(fold.test, centres))
    eigenvalues, eigenvectors = np.linalg.eigh(train[:_KERNEL_CENTRE_COUNT])
    nonzero_mask = eigenvalues > 1e-8 * eigenvalues[-1]
    whitening = eigenvectors[:, nonzero_mask] / np.sqrt(eigenvalues[nonzero_mask])
    return _predict_ridge(train @ whitening, fold.targets, test @ whitening)


def predict_random_network(fold: Fold) -> FloatArray:
    """Predict by ridge regression on the inputs and a layer of random rectified units."""
    rng = np.random.default_rng([fold.seed, 3])
    column_count = fold.train.shape[1]
    weights = rng.standard_normal((column_count, _HIDDEN_UNIT_COUNT))
    weights /= np.sqrt(1 + np.arange(column_count))[:, None]
    weights /= np.linalg.norm(weights, axis=0)
    biases = rng.uniform(-1, 1, _HIDDEN_UNIT_COUNT)

    def append_activations(rows: FloatArray) -> FloatArray:
        return np.column_stack([rows, (rows @ weights + biases).clip(min=0)])

    train = append_activations(fold.train)
    test = append_activations(fold.test)
    return _predict_ridge(train, fold.targets, test)


def _compute_class_statistics(fold: Fold) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return each class's row count, mean and log prior, which is -inf without training rows."""
    counts = fold.targets.sum(axis=0)
    means = fold.targets.T @ fold.train / counts.clip(min=1)[:, None]
    log_priors = np.where(counts > 0, np.log(counts.clip(min=1)), -np.inf)
    return counts, means, log_priors


def predict_lda(fold: Fold) -> FloatArray:
    _, means, log_priors = _compute_class_statistics(fold)
    deviations = fold.train - fold.targets @ means
    row_count, column_count = deviations.shape
    shrinkage = column_count / (column_count + 2 * row_count)
    covariance = (1 - shrinkage) * deviations.T @ deviations / row_count
    covariance += (shrinkage * deviations.var() + 1e-6) * np.eye(column_count)
    weights = np.linalg.solve(covariance, means.T)
    offsets = (means * weights.T).sum(axis=1) / 2
    return _apply_softmax(fold.test @ weights - offsets + log_priors)


def predict_naive_bayes(fold: Fold) -> FloatArray:
    counts, means, log_priors = _compute_class_statistics(fold)
    mean_squares = fold.targets.T @ fold.train**2 / counts.clip(min=1)[:, None]
    variances = mean_squares - means**2 + 0.03
    quadratic_terms = fold.test**2 @ (1 / variances).T
    linear_terms = 2 * fold.test @ (means / variances).T
    constant_terms = (means**2 / variances + np.log(variances)).sum(axis=1)
    distances = quadratic_terms - linear_terms + constant_terms
    return _apply_softmax(log_priors - distances / 2)


def predict_stump(fold: Fold) -> FloatArray:
    binned_folds = _core.TreeFolds([(fold.train, fold.targets, fold.test)], 1)
    return binned_folds.predict(TreeEnsembleParameters(max_depth=1), fold.seed)[0]


def _find_nearest_targets(fold: Fold, max_count: int) -> tuple[FloatArray, FloatArray]:
    """Return the targets and Manhattan distances of each test row's nearest training rows."""
    count = min(max_count, len(fold.train))
    points = _core.Points(fold.train, fold.train.shape[1], "manhattan", 1)
    row_indices, distances = points.find_nearest(fold.test, count)
    return fold.targets[row_indices.reshape(-1, count)], distances.reshape(-1, count)


def predict_one_nn(fold: Fold) -> FloatArray:
    targets, _ = _find_nearest_targets(fold, 1)
    return targets[:, 0]


def predict_ten_nn(fold: Fold) -> FloatArray:
    targets, distances = _find_nearest_targets(fold, 10)
    weights = 1 / (distances + 1e-9)
    weights /= weights.sum(axis=1, keepdims=True)
    return np.einsum("nk,nko->no", weights, targets)
