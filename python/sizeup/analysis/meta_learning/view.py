"""The document and the JSON content of `MetaFit`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from sizeup.rendering import plots
from sizeup.rendering.document import Block, Heading, Plot, TableBlock, Title
from sizeup.rendering.formatting import format_number
from sizeup.utils.formatting import format_count

if TYPE_CHECKING:
    from sizeup.analysis.meta_learning.result import MetaFit

_TITLE_TEMPLATES = {
    "best": "Which algorithm is best?",
    "error": "What is the error of {}?",
    "ranking": "How do the algorithms rank?",
    "suitable": "Is {} near the best?",
}
_MAX_LISTED_MEASURES = 10


def build_document(fit: MetaFit) -> Iterator[Block]:
    yield _build_title(fit)
    yield from _build_score_blocks(fit)
    yield from _build_importance_blocks(fit)


def build_json_dict(fit: MetaFit) -> dict[str, object]:
    return {
        "kind": fit.data.kind,
        "algorithm": fit.data.meta_target.algorithm,
        "scores": fit.scores,
        "predictions": fit.predictions,
        "selected": fit.selected,
        "importance": fit.importance,
        "group_importance": fit.group_importance,
    }


def _build_title(fit: MetaFit) -> Title:
    data = fit.data
    table_count = format_count(data.scored.sum(), "held-out table")
    measure_count = format_count(data.X.shape[1], "measure")
    subtitle = f"{table_count}, {measure_count}, {type(fit.learner).__name__}"
    if fit.select:
        subtitle += " after CFS"
    return Title(_TITLE_TEMPLATES[data.kind].format(data.meta_target.algorithm), subtitle)


def _build_score_blocks(fit: MetaFit) -> Iterator[Block]:
    data = fit.data
    rows = [(str(name), *map("{:.3f}".format, row)) for name, row in fit.scores.iterrows()]
    caption = f"The baseline is {data.meta_target.baseline_description}."
    yield TableBlock([("", *fit.scores), *rows], "<>>", caption)
    if data.kind == "error":
        y_true = pd.DataFrame(data.y)[data.scored]
        y_pred = pd.DataFrame(fit.predictions)[data.scored]
        yield Plot("Predicted against real errors.", lambda: plots.plot_agreement(y_true, y_pred))


def _build_importance_blocks(fit: MetaFit) -> Iterator[Block]:
    yield Heading("Importance by group")
    group_rows = [(str(name), format_number(value)) for name, value in fit.group_importance.items()]
    caption = "The rise in held-out squared error when the values come from another table."
    yield TableBlock(group_rows, "<>", caption, has_header=False)
    yield Heading("Importance by measure")
    importance = fit.importance.head(_MAX_LISTED_MEASURES)
    fold_fractions = fit.selected
    rows = [
        (str(name), format_number(value), f"{fold_fractions[str(name)]:.0%}")
        for name, value in importance.items()
    ]
    yield TableBlock([("measure", "importance", "folds using it"), *rows], "<>>")
    yield Plot("The most important measures.", lambda: plots.plot_bars(importance, "importance"))
