"""The options of `sizeup.read` that control how a file is parsed."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote
from sizeup.utils.parallel import resolve_thread_count


@dataclass(frozen=True)
class FileOptions:
    """An option that is None is detected from the file. `sizeup.read` documents each."""

    sep: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None

    @classmethod
    def from_read_options(cls, options: Mapping[str, Any]) -> FileOptions:
        """Select the file options from the keyword arguments of `sizeup.read`."""
        return cls(*(options.get(field.name) for field in fields(cls)))


def parse_separator(sep: str | None) -> str | None:
    """Validate `sep`, and translate the names of a tab, which is hard to type in a shell."""
    if sep in ("\\t", "tab"):
        return "\t"
    if sep is not None and (len(sep) != 1 or not sep.isascii() or sep in '"\r\n'):
        raise InputError(f"The separator must be one character, not {quote(sep)}.")
    return sep


def can_use_all_cores() -> bool:
    """Return whether pandas and pyarrow may use threads, whose number is a process-wide setting."""
    return resolve_thread_count() >= max(2, resolve_thread_count(-1))
