"""The critical-difference diagram (Demšar 2006)."""

import textwrap
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sizeup.rendering.escaping import escape_control_characters
from sizeup.rendering.formatting import format_number

if TYPE_CHECKING:
    from sizeup.stats.comparison import Comparison

# These are in inches, as is the vertical axis, which points downward.
_AXES_WIDTH = 6.0
_LINE_HEIGHT = 0.19
_BAR_SPACING = 0.11

_LABEL_WRAP_LENGTH = 42
_MAX_NAME_LENGTH = 200


def plot_critical_difference(result: Comparison) -> Figure:
    """Plot the algorithms along an axis, the best on the left, with a bar under each group."""
    selection = result.selection
    positions = result.summary["mean" if selection.uses_means else "rank"]
    best = positions.iloc[0]
    worst = positions.iloc[-1]
    if selection.paired and not selection.uses_means:
        best = 1
        worst = len(positions)
    margin = 0.04 * (worst - best or abs(best) or 1)
    left_limit = best - margin
    right_limit = worst + margin
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))

    groups = [group for group in result.groups if len(group) > 1]
    for row, group in enumerate(groups, 2):
        bar_y = [row * _BAR_SPACING] * len(group)
        axes.plot(positions[group], bar_y, "o-", color="C0", lw=3, ms=4.5, zorder=3)

    labels_top = (len(groups) + 2) * _BAR_SPACING
    left_count = (len(positions) + 1) // 2
    left_positions = positions.iloc[:left_count]
    right_positions = positions.iloc[left_count:].iloc[::-1]
    axes_height = max(
        _draw_labels(axes, left_positions, left_limit, labels_top, is_left=True),
        _draw_labels(axes, right_positions, right_limit, labels_top, is_left=False),
    )

    title = "mean score" if selection.uses_means else "mean rank"
    if selection.procedure == "nemenyi":
        title += f" (critical difference {result.posthoc.critical_values[0]:.2f})"
    axes.set(
        xlim=(left_limit, right_limit),
        ylim=(axes_height, 0),
        yticks=[],
        xlabel=f"{title}; a bar joins those that are not told apart",
    )
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.spines["top"].set_visible(True)
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    _resize_to_content(figure, axes, axes_height)
    return figure


def _draw_labels(axes: Axes, positions: pd.Series, x: float, top: float, is_left: bool) -> float:
    """Stack the labels at `x` from `top` down, with leader lines. Return the y of the bottom."""
    bottom = top
    for name, position in positions.items():
        printable_name = escape_control_characters(str(name))[:_MAX_NAME_LENGTH]
        lines = textwrap.wrap(f"{printable_name} ({format_number(position)})", _LABEL_WRAP_LENGTH)
        label_height = len(lines) * _LINE_HEIGHT
        y = bottom + label_height / 2
        bottom += label_height
        axes.plot([position, position, x], [0, y, y], color="0.3", lw=0.7)
        x_offset = -4 if is_left else 4
        axes.annotate(
            "\n".join(lines),
            (x, y),
            (x_offset, 0),
            textcoords="offset points",
            ha="right" if is_left else "left",
            va="center",
            annotation_clip=False,
        )
    return bottom


def _resize_to_content(figure: Figure, axes: Axes, axes_height: float) -> None:
    """Enlarge the figure around the axes to contain the labels, so that it needs no cropping."""
    figure.set_size_inches(_AXES_WIDTH, axes_height)
    left, bottom, width, height = figure.get_tightbbox().padded(0.1).bounds
    figure.set_size_inches(width, height)
    axes.set_position((-left / width, -bottom / height, _AXES_WIDTH / width, axes_height / height))
