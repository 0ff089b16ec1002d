"""Formatting that the sentences of the advice share."""


def join_with_and(phrases: list[str]) -> str:
    """Return "a, b and c"."""
    *leading, last = phrases
    return f"{', '.join(leading)} and {last}" if leading else last
