"""Collections of tables, which are listed first and then read one at a time."""

import glob
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, Unpack, cast

import pandas as pd

from sizeup.data.table import Table
from sizeup.datasets.manifest import MANIFEST_NAME, find_table_files, is_manifest, read_manifest
from sizeup.datasets.openml import read_openml
from sizeup.io.read_options import ReadArguments
from sizeup.io.readers.formats import DEFAULT_TABLE_NAME, get_table_name, is_table_file
from sizeup.io.table_reader import DEFAULT_TARGET, read, resolve_table
from sizeup.utils.argument_types import FileLike, FrameLike, PathLike
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

ARTIFICIAL_COLLECTIONS = ("friedman", "synthetic")
"""The collections of generated tables, which are used for training but not for evaluation."""

type CollectionLike = PathLike | Mapping[str, object] | Iterable[object]
"""A directory, glob pattern or manifest, or tables: paths, frames, (X, y) pairs or OpenML IDs."""


@dataclass(frozen=True)
class DatasetEntry:
    """One table of a collection. Tables of the same `family` share rows or origin.

    If `name` is empty, it is derived from the content. If `family` is empty, the table is the
    only member of its family.
    """

    name: str
    read: Callable[[], Table]
    family: str = ""
    collection: str = ""
    source: str = ""
    credit: str = ""


def list_tables(
    tables: CollectionLike, excluded_path: Path | None = None, **read_options: Unpack[ReadArguments]
) -> Iterable[DatasetEntry]:
    """List the tables of a collection without reading them.

    Parameters
    ----------
    tables : path-like, dict or iterable
        As for :func:`sizeup.benchmark`.
    excluded_path : pathlib.Path, default=None
        A file to skip, such as an output file in the same directory as the tables.
    **read_options
        Passed to :func:`sizeup.read`. A manifest's target and task take precedence.

    Returns
    -------
    entries : list or iterator of DatasetEntry
        A list, unless `tables` is an iterable of unknown length.
    """
    options = cast(
        ReadArguments, {name: value for name, value in read_options.items() if value is not None}
    )
    if isinstance(tables, str | os.PathLike):
        return _list_location(tables, excluded_path, options)
    if isinstance(tables, Mapping):
        return [
            replace(_build_entry(table, options), name=str(name)) for name, table in tables.items()
        ]
    is_single_table = len(getattr(tables, "shape", ())) > 1
    if is_single_table or not isinstance(tables, Iterable):
        raise InputError(
            "tables must be a directory, a pattern, a manifest, or a list of tables, "
            f"not {type(tables).__name__}."
        )
    if isinstance(tables, list | tuple):
        locations = [table for table in tables if isinstance(table, str | os.PathLike)]
        if len(locations) == len(tables):
            return _list_locations(locations, excluded_path, options)
    entries = (_build_entry(table, options) for table in tables)
    return list(entries) if isinstance(tables, list | tuple | range) else entries


def get_dependent_families(tables: pd.DataFrame) -> pd.Series:
    """Return each table's family. A generated table is an independent sample, so it is its own."""
    is_generated = tables["collection"].isin(ARTIFICIAL_COLLECTIONS)
    return tables["family"].mask(is_generated, tables.index.to_series())


def _list_locations(
    locations: list[PathLike], excluded_path: Path | None, options: ReadArguments
) -> list[DatasetEntry]:
    """List several locations. The names do not depend on the order of `locations`."""
    paths = [Path(location).expanduser() for location in locations]
    if len(paths) > 1 and all(path.is_file() and path.name != MANIFEST_NAME for path in paths):
        return _list_files(paths, excluded_path, options)
    entries_by_location = {
        str(location): _list_location(location, excluded_path, options) for location in locations
    }
    name_counts = Counter(
        entry.name for entries in entries_by_location.values() for entry in entries
    )
    all_entries = []
    for location, entries in entries_by_location.items():
        path = Path(location).expanduser().resolve()
        directory = path if path.is_dir() else path.parent
        for entry in entries:
            is_ambiguous = name_counts[entry.name] > 1
            name = f"{directory.name}/{entry.name}" if is_ambiguous else entry.name
            all_entries.append(replace(entry, name=name))
    return all_entries


def _list_location(
    location: PathLike, excluded_path: Path | None, options: ReadArguments
) -> list[DatasetEntry]:
    """List a directory, a file, a manifest, a glob pattern, or IDs such as "openml:61,31"."""
    location = os.path.expanduser(location)
    if match := re.fullmatch(r"openml:(\d+(,\d+)*)", location):
        return [_build_entry(int(data_id), options) for data_id in match[1].split(",")]
    path = Path(location)
    manifest = path / MANIFEST_NAME if path.is_dir() else path
    if manifest.is_file() and is_manifest(manifest):
        rows = read_manifest(manifest)
        entries = [_build_manifest_entry(row, file, options) for row, file in rows]
    else:
        entries = _list_files(_find_files(location), excluded_path, options)
    if not entries:
        raise InputError(f"{quote(location, 200)} holds no tables.")
    return entries


def _find_files(location: str) -> list[Path]:
    path = Path(location)
    if path.is_dir():
        return find_table_files(path)
    if path.exists():
        return [path]
    matches = sorted(map(Path, glob.glob(location, recursive=True)))
    if not matches:
        raise InputError(f"There is no directory or file {quote(location, 200)}.")
    return [match for match in matches if match.is_file() and is_table_file(match)]


def _list_files(
    files: list[Path], excluded_path: Path | None, options: ReadArguments
) -> list[DatasetEntry]:
    """Build an entry for each file. Files with the same name are named by their relative paths."""
    if excluded_path is not None:
        excluded_path = excluded_path.resolve()
    files = [
        file.absolute()
        for file in files
        if file.name != MANIFEST_NAME and file.resolve() != excluded_path
    ]
    if not files:
        return []
    name_counts = Counter(map(get_table_name, files))
    root = os.path.commonpath([file.parent for file in files])
    entries = []
    for file in files:
        name = get_table_name(file)
        if name_counts[name] > 1:
            name = file.relative_to(root).as_posix()
        entries.append(DatasetEntry(name, partial(_read_with_target, file, options)))
    return entries


def _build_manifest_entry(
    row: dict[str, str], file: Path | None, options: ReadArguments
) -> DatasetEntry:
    options = options.copy()
    if row.get("target"):
        options["target"] = row["target"]
    if row.get("task"):
        options["task"] = row["task"]

    def read_table() -> Table:
        if file is None:
            raise InputError("The manifest lists it, but no file has that name.")
        return _read_with_target(file, options)

    return DatasetEntry(
        name=row["name"],
        read=read_table,
        family=row.get("family", ""),
        collection=row.get("collection", ""),
        source=row.get("source", ""),
        credit=row.get("credit", ""),
    )


def _build_entry(item: Any, options: ReadArguments) -> DatasetEntry:
    """Build the entry of an OpenML ID, a `Table`, an (X, y) pair, a path or a frame."""
    if isinstance(item, Integral):
        download = partial(read_openml, int(item), options)
        return DatasetEntry(
            f"openml_{item}", download, collection="openml", source=f"OpenML {item}"
        )
    if isinstance(item, Table):
        name = "" if item.name == DEFAULT_TABLE_NAME else item.name
        return DatasetEntry(name, partial(resolve_table, item, **options))
    if isinstance(item, tuple):
        pair_options = options.copy()
        pair_options.pop("target", None)
        return DatasetEntry("", partial(resolve_table, *item, **pair_options))
    name = get_table_name(item) if isinstance(item, str | os.PathLike) else ""
    return DatasetEntry(name, partial(_read_with_target, item, options))


def _read_with_target(source: FileLike | FrameLike, options: ReadArguments) -> Table:
    options = {"target": DEFAULT_TARGET, **options}
    return read(source, **options)
