"""Parsers of a cell's text: numbers, dates, durations and labels."""
