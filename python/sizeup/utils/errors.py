"""The exception for input that sizeup cannot use, and helpers for its messages."""

from collections.abc import Iterable
from difflib import get_close_matches

from sizeup.utils.formatting import quote, quote_list


class InputError(ValueError):
    """A table, file or argument cannot be used. The message names the cause."""


class CollectionWarning(UserWarning):
    """A table of a collection was skipped or stored under another name, or a rerun failed."""


def build_unknown_name_error(noun: str, name: object, valid_names: Iterable[str]) -> InputError:
    """Build the error for an unknown `name`, which suggests the most similar `valid_names`."""
    names_by_key = {valid_name.casefold(): valid_name for valid_name in valid_names}
    similar_keys = get_close_matches(str(name).casefold(), names_by_key, n=3, cutoff=0.5)
    if similar_keys:
        suggestions = " or ".join(quote(names_by_key[key]) for key in similar_keys)
        hint = f"Did you mean {suggestions}?"
    else:
        hint = f"Choose from {quote_list(names_by_key.values(), 12)}."
    return InputError(f"There is no {noun} {quote(name)}. {hint}")
