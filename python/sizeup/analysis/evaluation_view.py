"""The document of the frame that `evaluate` returns."""

import math
from collections.abc import Iterator

import pandas as pd

from sizeup.rendering import plots
from sizeup.rendering.document import Block, Plot, TableBlock, Title
from sizeup.utils.errors import InputError

_STRATEGY_TITLES = {
    "gap_closed": "top choice",
    "gap_closed_top3": "best of top three",
    "gap_closed_fixed3": "best of a fixed three",
    "gap_closed_silhouette": "best silhouette of all",
}
_ROWS = {
    "tables": ("held-out tables", ""),
    "families": ("families", ""),
    "single_best": ("single best", ""),
    "single_best_error": ("mean error: single best", ".4f"),
    "error": ("mean error: top choice", ".4f"),
    "top3_error": ("mean error: best of top three", ".4f"),
    "fixed3_error": ("mean error: best of a fixed three", ".4f"),
    "silhouette_error": ("mean error: best silhouette of all", ".4f"),
    "oracle_error": ("mean error: oracle", ".4f"),
    **{column: (f"gap closed: {title}", ".2f") for column, title in _STRATEGY_TITLES.items()},
    "coverage": ("coverage of the 90% intervals", ".2f"),
}
"""For each column of the frame, the title and the format specification of its row."""


def build_document(evaluation: pd.DataFrame) -> Iterator[Block]:
    if "gap_closed" not in evaluation:
        raise InputError("The frame must be one from sizeup.evaluate; it lacks 'gap_closed'.")
    yield Title("Advice on held-out families")
    yield _build_summary_table(evaluation)
    yield _build_gap_closed_plot(evaluation)


def _build_summary_table(evaluation: pd.DataFrame) -> TableBlock:
    rows = [("", *evaluation.index)]
    for column, (title, format_spec) in _ROWS.items():
        if "silhouette" in column and "clustering" not in evaluation.index:
            continue
        cells = [_format_cell(summary, column, format_spec) for _, summary in evaluation.iterrows()]
        rows.append((title, *cells))
    caption = "In brackets: a 90% bootstrap interval over families."
    return TableBlock(rows, "<" + ">" * len(evaluation), caption)


def _format_cell(summary: pd.Series, column: str, format_spec: str) -> str:
    if pd.isna(summary[column]):
        return ""
    text = format(summary[column], format_spec)
    if f"{column}_low" in summary:
        low = summary[f"{column}_low"]
        high = summary[f"{column}_high"]
        text += f" ({low:{format_spec}} to {high:{format_spec}})"
    return text


def _build_gap_closed_plot(evaluation: pd.DataFrame) -> Plot:
    intervals = {
        f"{task}: {title}": [summary[column + suffix] for suffix in ("", "_low", "_high")]
        for task, summary in evaluation.iterrows()
        for column, title in _STRATEGY_TITLES.items()
        if math.isfinite(summary.get(f"{column}_low", math.nan))
    }
    frame = pd.DataFrame(intervals, ["gap", "low", "high"]).T
    return Plot(
        "0 is always choosing the best on average, and 1 the one that proved best.",
        lambda: plots.plot_intervals(frame, "gap", "gap closed"),
    )
