"""The writer of every output file: atomic, and never over a file that sizeup did not write."""

import filecmp
import os
import secrets
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

from sizeup.utils.argument_types import PathLike
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

type OutputPredicate = Callable[[Path], bool]
"""Whether an existing, non-empty regular file is an earlier output that may be replaced."""

_CHUNK_ROW_COUNT = 100_000
_FORMULA_PREFIXES = tuple("=+-@\t\r")


def check_output_path(path: PathLike, is_own_output: OutputPredicate | None = None) -> Path:
    """Validate an output path before its content is computed.

    Parameters
    ----------
    path : str or path-like
        The file to write.
    is_own_output : callable, default=None
        Returns whether an existing file may be replaced. If None, only an empty file may be.

    Returns
    -------
    path : pathlib.Path
        `path` with `~` expanded.

    Raises
    ------
    InputError
        If the directory is missing or read-only, or an existing file may not be replaced.
    """
    with _translate_os_errors(path):
        _check_replaceable(path, _resolve_destination(path), is_own_output)
    return Path(os.path.expanduser(path))


def write_file(
    path: PathLike,
    content: str | bytes | Iterable[str | bytes],
    *,
    is_own_output: OutputPredicate | None = None,
) -> None:
    """Write a file atomically. After an error or an interrupt, the directory is unchanged.

    Parameters
    ----------
    path : str or path-like
        The file to write. `~` is expanded, and a symbolic link is followed.
    content : str, bytes or iterable of either
        Text is encoded as UTF-8, without newline translation.
    is_own_output : callable, default=None
        Returns whether an existing file may be replaced, which keeps its permissions. An empty
        file, or one that already has this content, is always accepted.

    Raises
    ------
    InputError
        If the file cannot be written, or an existing file may not be replaced.
    """
    chunks = [content] if isinstance(content, str | bytes) else content
    with _translate_os_errors(path):
        destination = _resolve_destination(path)
        # The name has a fixed length, since the destination's may be the longest allowed.
        temporary_path = destination.with_name(f".sizeup-{secrets.token_hex(16)}.tmp")
        try:
            with temporary_path.open("xb") as file:
                with suppress(OSError):  # No file to replace, or no permissions on this volume.
                    shutil.copymode(destination, temporary_path)
                file.writelines(map(_encode_chunk, chunks))
                file.flush()
                os.fsync(file.fileno())
            try:
                # Unlike a rename, a link fails if another process has just created the file.
                destination.hardlink_to(temporary_path)
            except OSError:  # The file exists, or the volume has no hard links.
                if not _has_same_content(destination, temporary_path):
                    _check_replaceable(path, destination, is_own_output)
                    temporary_path.replace(destination)
        finally:
            temporary_path.unlink(missing_ok=True)


def _encode_chunk(chunk: str | bytes) -> bytes:
    # A file name that is not UTF-8 has lone surrogates.
    return chunk.encode("utf-8", "backslashreplace") if isinstance(chunk, str) else chunk


def _has_same_content(destination: Path, temporary_path: Path) -> bool:
    return destination.exists() and filecmp.cmp(destination, temporary_path, shallow=False)


def _build_write_error(path: PathLike, reason: str) -> InputError:
    return InputError(f"Cannot write {quote(os.fspath(path), 200)}: {reason}.")


@contextmanager
def _translate_os_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _build_write_error(path, error.strerror or str(error)) from error


def _resolve_destination(path: PathLike) -> Path:
    """Return the real path, which is absent or a regular file, in a writable directory."""
    expanded_path = os.path.expanduser(path)
    if "\0" in expanded_path:
        raise _build_write_error(path, "the path contains a null character")
    if not os.path.basename(expanded_path):
        raise _build_write_error(path, "the path has no file name")
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(os.stat(expanded_path).st_mode):
            raise _build_write_error(path, "it exists, and is not a regular file")
    destination = Path(expanded_path).resolve()
    if not destination.parent.is_dir():
        raise _build_write_error(path, "its directory does not exist")
    if not os.access(destination.parent, os.W_OK):
        raise _build_write_error(path, "its directory is read-only")
    return destination


def _check_replaceable(
    path: PathLike, destination: Path, is_own_output: OutputPredicate | None
) -> None:
    if not destination.exists():
        return
    is_empty = destination.stat().st_size == 0
    if not is_empty and (is_own_output is None or not is_own_output(destination)):
        raise InputError(f"{quote(os.fspath(path), 200)} exists. Name a new file.")
    if not os.access(destination, os.W_OK):
        raise _build_write_error(path, "it is read-only")


def _escape_formula[T](cell: T) -> T | str:
    """Prefix an apostrophe to a text that a spreadsheet would evaluate as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_PREFIXES) else cell


def format_csv(frame: pd.DataFrame) -> str:
    """Format a frame as CSV, with formulas escaped. The index is included if it has a name."""
    escaped = frame.reset_index(drop=frame.index.name is None).rename(columns=_escape_formula)
    for name in escaped.select_dtypes(exclude="number"):
        escaped[name] = escaped[name].map(_escape_formula)
    return escaped.to_csv(index=False, lineterminator="\n")


def write_labels(labels: pd.Series, path: Path) -> None:
    """Write integer labels as one CSV column, each in the row of its index. Others are empty."""
    if labels.index.dtype.kind == "i" and labels.index[-1] >= len(labels):
        row_count = labels.index[-1] + 1
        labels = labels.astype(str).reindex(range(row_count), fill_value='""')
    write_file(path, _iter_label_chunks(labels))


def _iter_label_chunks(labels: pd.Series) -> Iterator[str]:
    yield f"{labels.name}\n"
    for start in range(0, len(labels), _CHUNK_ROW_COUNT):
        chunk = labels.iloc[start : start + _CHUNK_ROW_COUNT].tolist()
        yield "\n".join(map(str, chunk)) + "\n"
