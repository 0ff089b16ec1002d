"""Figures for reports. Matplotlib is imported only when one is drawn."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sizeup.rendering.escaping import escape_control_characters
from sizeup.rendering.figure_file import write_figure
from sizeup.utils.argument_types import PathLike
from sizeup.utils.arrays import FloatArray
from sizeup.utils.formatting import truncate_text
from sizeup.utils.warning_filters import ignore_warnings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FIGURE_WIDTH_INCHES = 7.5
_ROW_HEIGHT_INCHES = 0.22
_MAX_LABEL_LENGTH = 44
_MAX_LEAF_COUNT = 120
_MAX_UNLABELLED_LEAF_COUNT = 30
_MAX_LEGEND_ENTRY_COUNT = 20
_MARKERS = "os^D"
_STYLE: Any = {
    "text.usetex": False,
    "text.parse_math": False,  # A dollar sign in a name is text.
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "sizeup",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@contextmanager
def use_plot_style() -> Iterator[None]:
    """Apply the style in which figures are drawn and saved. It disables TeX in users' names."""
    from matplotlib import rc_context

    # Missing glyphs cause warnings, but a browser uses its own fonts.
    with rc_context(_STYLE), ignore_warnings(UserWarning):
        yield


def draw_and_save(draw: Callable[[], Figure], path: PathLike | None) -> Figure:
    """Draw a figure, and write it to `path` unless that is None. The suffix sets the format."""
    with use_plot_style():
        figure = draw()
        if path is not None:
            write_figure(figure, path)
    return figure


def format_labels(names: Iterable[object]) -> list[str]:
    """Escape and truncate names for use as labels."""
    escaped_names = (escape_control_characters(str(name)) for name in names)
    return [truncate_text(name, _MAX_LABEL_LENGTH) for name in escaped_names]


def create_figure(height: float) -> Figure:
    """Create an empty figure of the standard width. `height` is in inches."""
    from matplotlib.figure import Figure

    return Figure((_FIGURE_WIDTH_INCHES, height), layout="constrained")


def _create_row_axes(names: Collection[object], x_label: str) -> tuple[Figure, Axes]:
    """Create axes with a row for each name, the first at the top."""
    row_count = len(names)
    figure = create_figure(0.7 + _ROW_HEIGHT_INCHES * row_count)
    axes = figure.subplots()
    axes.set_yticks(range(row_count), format_labels(names))
    axes.set(
        ylim=(row_count - 0.4, -0.6), xlabel=escape_control_characters(x_label), axisbelow=True
    )
    axes.grid(axis="x", color="0.9")
    return figure, axes


def plot_intervals(
    frame: pd.DataFrame, value_column: str, x_label: str, highlighted: Collection[str] = ()
) -> Figure:
    """Plot each row's `value_column` as a dot, on a line from its `low` to its `high`."""
    figure, axes = _create_row_axes(frame.index, x_label)
    positions = range(len(frame))
    colours = np.where(frame.index.isin(list(highlighted)), "C1", "C0").tolist()
    axes.hlines(positions, frame["low"], frame["high"], colours, lw=2.5, alpha=0.45)
    axes.scatter(frame[value_column], positions, c=colours, s=22, zorder=3)
    return figure


def plot_bars(values: pd.Series, x_label: str) -> Figure:
    """Plot a horizontal bar for each value. Negative values have a second colour."""
    figure, axes = _create_row_axes(values.index, x_label)
    colours = np.where(values < 0, "C1", "C0").tolist()
    axes.barh(range(len(values)), values, 0.7, color=colours)
    return figure


def plot_agreement(actual: pd.DataFrame, predicted: pd.DataFrame) -> Figure:
    """Plot predicted against actual values, with a panel for each column."""
    panel_count = actual.shape[1]
    column_count = min(3, panel_count)
    row_count = math.ceil(panel_count / column_count)
    extra_height = 1 if column_count == 1 else 0
    figure = create_figure(2.4 * row_count + 0.3 + extra_height)
    for position, (name, title) in enumerate(zip(actual, format_labels(actual), strict=True), 1):
        axes = figure.add_subplot(row_count, column_count, position, title=title)
        axes.scatter(actual[name], predicted[name], s=9, alpha=0.7)
        mean = actual[name].mean()
        axes.axline((mean, mean), slope=1, color="0.6", lw=0.8)
    figure.supxlabel("real", size=9)
    figure.supylabel("predicted", size=9)
    return figure


def plot_dendrogram(linkage: FloatArray, names: Iterable[object] | None = None) -> Figure:
    """Plot a dendrogram. A large one shows only the last merges, with the clusters' sizes."""
    from scipy.cluster import hierarchy

    max_leaf_count = _MAX_UNLABELLED_LEAF_COUNT if names is None else _MAX_LEAF_COUNT
    leaf_count = min(len(linkage) + 1, max_leaf_count)
    figure = create_figure(0.7 + 0.15 * leaf_count)
    axes = figure.subplots()
    hierarchy.dendrogram(
        linkage,
        p=leaf_count,
        truncate_mode="lastp",
        orientation="right",
        labels=None if names is None else format_labels(names),
        leaf_font_size=8,
        ax=axes,
    )
    axes.set_xlabel("distance")
    return figure


def plot_tree(outline: Sequence[tuple[int, str, str]]) -> Figure:
    """Plot a row for each node, given as (depth, condition, prediction). Truncate a long tree."""
    nodes = outline[:_MAX_LEAF_COUNT]
    is_truncated = len(nodes) < len(outline)
    figure = create_figure(0.3 + 0.26 * len(nodes))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, 24), ylim=(len(nodes), -1))
    axes.set_axis_off()
    last_row_by_depth: dict[int, int] = {}
    for row, (depth, condition, prediction) in enumerate(nodes):
        last_row_by_depth[depth] = row
        if depth > 0:
            parent_row = last_row_by_depth[depth - 1]
            edge_x = depth - 0.7
            axes.plot([edge_x, edge_x, depth], [parent_row, row, row], "0.5", lw=0.8)
        parts = filter(None, [condition or "all rows", prediction])
        text = "  →  ".join(format_labels(parts))
        if is_truncated and row == len(nodes) - 1:
            text += " …"
        fill_colour = "#dbe9f6" if prediction else "0.96"
        box = {"boxstyle": "round,pad=0.25", "fc": fill_colour, "ec": "0.7"}
        axes.text(depth, row, text, va="center", bbox=box)
    figure.set_layout_engine("none")
    return figure


def plot_curve(values: pd.Series, highlighted: int) -> Figure:
    """Plot values against their integer index, with a circle around the one at `highlighted`."""
    from matplotlib.ticker import MaxNLocator

    figure = create_figure(2.8)
    axes = figure.subplots()
    axes.plot(values.index, values, "o-", ms=4)
    axes.plot(highlighted, values[highlighted], "o", ms=12, mfc="none", color="C1")
    axes.set(xlabel=values.index.name, ylabel=values.name, ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def plot_projection(
    scores: FloatArray, variance_fractions: FloatArray, groups: object = None
) -> Figure:
    """Plot rows on their first two components. `groups` is array-like, and sets the colours."""
    missing_component_count = max(0, 2 - scores.shape[1])
    points = np.pad(scores[:, :2], ((0, 0), (0, missing_component_count)))
    group_labels = np.zeros(len(points)) if groups is None else np.asarray(groups)
    codes, names = pd.factorize(group_labels, sort=True)
    figure = create_figure(4.8)
    axes = figure.subplots()
    handles = []
    for code in range(len(names)):
        x, y = points[codes == code].T
        marker = _MARKERS[code // 10 % len(_MARKERS)]  # The colours repeat after ten groups.
        handles.append(axes.scatter(x, y, s=10, alpha=0.7, lw=0, marker=marker))
    x_label, y_label = (
        f"component {number} ({fraction:.0%} of the variance)"
        for number, fraction in enumerate([*variance_fractions, 0][:2], 1)
    )
    axes.set(xlabel=x_label, ylabel=y_label)
    if 1 < len(names) <= _MAX_LEGEND_ENTRY_COUNT:
        labels = format_labels(names)
        figure.legend(handles, labels, loc="outside right upper", frameon=False, markerscale=2)
    return figure
