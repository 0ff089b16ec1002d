"""Estimators that recommend an algorithm and then fit it."""
