"""Formatting values for messages."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


def truncate_text(text: str, max_length: int) -> str:
    """Shorten a text to `max_length` characters, of which the last is then an ellipsis."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def quote(text: object, max_length: int = 60) -> str:
    """Quote a user's text for a message, truncated and with control characters escaped."""
    return repr(truncate_text(str(text), max_length))


def quote_list(texts: Iterable[object], max_count: int = 5) -> str:
    """Quote the first `max_count` texts, and count the others."""
    items = list(texts)
    quoted_items = ", ".join(map(quote, items[:max_count]))
    omitted_count = len(items) - max_count
    return f"{quoted_items} and {omitted_count:,} more" if omitted_count > 0 else quoted_items


def format_exception(error: BaseException) -> str:
    """Format an exception on one line, as the reason for a failure."""
    message = " ".join(str(error).split())
    return f"{type(error).__name__}: {message[:200]}"


def format_count(count: int | np.integer, noun: str) -> str:
    """Format a count with its noun: '1 row', '2,500 rows'."""
    if count == 1:
        return f"{count:,} {noun}"
    plural_suffix = "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{plural_suffix}"
