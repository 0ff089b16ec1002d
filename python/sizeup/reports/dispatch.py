"""The view of any result, including frames and objects that are not `Renderable`."""

from collections.abc import Iterable

import pandas as pd

from sizeup.analysis import evaluation_view
from sizeup.rendering.document import Block
from sizeup.rendering.json import render_json
from sizeup.rendering.renderable import Renderable
from sizeup.rendering.terminal import render_text


def build_document(result: object) -> Iterable[Block]:
    """Return the blocks of a result. An object that is no result raises `InputError`."""
    if isinstance(result, Renderable):
        return result.to_document()
    if isinstance(result, pd.DataFrame) and "gap_closed" in result:
        return evaluation_view.build_document(result)
    from sizeup.reports import records, structures  # They import SciPy and scikit-learn.

    if records.is_record(result):
        return records.build_document(result)
    return structures.build_document(result)


def render_result_text(result: object) -> str:
    """Render a result as its command prints it."""
    return render_text(build_document(result))


def render_result_json(result: Renderable | pd.DataFrame) -> str:
    """Render the result of a command as JSON: a frame by column, but `evaluate`'s by task."""
    if isinstance(result, Renderable):
        return render_json(result.to_dict())
    if "gap_closed" in result:
        return render_json(result)
    return render_json({str(name): column for name, column in result.items()})
