"""Results without a layout of their own: frames, and records shown attribute by attribute."""

from collections.abc import Iterator
from numbers import Integral, Real

import numpy as np
import pandas as pd

from sizeup.analysis.meta_learning.dataset import MetaDataset
from sizeup.cluster.k_selection import Elbow
from sizeup.data.table import Table
from sizeup.data.view import build_table_title
from sizeup.rendering.document import Block, Heading, Pairs, Plot, TableBlock, Text, Title
from sizeup.rendering.formatting import format_number
from sizeup.rendering.renderable import Renderable
from sizeup.rules.cascade_model import Cascade
from sizeup.rules.relational.program import Program
from sizeup.rules.roughsets import Regions
from sizeup.rules.rule import MetricAnalysis, Rule
from sizeup.stats.effect_sizes import Effect
from sizeup.stats.factor_analysis import Components
from sizeup.stats.posthoc import Posthoc
from sizeup.stats.samples import HypothesisTestResult

_MAX_ROW_COUNT = 1000
_MAX_COLUMN_COUNT = 200
_ATTRIBUTES: dict[type, tuple[str, ...]] = {
    Cascade: ("sets",),
    Components: ("shares", "eigenvalues", "loadings", "scores"),
    Effect: ("size", "low", "high"),
    Elbow: ("k", "distortions", "sharpness"),
    MetaDataset: ("kind", "X", "families"),
    MetricAnalysis: ("friedman", "wilcoxon", "components"),
    Posthoc: ("name", "positions", "p_values", "different"),
    Program: ("rules",),
    Regions: ("lower", "boundary", "negative"),
    HypothesisTestResult: ("name", "statistic", "p_value", "df"),
    Rule: ("conditions", "then", "covered", "metrics"),
    Table: ("types",),
}
"""The attributes that are shown of each class."""


def build_document(result: object) -> Iterator[Block]:
    """Yield the blocks of a result for which `is_record` is true."""
    if isinstance(result, pd.DataFrame | pd.Series):
        yield Title("Table")
        yield _build_table_block(pd.DataFrame(result))
        return
    yield build_table_title(result) if isinstance(result, Table) else Title(type(result).__name__)
    attributes = _get_attributes(result)
    scalars = [
        (name, _format_cell(value)) for name, value in attributes.items() if _is_scalar(value)
    ]
    if scalars:
        yield Pairs(scalars)
    for name, value in attributes.items():
        if not _is_scalar(value):
            yield Heading(name.replace("_", " ").capitalize())
            yield from _build_attribute_blocks(name, value)
    if plot := getattr(result, "plot", None):
        yield Plot("", plot)


def is_record(result: object) -> bool:
    """Return whether `build_document` can show `result`."""
    return isinstance(result, (pd.DataFrame, pd.Series, *_ATTRIBUTES))


def _get_attributes(result: object) -> dict[str, object]:
    record_class = next(base for base in type(result).__mro__ if base in _ATTRIBUTES)
    return {name: getattr(result, name) for name in _ATTRIBUTES[record_class]}


def _is_scalar(value: object) -> bool:
    return isinstance(value, str | Real) or type(value) is tuple


def _build_attribute_blocks(name: str, value: object) -> Iterator[Block]:
    if isinstance(value, pd.DataFrame):
        yield _build_table_block(value)
    elif isinstance(value, pd.Series | pd.Index | np.ndarray | dict):
        yield _build_table_block(pd.Series(value).to_frame(name))
    elif value == []:
        yield Text("None.")
    else:
        members = value if isinstance(value, list) else [value]
        for member in members:
            if isinstance(member, Renderable):
                blocks = member.to_document()
            else:
                blocks = build_document(member)
            for block in blocks:
                yield Heading(block.text) if isinstance(block, Title) else block


def _format_cell(value: object) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        return "" if np.isnan(float(value)) else format_number(float(value))
    if isinstance(value, tuple):
        return ", ".join(map(_format_cell, value))
    return str(value)


def _build_table_block(frame: pd.DataFrame) -> TableBlock:
    visible = frame.iloc[:_MAX_ROW_COUNT, :_MAX_COLUMN_COUNT]
    index_names = tuple(name for name in frame.index.names if name)
    header = (index_names, *visible.columns)
    rows = [list(map(_format_cell, row)) for row in (header, *visible.itertuples(name=None))]
    caption = ""
    if visible.shape != frame.shape:
        caption = (
            f"The first {len(visible):,} of {len(frame):,} rows, and {visible.shape[1]:,} of "
            f"{frame.shape[1]:,} columns."
        )
    return TableBlock(rows, "<" + ">" * visible.shape[1], caption)
