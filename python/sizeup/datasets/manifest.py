"""Manifests: CSV files that list tables, with their targets and families."""

import os
from collections import Counter
from pathlib import Path

from sizeup.io.readers.formats import get_table_name, is_table_file, read_as_text
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote, quote_list

MANIFEST_NAME = "manifest.csv"
_MAX_MANIFEST_BYTES = 20_000_000


def find_table_files(root: Path) -> list[Path]:
    """Find the tables under `root` recursively, excluding hidden and temporary files."""
    return [
        path
        for path in sorted(root.rglob("*"))
        if path.is_file()
        and is_table_file(path)
        and not any(part.startswith((".", "~$")) for part in path.relative_to(root).parts)
    ]


def is_manifest(file: Path) -> bool:
    """Return whether `file` is named `MANIFEST_NAME`, or lists a table that exists."""
    if file.name == MANIFEST_NAME:
        return True
    if file.stat().st_size >= _MAX_MANIFEST_BYTES:
        return False
    try:
        rows = read_manifest(file)
    except InputError:
        return False
    return any(path and is_table_file(path) for _, path in rows)


def read_manifest(manifest: Path) -> list[tuple[dict[str, str], Path | None]]:
    """Return each row with its file, or with None if that does not exist.

    A row without a `path` refers to the file with its `name` under the manifest's directory.
    """
    frame = read_as_text(manifest)
    if "name" not in frame and "path" not in frame:
        raise InputError(
            f"{quote(manifest.name)} needs a column 'name' or 'path' for each table's file."
        )
    rows = [{str(key): cell for key, cell in row.items()} for row in frame.to_dict("records")]
    for row in rows:
        row["name"] = row.get("name") or get_table_name(Path(row.get("path", "")))
    name_counts = Counter(row["name"] for row in rows)
    duplicates = [name for name, count in name_counts.items() if count > 1]
    if duplicates:
        raise InputError(f"{quote(manifest.name)} lists {quote_list(duplicates)} more than once.")
    root = manifest.parent
    has_all_paths = all(row.get("path") for row in rows)
    files_by_name = {} if has_all_paths else _index_files(root)
    return [(row, _resolve_file(row, root, files_by_name)) for row in rows]


def _index_files(root: Path) -> dict[str, list[Path]]:
    """Index the tables under `root` by table name, file name and relative path."""
    files_by_name: dict[str, list[Path]] = {}
    for path in find_table_files(root):
        for name in {get_table_name(path), path.name, path.relative_to(root).as_posix()}:
            files_by_name.setdefault(name, []).append(path)
    return files_by_name


def _resolve_file(
    row: dict[str, str], root: Path, files_by_name: dict[str, list[Path]]
) -> Path | None:
    if row.get("path"):
        path = root / os.path.expanduser(row["path"].replace("\\", "/"))
        return path if os.path.isfile(path) else None
    matches = files_by_name.get(row["name"], [])
    matches_in_task_directory = [path for path in matches if path.parent.name == row.get("task")]
    matches = matches_in_task_directory or matches
    if len(matches) > 1:
        raise InputError(
            f"{quote(row['name'])} in the manifest could be any of {quote_list(matches)}."
        )
    return matches[0] if matches else None
