"""Regressors whose fitted state is plain arrays, so that loading one runs no code."""
