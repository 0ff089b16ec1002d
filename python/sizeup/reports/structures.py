"""Results of `sizeup.rules` and `sizeup.cluster` that are models or plain collections."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import is_valid_linkage

from sizeup.rendering import plots
from sizeup.rendering.document import Block, Code, Plot, Title
from sizeup.reports import records
from sizeup.rules import RoughSet, RuleTreeClassifier
from sizeup.rules.discretisation import DiscretisedTable
from sizeup.rules.relational.chunking import Chunk
from sizeup.rules.relational.clauses import Clause
from sizeup.utils.errors import InputError


def build_document(result: object) -> Iterator[Block]:
    """Yield the blocks of a model or a collection. Any other object raises `InputError`."""
    if isinstance(result, Clause | RuleTreeClassifier):
        yield Title("Clause" if isinstance(result, Clause) else "Tree")
        yield Code(str(result))
    else:
        title, frame = _convert_to_frame(result)
        yield Title(title)
        yield from (
            block for block in records.build_document(frame) if not isinstance(block, Title)
        )
    if isinstance(result, RuleTreeClassifier):
        yield Plot("The whole tree.", result.plot)
    elif isinstance(result, np.ndarray):
        yield Plot("The last merges.", lambda: plots.plot_dendrogram(result))


def _convert_to_frame(result: object) -> tuple[str, pd.DataFrame]:
    """Return a title and a frame. A collection is recognised by the type of its elements."""
    match result:
        case DiscretisedTable():
            values = {
                attribute.column.name: tuple(attribute.texts) for attribute in result.all_attributes
            }
            return "Discretised columns", pd.Series(values).to_frame("values")
        case RoughSet():
            title = f"Rough set with dependency {result.dependency():.3g}"
            return title, result.significance().to_frame("significance")
        case frozenset() if all(isinstance(name, str) for name in result):
            return "Core", pd.DataFrame({"column": sorted(result)})
        case list() if result and all(isinstance(pattern, Chunk) for pattern in result):
            rows = [(str(pattern), int(pattern.counts.sum())) for pattern in result]
            return "Patterns in graphs", pd.DataFrame(rows, columns=["pattern", "occurrences"])
        case list() if result and all(isinstance(reduct, frozenset) for reduct in result):
            columns = [tuple(sorted(reduct)) for reduct in result]
            return "Reducts", pd.Series(columns).to_frame("columns")
        case np.ndarray() if is_valid_linkage(result):
            return "Linkage", pd.DataFrame(result, columns=["first", "second", "height", "rows"])
    raise InputError(
        "result must be one of sizeup's results, such as that of recommend, profile or "
        f"compare, or a pandas frame or Series; got {type(result).__name__}."
    )
