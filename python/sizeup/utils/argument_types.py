"""Aliases for arguments that accept the objects of several libraries, some of them optional."""

import os
from collections.abc import Iterable
from typing import IO, Protocol

import numpy as np
import pandas as pd


class SupportsShape(Protocol):
    """An array, a sparse matrix, or a polars or Arrow frame."""

    @property
    def shape(self) -> tuple[int, ...]: ...


class SupportsCollect(Protocol):
    """A lazy frame."""

    def collect(self) -> object: ...


type PathLike = str | os.PathLike[str]
type FileLike = PathLike | IO[bytes] | IO[str]
type FrameLike = pd.DataFrame | SupportsShape | SupportsCollect | Iterable[object]
"""Rows in memory: a frame, an array, a sparse matrix, a list of rows or a dict of columns."""
type VectorLike = pd.Series | SupportsShape | Iterable[object]
"""One value for each row."""
type RandomStateLike = int | np.random.RandomState | None
