"""The types of the arguments that every function with a table argument shares."""

from collections.abc import Iterable, Mapping
from typing import TypedDict

from sizeup.data.table import Table
from sizeup.utils.argument_types import FileLike, FrameLike


class ReadOptions(TypedDict, total=False):
    """The options of `sizeup.read` other than `target` and `task`, which documents them."""

    types: Mapping[str, str] | None
    drop: str | Iterable[str | int] | None
    sep: str | None
    encoding: str | None
    decimal: str | None
    dayfirst: bool | None
    header: bool | None
    sheet: str | None


class ReadArguments(ReadOptions, total=False):
    """Every keyword argument of `sizeup.read`, for internal functions that only forward them."""

    target: str | int | None
    task: str | None


type TableLike = Table | FileLike | FrameLike
"""A `Table`, or anything that `sizeup.read` takes."""
