"""Plain-text layout of paragraphs, columns, numbers and durations."""

import textwrap
from collections.abc import Iterator, Sequence

LINE_WIDTH = 100
_TIME_UNITS = (("days", 86400), ("h", 3600), ("min", 60))


def wrap_text(text: str, prefix: str = "") -> list[str]:
    """Wrap a text after `prefix`, with a hanging indent of the same width."""
    indent = " " * len(prefix)
    return textwrap.wrap(
        text, LINE_WIDTH, initial_indent=prefix, subsequent_indent=indent, break_on_hyphens=False
    )


def format_columns(rows: Sequence[Sequence[str]], alignment: str) -> Iterator[str]:
    """Align rows. `alignment` has < or > for each column; one extra last column is wrapped."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, alignment, widths, strict=False)
        line = "  " + "  ".join(f"{cell:{side}{width}}" for cell, side, width in cells)
        trailing_text = "".join(row[len(alignment) :])
        if trailing_text:
            yield from wrap_text(trailing_text, line + "  ")
        else:
            yield line.rstrip()


def format_number(value: float) -> str:
    """Format four significant digits, or all integer digits from 1,000 to 1e12."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def format_duration(seconds: float) -> str:
    """Format a duration in the largest unit of which it has at least two."""
    if seconds < 0.1:
        return "<0.1 s"
    for unit, unit_seconds in _TIME_UNITS:
        if seconds >= 2 * unit_seconds:
            return f"{seconds / unit_seconds:,.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
