"""Renders a profile: the headline measures with meanings and percentiles, then the others."""

from collections.abc import Iterator
from importlib import metadata
from typing import TYPE_CHECKING

import pandas as pd

from sizeup.data.view import build_table_summary, build_table_title
from sizeup.knowledge.percentiles import compute_percentiles
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.measures.engine.registry import CATALOGUE
from sizeup.rendering import plots
from sizeup.rendering.document import Block, Heading, Pairs, Plot, TableBlock, Text
from sizeup.rendering.formatting import format_number
from sizeup.utils.formatting import quote_list

if TYPE_CHECKING:
    from sizeup.measures.profile import Profile


_HEADLINE_SECTIONS = {
    "What is in the table?": (
        "general.n_rows",
        "general.n_features",
        "general.categorical_fraction",
        "general.missing_fraction",
    ),
    "Is the target even?": (
        "general.majority_fraction",
        "general.minority_fraction",
        "distribution.y_skew",
        "general.outlier_fraction",
    ),
    "Does one column tell much?": (
        "distribution.corr_xy_high_fraction",
        "complexity.f1",
        "complexity.f3",
    ),
    "Do close rows have like targets? Lower is easier.": (
        "complexity.n1",
        "complexity.n2",
        "complexity.n3",
        "regression_complexity.s1",
        "regression_complexity.s3",
    ),
    "How do quick learners fare? Lower is better.": (
        "landmarks.guess",
        "landmarks.linear",
        "landmarks.kernel",
        "landmarks.knn",
        "landmarks.forest",
    ),
}
_MAX_EXPLAINED_COUNT = 15
"""If there are more measures outside the headline sections, their meanings are omitted."""


def build_document(profile: Profile) -> Iterator[Block]:
    """Yield the blocks of the text and HTML output."""
    percentiles = _compute_bundled_percentiles(profile)
    values = profile.values.dropna()
    sections, remaining_names = _group_into_sections(values)
    explained_names = [name for names in sections.values() for name in names]
    name_width = max(map(len, explained_names), default=0)
    plotted_percentiles = percentiles.reindex(explained_names).dropna()

    yield build_table_title(profile.table)
    if len(plotted_percentiles):
        axis_label = "percentage of known tables with a lower value"
        yield Plot(
            "Where the table stands.", lambda: plots.plot_bars(plotted_percentiles, axis_label)
        )
    for title, names in sections.items():
        if names:
            rows = [_format_row(name, name_width, values[name], percentiles) for name in names]
            yield Heading(title)
            yield TableBlock(rows, "<>>", has_header=False)
    if len(plotted_percentiles):
        yield Text("A percentage says how many known real tables have a lower value.")
    if remaining_names:
        yield Heading("More measures; `sizeup profile --list` says what they mean")
        yield Pairs([(name, _format_value(name, values[name])) for name in remaining_names])
    for row_count, names in _group_names_by_value(profile.rows_used).items():
        if row_count < profile.table.n_rows:
            yield Text(f"From a sample of {row_count:,} rows: {quote_list(names)}.")
    for reason, names in _group_names_by_value(profile.undefined).items():
        yield Text(f"No value ({reason}): {quote_list(names)}.")


def build_json_dict(profile: Profile) -> dict[str, object]:
    """Return the content of the JSON output."""
    return {
        "sizeup_version": metadata.version("sizeup"),
        **build_table_summary(profile.table),
        "values": profile.values,
        "undefined": profile.undefined,
        "percentiles": _compute_bundled_percentiles(profile),
        "rows_used": profile.rows_used,
        "notes": profile.notes,
    }


def _compute_bundled_percentiles(profile: Profile) -> pd.Series:
    return compute_percentiles(profile.values, profile.table.task, KnowledgeBase.open())


def _group_into_sections(values: pd.Series) -> tuple[dict[str, list[str]], list[str]]:
    """Return the names in each section with meanings, and the names that are listed without."""
    sections = {
        title: [name for name in names if name in values]
        for title, names in _HEADLINE_SECTIONS.items()
    }
    headline_names = [name for names in sections.values() for name in names]
    other_names = values.index.drop(headline_names).tolist()
    if len(other_names) > _MAX_EXPLAINED_COUNT:
        return sections, other_names
    title = "Other measures" if headline_names else "Measures"
    sections[title] = other_names
    return sections, []


def _format_row(
    name: str, name_width: int, value: float, percentiles: pd.Series
) -> tuple[str, str, str, str]:
    value_text = _format_value(name, value).rjust(9)
    percentile_text = f"{percentiles[name]:3.0f}%" if name in percentiles else ""
    return name.ljust(name_width), value_text, percentile_text, CATALOGUE[name].meaning


def _format_value(name: str, value: float) -> str:
    labels = CATALOGUE[name].labels
    return labels[int(value)] if labels else format_number(value)


def _group_names_by_value[T](values: dict[str, T]) -> dict[T, list[str]]:
    names_by_value: dict[T, list[str]] = {}
    for name, value in values.items():
        names_by_value.setdefault(value, []).append(name)
    return names_by_value
