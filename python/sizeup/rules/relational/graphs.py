"""Chunked patterns as features of graphs, and as the items of association rules."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sizeup.data.frames import align_rows, find_columns, make_unique_names
from sizeup.io.readers.files import load_file, to_utf8
from sizeup.io.readers.formats import is_sdf
from sizeup.rules.discretisation import DEFAULT_BIN_COUNT, Attribute, Cuts, discretise
from sizeup.rules.dispatch import DEFAULT_RULE_COUNT, find_rules
from sizeup.rules.items import Items
from sizeup.rules.relational.chunking import Chunk, build_contracted_graphs, chunk
from sizeup.rules.relational.molecules import molecule_graph, read_molecules
from sizeup.rules.rule import Rules
from sizeup.utils.argument_types import PathLike, VectorLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_exception, quote

_TITLE = "Rules over patterns in graphs"


class GraphPatterns(TransformerMixin, BaseEstimator):
    """Transform networkx graphs into a frame with the number of occurrences of each chunk.

    Parameters
    ----------
    criterion, min_count, max_chunks, label
        As in `chunk`.

    Attributes
    ----------
    chunks_ : list of Chunk
        The patterns, in the order in which they are chunked.
    """

    def __init__(
        self,
        criterion: str = "frequency",
        *,
        min_count: int = 2,
        max_chunks: int = 50,
        label: str = "label",
    ) -> None:
        self.criterion = criterion
        self.min_count = min_count
        self.max_chunks = max_chunks
        self.label = label

    def fit(self, X: Iterable[nx.Graph], y: ArrayLike | None = None) -> Self:
        """Find the patterns in the graphs `X`, whose classes are `y`."""
        classes = None if y is None else np.asarray(y)
        self.chunks_ = chunk(X, classes, **self.get_params())
        return self

    def transform(self, X: Iterable[nx.Graph]) -> pd.DataFrame:
        """Chunk the graphs `X` in the fitted order, and return the count of each pattern."""
        names = self.get_feature_names_out()
        pairs = [pattern.pair for pattern in self.chunks_]
        counts = [
            [graph.contract_pair(pair, chunk_number) for chunk_number, pair in enumerate(pairs, 1)]
            for graph in build_contracted_graphs(X, self.label)
        ]
        index = X.index if isinstance(X, pd.Series) else None
        return pd.DataFrame(counts, index, names, int)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the text of each pattern. `input_features` is ignored."""
        check_is_fitted(self)
        return np.array(make_unique_names(map(str, self.chunks_)), object)


@entry_point
def graph_rules(
    graphs: Iterable[nx.Graph],
    y: VectorLike | None = None,
    *,
    bins: int = DEFAULT_BIN_COUNT,
    cuts: Cuts | None = None,
    label: str = "label",
    top: int | None = DEFAULT_RULE_COUNT,
    sort: str | None = None,
    min_support: float | None = None,
    min_confidence: float | None = None,
    max_length: int | None = None,
    limit: int | None = None,
    interest: float | None = None,
) -> Rules:
    """Find association rules whose items are the patterns of `chunk`.

    Parameters
    ----------
    graphs : iterable of networkx.Graph
    y : array-like, default=None
        A class or a number for each graph, which the rules then conclude.
    bins, cuts
        For a numeric `y`, as in `discretise`.
    label : str, default="label"
        As in `chunk`.
    top, sort, min_support, min_confidence, max_length, limit, interest
        As in `find_rules`.

    Returns
    -------
    rules : Rules
    """
    if isinstance(graphs, pd.Series):
        y = align_rows(y, graphs.index, "y")
    else:
        graphs = pd.Series(list(graphs), dtype=object)
    target = None
    if y is not None:
        graphs, target = _discretise_target(graphs, y, bins, cuts)

    criterion = "frequency" if target is None else "gain"
    classes = None if target is None else target.codes
    patterns = GraphPatterns(criterion, min_count=max(2, len(graphs) // 20), label=label)
    indicators = patterns.fit_transform(graphs, classes).gt(0).add_prefix("has ")
    pattern_count = indicators.shape[1]
    if target is not None:
        for code, text in enumerate(target.texts):
            indicators[text] = target.codes == code
    if indicators.empty:
        return Rules([], _TITLE)

    # A pattern implies its subpatterns, so as its ancestors they are excluded from its rules.
    items = replace(
        Items.from_indicators(indicators),
        ancestors=_find_subpatterns(patterns.chunks_),
        targets=range(pattern_count, indicators.shape[1]),
    )
    rules = find_rules(
        items,
        "association",
        top=top,
        sort=sort,
        min_support=min_support,
        min_confidence=min_confidence,
        max_length=max_length,
        limit=limit,
        interest=interest,
    )
    return replace(rules, title=_TITLE)


def find_rules_in_file(
    file: str, smiles: str | None, read_options: Mapping[str, Any], **settings: Any
) -> Rules:
    """Apply `graph_rules` to molecules or node-link graphs. `read_options` may name a target."""
    if smiles or is_sdf(file):
        file_options = {name: value for name, value in read_options.items() if name != "target"}
        molecules, properties, notes = read_molecules(file, smiles, **file_options)
        graphs = list(map(molecule_graph, molecules))
    else:
        graphs = _read_node_link_graphs(file, read_options.get("encoding"))
        properties = pd.DataFrame([graph.graph for graph in graphs])
        notes = []
    y = None
    if "target" in read_options:
        (target_name,) = find_columns([read_options["target"]], properties)
        y = properties[target_name]
    return replace(graph_rules(graphs, y, **settings), notes=notes)


def _discretise_target(
    graphs: pd.Series, y: VectorLike, bins: int, cuts: Cuts | None
) -> tuple[pd.Series, Attribute]:
    """Return the graphs whose `y` is not missing, and their discretised `y`."""
    if np.asarray(y, object).shape != (len(graphs),):
        raise InputError(f"Each of the {len(graphs):,} graphs needs one value of y.")
    if isinstance(y, pd.Series):
        y = y.reset_index(drop=True)
    positions = pd.DataFrame({"graph_index": np.arange(len(graphs))})  # A table needs a feature.
    table = discretise(positions, y, bins=bins, cuts=cuts, types={"graph_index": "number"})
    return graphs.iloc[table.index], table.require_target()


def _find_subpatterns(chunks: list[Chunk]) -> dict[int, list[int]]:
    """Map the index of each chunk to those of the chunks that it is transitively built from."""
    subpatterns: dict[int, list[int]] = {}
    for index, pattern in enumerate(chunks):
        subpatterns[index] = []
        for chunk_number, _ in (pattern.pair.first_label, pattern.pair.second_label):
            if chunk_number:
                subpatterns[index] += [chunk_number - 1, *subpatterns[chunk_number - 1]]
    return subpatterns


def _read_node_link_graphs(file: PathLike, encoding: str | None) -> list[nx.Graph]:
    """Read a JSON list of graphs in networkx's node-link format."""
    data = to_utf8(load_file(file)[0], encoding)
    try:
        return [
            nx.node_link_graph(graph, edges="links" if "links" in graph else "edges")
            for graph in json.loads(data)
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{quote(file, 200)} is not a JSON list of node-link graphs "
            f"({format_exception(error)}). For molecules, name their column with --smiles."
        ) from error
