"""Validation of argument values."""

from collections.abc import Iterable
from math import inf
from numbers import Integral, Real

from sizeup.utils.errors import InputError


def check_count(name: str, value: object, minimum: int) -> None:
    """Raise `InputError` unless `value` is an integer of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be an integer of at least {minimum}, not {value!r}.")


def check_optional_count(name: str, value: object) -> None:
    """Raise `InputError` unless `value` is None or an integer of at least 1."""
    if value is not None:
        check_count(name, value, 1)


def check_number(name: str, value: object, minimum: float, maximum: float = inf) -> None:
    """Raise `InputError` unless `value` is a number in [`minimum`, `maximum`]."""
    if isinstance(value, Real) and minimum <= float(value) <= maximum:
        return
    bounds = f"of at least {minimum:g}" if maximum == inf else f"from {minimum:g} to {maximum:g}"
    raise InputError(f"{name} must be a number {bounds}, not {value!r}.")


def check_seed(seed: int) -> None:
    """Raise `InputError` unless both NumPy and scikit-learn accept `seed`."""
    check_count("seed", seed, 0)
    if seed >= 2**32:
        raise InputError(f"seed must be below 2**32, not {seed}.")


def to_list[T](names: str | Iterable[T]) -> list[str | T]:
    """Convert an argument that is one name, or several, to a list."""
    return [names] if isinstance(names, str) else list(names)
