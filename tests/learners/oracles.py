"""Slow reference implementations of the learners, written from their definitions."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq


class LinearFit(NamedTuple):
    columns: list[int]
    coefficients: np.ndarray
    """The intercept, and then the slopes."""
    squared_error: float


def fit_stepwise(X, y, columns):
    def fit_columns(selected):
        design = np.column_stack([np.ones(len(y)), X[:, selected]])
        coefficients = np.linalg.lstsq(design, y)[0]
        return LinearFit(list(selected), coefficients, ((y - design @ coefficients) ** 2).sum())

    def compute_standardised_slopes(model):
        return np.abs(model.coefficients[1:]) * X[:, model.columns].std(axis=0) / y.std()

    def remove_column(model, index):
        return fit_columns(np.delete(model.columns, index).astype(int))

    model = fit_columns(columns)
    while model.columns and compute_standardised_slopes(model).max() > 1.5:
        model = remove_column(model, compute_standardised_slopes(model).argmax())
    full_error = model.squared_error
    degrees_of_freedom = len(y) - len(model.columns) - 1
    while model.columns:
        smaller = remove_column(model, compute_standardised_slopes(model).argmin())
        if (smaller.squared_error - model.squared_error) * degrees_of_freedom >= 2 * full_error:
            break
        model = smaller
    return model


def find_best_split(X, y):
    """Return the column index and threshold that M5P selects."""
    min_side_count = max(1, len(y) // 5) + 1
    splits = []
    for column, x in enumerate(X.T):
        midpoints = (np.sort(x)[:-1] + np.sort(x)[1:]) / 2
        for threshold in midpoints[min_side_count - 1 : len(y) - min_side_count]:
            sides = (x <= threshold, x > threshold)
            impurity = sum(side.sum() * y[side].var() ** 0.2 for side in sides)
            splits.append((round(impurity, 9), column, threshold))
    return min(splits)[1:]


class ModelTree:
    def __init__(self, X, y, root_std=None):
        root_std = root_std or y.std()
        self.row_count = len(y)
        self.children = []
        self.split_columns = set()
        if len(y) >= 4 and y.std() >= 0.05 * root_std:
            self.column, self.threshold = find_best_split(X, y)
            is_left = X[:, self.column] <= self.threshold
            self.children = [ModelTree(X[side], y[side], root_std) for side in (is_left, ~is_left)]
            self.split_columns = {self.column}.union(
                *(child.split_columns for child in self.children)
            )
        self.model = fit_stepwise(X, y, sorted(self.split_columns))
        self.error = self.model.squared_error
        self.parameter_count = len(self.model.coefficients)
        self.leaf_count = 1
        if self.children:
            self.prune_children()

    def prune_children(self):
        subtree_error = sum(child.error for child in self.children)
        subtree_parameter_count = sum(child.parameter_count for child in self.children) + 1
        leaf_cost = self.adjust_error(self.error, self.parameter_count)
        if leaf_cost <= self.adjust_error(subtree_error, subtree_parameter_count):
            self.children = []
        else:
            self.error = subtree_error
            self.parameter_count = subtree_parameter_count
            self.leaf_count = sum(child.leaf_count for child in self.children)

    def adjust_error(self, error, parameter_count):
        factor = 10
        if self.row_count > parameter_count:
            factor = (self.row_count + 2 * parameter_count) / (self.row_count - parameter_count)
        return np.sqrt(error / self.row_count) * factor

    def predict(self, row):
        prediction = self.model.coefficients @ [1, *row[self.model.columns]]
        if not self.children:
            return prediction
        child = self.children[int(row[self.column] > self.threshold)]
        return (child.row_count * child.predict(row) + 15 * prediction) / (child.row_count + 15)


def compute_kstar_weights(X, query, blend):
    def compute_count_error(rate, distances, expected_count):
        weights = np.exp(-2 * rate * distances)
        return weights.sum() ** 2 / (weights**2).sum() - expected_count

    log_weights = np.zeros(len(X))
    for distances in np.abs(X - query).T:
        distances = distances - distances.min()
        tied_count = np.count_nonzero(distances < 1e-9)
        expected_count = tied_count + blend * (len(X) - tied_count)
        rate = brentq(compute_count_error, 1e-9, 1e6, args=(distances, expected_count))
        log_weights -= 2 * rate * distances
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()
