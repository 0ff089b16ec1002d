"""Linear support vector machines, solved to full precision in time linear in the row count.

libsvm is quadratic in the row count, and liblinear penalises the bias and uses a global generator.
"""

import numpy as np

from sizeup.utils.arrays import FloatArray

_MAX_ITERATIONS = 100


def fit_linear_svc(X: FloatArray, signs: FloatArray) -> FloatArray:
    """Return the weights and then the bias of the hinge-loss classifier with C = 1."""
    return _minimise_hinge_loss(X, signs, np.ones(len(X)))


def fit_linear_svr(X: FloatArray, y: FloatArray, epsilon: float) -> FloatArray:
    """Return the weights and then the bias of the epsilon-insensitive regression with C = 1."""
    signs = np.repeat([1.0, -1.0], len(X))
    margins = signs * np.tile(y, 2) - epsilon
    return _minimise_hinge_loss(np.vstack([X, X]), signs, margins)


def _minimise_hinge_loss(X: FloatArray, signs: FloatArray, margins: FloatArray) -> FloatArray:
    """Minimise |w|² / 2 + Σ max(0, margin - sign × (x·w + b)), and return w and then b."""
    if X.shape[1] > len(X):  # The weights lie in the span of the rows.
        basis, coordinates = np.linalg.qr(X.T)
        coefficients = _minimise_hinge_loss(coordinates.T, signs, margins)
        return np.append(basis @ coefficients[:-1], coefficients[-1])
    weights = _solve_interior_point(X, signs, margins)[:-1]
    # The optimal bias can be an interval between two breakpoints. Like libsvm, take its midpoint.
    breakpoints = np.sort(signs * margins - X @ weights)
    positive_count = np.count_nonzero(signs > 0)
    bias = breakpoints[positive_count - 1 : positive_count + 1].mean()
    return np.append(weights, bias)


def _solve_interior_point(X: FloatArray, signs: FloatArray, margins: FloatArray) -> FloatArray:
    """Return the weights and then a bias, by Mehrotra's (1992) predictor-corrector method."""
    A = np.vstack([X.T, np.ones(len(X))]) * signs
    penalties = np.append(np.ones(X.shape[1]), 1e-12)
    coefficients = np.zeros(len(A))
    # Row 0 of `slacks` is the surplus over each required margin, and row 1 is the hinge loss.
    losses = np.maximum(margins, 0) + 1
    slacks = np.array([losses - margins, losses])
    duals = np.full((2, len(X)), 0.5)

    for _ in range(_MAX_ITERATIONS):
        duality_gap = np.vdot(slacks, duals) / slacks.size
        if duality_gap < 1e-13:
            break
        ratios = slacks / duals
        row_weights = 1 / (ratios[0] + ratios[1])
        weighted_A = A * np.sqrt(row_weights)
        normal_matrix = weighted_A @ weighted_A.T
        normal_matrix += np.diag(penalties + 1e-14 * normal_matrix.diagonal())
        residuals = -slacks
        for is_corrector in (False, True):
            net_residuals = residuals[0] - residuals[1]
            right_side = A @ (duals[0] + row_weights * net_residuals) - penalties * coefficients
            direction = np.linalg.solve(normal_matrix, right_side)
            dual_changes = row_weights * (net_residuals - direction @ A)
            dual_direction = dual_changes * np.array([[1.0], [-1.0]])
            slack_direction = residuals - ratios * dual_direction
            max_decrease = -min((slack_direction / slacks).min(), (dual_direction / duals).min())
            step_size = 1 / max(1.0, max_decrease / 0.995)
            next_slacks = slacks + step_size * slack_direction
            next_duals = duals + step_size * dual_direction
            if not is_corrector:
                predicted_gap = np.vdot(next_slacks, next_duals) / slacks.size
                centring = (predicted_gap / duality_gap) ** 3 * duality_gap
                second_order_term = step_size * slack_direction * dual_direction
                residuals = (centring - second_order_term) / duals - slacks
        coefficients += step_size * direction
        slacks = next_slacks
        duals = next_duals
    return coefficients
