"""Defaults that the command line shows without importing pandas."""

DEFAULT_MAX_ROWS = 1000
"""The default of `max_rows`: a larger table is subsampled to this row count."""
