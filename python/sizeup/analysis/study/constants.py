"""Thresholds that the study and its view share."""

HIGH_CORRELATION = 0.8
