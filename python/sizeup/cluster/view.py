"""The document and JSON forms of `Clusters`."""

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sizeup import cluster
from sizeup.data.schema import Column
from sizeup.data.view import build_table_summary, build_table_title
from sizeup.preprocessing.encoding import Encoding
from sizeup.rendering.document import Block, Bullets, Details, Heading, Plot, TableBlock, Text
from sizeup.rendering.formatting import format_number
from sizeup.rules import view as rules_view
from sizeup.rules.formatting import format_value
from sizeup.utils.arrays import FloatArray, sample_row_indices
from sizeup.utils.formatting import format_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sizeup.cluster.description import Clusters

_MAX_DISTINCTIVE_COLUMNS = 4
_MAX_PLOTTED_ROWS = 2000


def build_document(clusters: Clusters) -> Iterator[Block]:
    yield build_table_title(clusters.table, "clustering")
    count_text = format_count(len(clusters.summary), "cluster")
    yield Text(_describe_quality(clusters.quality), f"{count_text}: ")
    yield Bullets(clusters.findings)
    yield _build_summary_table(clusters.summary)
    yield from _build_plots(clusters)
    yield Heading("What sets each apart: mean ± standard deviation, or commonest value")
    yield Bullets([_describe_cluster(clusters, label) for label in clusters.summary.index])
    if len(clusters.rules):
        yield Heading(clusters.rules.title)
        yield from rules_view.build_rule_blocks(clusters.rules)
    yield Details("Every centre", lambda: [_build_centre_table(clusters)])


def build_json_dict(clusters: Clusters) -> dict[str, object]:
    return {
        **build_table_summary(clusters.table),
        "task": "clustering",
        "clusters": clusters.summary,
        "centres": clusters.centres,
        "spreads": clusters.spreads,
        "frequent": clusters.frequent.to_dict("records"),
        "rules": rules_view.build_json_dict(clusters.rules)["rules"],
        "quality": clusters.quality,
        "findings": clusters.findings,
        "labels": None if _is_sampled(clusters) else clusters.labels.to_numpy(),
        "notes": clusters.notes,
    }


def _is_sampled(clusters: Clusters) -> bool:
    """Return whether `table` holds only a sample of the labelled rows."""
    return len(clusters.labels) != clusters.table.n_rows


def _describe_quality(quality: dict[str, float]) -> str:
    silhouette = quality["silhouette"]
    if np.isnan(silhouette):
        return "no division was found."
    if silhouette < 0.25:
        rating = "weak: the clusters overlap, or are not round"
    elif silhouette < 0.5:
        rating = "fair"
    else:
        rating = "strong"
    return (
        f"they hold {quality['explained']:.0%} of the variance between them. Their silhouette, "
        f"{silhouette:.2f}, is {rating}."
    )


def _build_summary_table(summary: pd.DataFrame) -> TableBlock:
    names = ("rows", "radius", "within", "nearest", "between")
    rows = [["cluster", *names]]
    for label, row in summary.astype(object).iterrows():
        cells = [
            str(row[name]) if name == "nearest" else format_number(row[name]) for name in names
        ]
        rows.append([str(label), *cells])
    caption = (
        "The radius is in the columns' own units. The distances within a cluster, and between its "
        "centre and the nearest one's, are in standard deviations."
    )
    return TableBlock(rows, ">" * len(rows[0]), caption)


def _build_centre_table(clusters: Clusters) -> TableBlock:
    centres = clusters.centres
    rows = [("cluster", *map(str, centres.index))]
    for column in clusters.table.schema.features:
        cells = [_format_centre(column, value) for value in centres[column.name]]
        rows.append((column.name, *cells))
    return TableBlock(rows, "<" + ">" * len(centres))


def _format_centre(column: Column, value: float | str) -> str:
    if pd.isna(value):
        return ""
    if column.is_categorical or isinstance(value, str):
        return str(value)
    if column.column_type == "date":
        return format_value(column, round(value))
    may_be_year = 1000 <= value < 3000
    return f"{value:.0f}" if may_be_year else format_number(value)


def _describe_cluster(clusters: Clusters, label: Hashable) -> str:
    """Describe the columns in which a cluster deviates most from the whole table."""
    deviations = [*_score_numeric_columns(clusters, label), *_score_modes(clusters, label)]
    largest = sorted(deviations, reverse=True)[:_MAX_DISTINCTIVE_COLUMNS]
    return f"{label}: {'; '.join(text for _, text in largest)}"


def _score_numeric_columns(clusters: Clusters, label: Hashable) -> Iterator[tuple[float, str]]:
    """Yield the standardised deviation of each of a cluster's means, with its description."""
    weights = clusters.summary["rows"] / clusters.table.n_rows
    for column in clusters.table.schema.features:
        if column.is_categorical:
            continue
        means = clusters.centres[column.name]
        mean = means.at[label]
        if pd.isna(mean):
            continue
        stds = clusters.spreads[column.name]
        overall_mean = float((means * weights).sum())
        rms_deviations = np.nan_to_num(np.hypot(stds, means - overall_mean))
        overall_std = np.hypot.reduce(rms_deviations * np.sqrt(weights))
        text = f"{column.name} {_format_centre(column, mean)} ± {format_number(stds.at[label])}"
        if column.column_type == "date":
            text += " days"
        yield abs(mean - overall_mean) / overall_std, text


def _score_modes(clusters: Clusters, label: Hashable) -> Iterator[tuple[float, str]]:
    """Yield the standardised excess frequency of each of a cluster's modes, with its text."""
    frequent = clusters.frequent
    modes = frequent[frequent["cluster"] == label].drop_duplicates("column")
    for _, column_name, value, fraction, overall_fraction in modes.to_numpy():
        overall_std = np.sqrt(max(overall_fraction * (1 - overall_fraction), 1e-9))
        text = f"{column_name} = {value} ({fraction:.0%})"
        yield (fraction - overall_fraction) / overall_std, text


def _build_plots(clusters: Clusters) -> Iterator[Block]:
    table = clusters.table
    row_indices = sample_row_indices(table.n_rows, _MAX_PLOTTED_ROWS)
    labels = clusters.labels[table.index] if _is_sampled(clusters) else clusters.labels

    def encode_sample() -> FloatArray:
        values = table.values[row_indices]
        return Encoding.fit(values, table.schema.categorical).apply(values)

    def plot_projection() -> Figure:
        points = encode_sample()
        return cluster.PCA(1.0).fit(points).view(points, labels.to_numpy()[row_indices])

    yield Plot("The rows along the first two principal components.", plot_projection)
    detail_plots = [
        Plot("k-means' distortion, with its elbow.", lambda: cluster.elbow(encode_sample()).plot()),
        Plot(
            "The principal components: 95% is held up to the mark.",
            lambda: cluster.PCA().fit(encode_sample()).scree(),
        ),
        Plot(
            "The last merges by Ward's method.",
            lambda: cluster.Agglomerative(1).fit(encode_sample()).dendrogram(),
        ),
    ]
    yield Details("The elbow, the scree plot and a dendrogram", lambda: detail_plots)
