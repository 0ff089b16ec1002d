"""The `min_support` and `limit` arguments that bound every rule search."""

import math
from numbers import Real

from sizeup.utils.errors import InputError


def compute_min_count(min_support: float, row_count: int) -> int:
    """Convert `min_support`, a fraction or above 1 a count, to an inclusive number of rows."""
    if not isinstance(min_support, Real) or not 0 <= min_support < 2**31:
        raise InputError(
            f"min_support must be a fraction, or above 1 a count, not {min_support!r}."
        )
    min_count = min_support if min_support > 1 else min_support * row_count
    return max(1, math.ceil(min_count - 1e-9))


def build_limit_error(counted_objects: str, limit: int, remedy: str) -> InputError:
    """Build the error for a search that generates more than `limit` candidates."""
    return InputError(
        f"The search exceeded the limit of {limit:,} {counted_objects}. {remedy}, or raise limit."
    )
