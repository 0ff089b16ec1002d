"""Fold assignment, metrics and hyperparameter tuning."""
