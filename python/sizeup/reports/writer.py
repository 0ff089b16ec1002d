"""`write_report`: any result as one self-contained HTML page."""

from pathlib import Path

import pandas as pd

from sizeup.rendering.html import PAGE_PREFIX, render_page
from sizeup.rendering.renderable import build_note_blocks
from sizeup.reports.dispatch import build_document
from sizeup.utils.argument_types import PathLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.files import check_output_path, write_file


def check_report_path(path: PathLike) -> Path:
    """Raise `InputError` if `path` is not writable, or is a file other than an earlier report."""
    return check_output_path(path, _is_report)


def _is_report(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(len(PAGE_PREFIX)) == PAGE_PREFIX


@entry_point
def write_report(result: object, path: PathLike) -> None:
    """Write a result as one self-contained HTML page with plots.

    Parameters
    ----------
    result : object
        Any of sizeup's result objects, or a frame or Series.
    path : str or path-like
        The file to write. An earlier report is replaced.

    Raises
    ------
    InputError
        If `result` has another type, or `path` holds any other file.
    """
    check_report_path(path)
    blocks = list(build_document(result))
    if not isinstance(result, pd.DataFrame | pd.Series):  # Their attributes are the user's labels.
        blocks += build_note_blocks(result)
    write_file(path, render_page(blocks), is_own_output=_is_report)
