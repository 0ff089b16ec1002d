"""Okada's (2001) linear fragments: the shortest paths between a molecule's atoms, as strings."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Self, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sizeup.data.table import Table
from sizeup.io.read_options import ReadOptions
from sizeup.io.readers.formats import get_table_name
from sizeup.io.table_reader import read
from sizeup.rules.relational.molecules import (
    describe_parse_failures,
    get_heavy_atoms,
    iter_bonds,
    parse_molecules,
    read_molecules,
)
from sizeup.utils.argument_types import FileLike, FrameLike, VectorLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.validation import check_count, check_number

if TYPE_CHECKING:
    from rdkit.Chem import Atom, Mol

_TERMINALS = ("element", "coordination", "hydrogen")
_CONNECTORS = ("atoms", "bonds", "length")
_MAX_PATH_COUNT = 100_000

type _Paths = set[tuple[str, str]]
"""The bonds and inner atoms of each path, written forwards and backwards."""


class LinearFragments(TransformerMixin, BaseEstimator):
    """Transform SMILES, or RDKit molecules, into an indicator frame of their fragments.

    `C3HrCrCrC-N-O1` runs from a carbon with three neighbours, one of them hydrogen, through three
    aromatic bonds and a nitrogen, to an oxygen with one neighbour.

    Parameters
    ----------
    terminal : {"element", "coordination", "hydrogen"}, default="hydrogen"
        An end atom is described by its element; also by its coordination number; or also by
        whether it is bonded to hydrogen.
    connector : {"atoms", "bonds", "length"}, default="atoms"
        The path is described by its atoms and bonds, its bonds, or its length and end bonds.
    min_support, max_support : float, default=0.05, 0.95
        A fragment is retained if the fraction of the molecules that have it is in this range.
    max_bonds : int, default=10
        The maximum path length.

    Attributes
    ----------
    fragments_ : list of str
        The retained fragments, the shortest first.
    """

    def __init__(
        self,
        terminal: str = "hydrogen",
        connector: str = "atoms",
        *,
        min_support: float = 0.05,
        max_support: float = 0.95,
        max_bonds: int = 10,
    ) -> None:
        self.terminal = terminal
        self.connector = connector
        self.min_support = min_support
        self.max_support = max_support
        self.max_bonds = max_bonds

    def fit(self, X: VectorLike, y: object = None) -> Self:
        """Select the fragments of `X`, a list or one column of molecules. `y` is ignored."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: VectorLike, y: object = None) -> pd.DataFrame:
        """Fit and transform, extracting each molecule's fragments only once."""
        if self.terminal not in _TERMINALS:
            raise build_unknown_name_error("terminal", self.terminal, _TERMINALS)
        if self.connector not in _CONNECTORS:
            raise build_unknown_name_error("connector", self.connector, _CONNECTORS)
        check_number("min_support", self.min_support, 0, 1)
        check_number("max_support", self.max_support, self.min_support, 1)
        check_count("max_bonds", self.max_bonds, 1)
        fragment_sets = self._extract_fragments(X)
        counts = Counter(fragment for fragments in fragment_sets for fragment in fragments)
        retained_fragments = (
            fragment
            for fragment, count in counts.items()
            if self.min_support <= count / len(fragment_sets) <= self.max_support
        )
        self.fragments_ = sorted(retained_fragments, key=lambda fragment: (len(fragment), fragment))
        return self._build_indicator_frame(fragment_sets, X)

    def transform(self, X: VectorLike) -> pd.DataFrame:
        """Mark the fitted fragments in each molecule.

        Parameters
        ----------
        X : list or single column
            SMILES, or RDKit molecules.

        Returns
        -------
        indicators : pandas.DataFrame
            A boolean column for each fragment.

        Raises
        ------
        InputError
            If a molecule does not parse.
        """
        check_is_fitted(self)
        return self._build_indicator_frame(self._extract_fragments(X), X)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the fragments. `input_features` is ignored."""
        check_is_fitted(self)
        return np.array(self.fragments_, object)

    def _build_indicator_frame(self, fragment_sets: list[set[str]], X: VectorLike) -> pd.DataFrame:
        columns = {fragment: column for column, fragment in enumerate(self.fragments_)}
        indicators = np.zeros((len(fragment_sets), len(columns)), bool)
        for row, fragments in zip(indicators, fragment_sets, strict=True):
            row[[columns[fragment] for fragment in fragments if fragment in columns]] = True
        index = X.index if isinstance(X, pd.Series | pd.DataFrame) else None
        return pd.DataFrame(indicators, index, self.fragments_)

    def _extract_fragments(self, X: VectorLike) -> list[set[str]]:
        array = np.asarray(X, object)
        if array.ndim != 1 and array.shape[1:] != (1,):
            raise InputError("X must be a list, or one column, of SMILES or molecules.")
        inputs = array.ravel().tolist()
        molecules = parse_molecules(inputs)
        if failures := describe_parse_failures(inputs, molecules):
            raise InputError(f"There is {failures}.")
        return [set(self._iter_fragments(molecule)) for molecule in molecules]

    def _iter_fragments(self, molecule: Mol) -> Iterator[str]:
        """Yield each fragment, in the direction whose string sorts first."""
        atoms = get_heavy_atoms(molecule)
        terminals = {index: self._format_terminal(atom) for index, atom in atoms.items()}
        if self.connector == "atoms":
            inner_symbols = {index: atom.GetSymbol() for index, atom in atoms.items()}
        else:
            inner_symbols = dict.fromkeys(atoms, "")
        neighbours: dict[int, list[tuple[int, str]]] = {index: [] for index in atoms}
        for start, end, bond in iter_bonds(molecule, atoms):
            neighbours[start].append((end, bond))
            neighbours[end].append((start, bond))
        for start in atoms:
            for end, paths in _iter_shortest_paths(
                start, neighbours, inner_symbols, self.max_bonds
            ):
                for forward, backward in paths:
                    yield min(
                        terminals[start] + self._format_connector(forward) + terminals[end],
                        terminals[end] + self._format_connector(backward) + terminals[start],
                    )

    def _format_terminal(self, atom: Atom) -> str:
        text = atom.GetSymbol()
        if self.terminal != "element":
            text += str(atom.GetTotalDegree())
        if self.terminal == "hydrogen" and atom.GetTotalNumHs(True):
            text += "H"
        return text

    def _format_connector(self, path: str) -> str:
        if self.connector == "length" and len(path) > 2:
            return f"{path[0]}<{len(path)}>{path[-1]}"
        return path


def _iter_shortest_paths(
    start: int,
    neighbours: Mapping[int, list[tuple[int, str]]],
    inner_symbols: Mapping[int, str],
    max_bonds: int,
) -> Iterator[tuple[int, _Paths]]:
    """Search breadth first. Yield each atom with an index above `start`, and its shortest paths."""
    frontier: dict[int, _Paths] = {start: {("", "")}}
    visited = {start}
    for _ in range(max_bonds):
        next_frontier: dict[int, _Paths] = {}
        for atom, paths in frontier.items():
            symbol = "" if atom == start else inner_symbols[atom]
            for neighbour, bond in neighbours[atom]:
                if neighbour not in visited:
                    next_frontier.setdefault(neighbour, set()).update(
                        (forward + symbol + bond, bond + symbol + backward)
                        for forward, backward in paths
                    )
        if sum(map(len, next_frontier.values())) > _MAX_PATH_COUNT:
            raise InputError(
                f"A molecule has over {_MAX_PATH_COUNT:,} tied paths. Lower max_bonds."
            )
        frontier = next_frontier
        visited.update(frontier)
        for end, paths in frontier.items():
            if end > start:
                yield end, paths


@entry_point
def molecule_table(
    source: FileLike | FrameLike,
    smiles: str | None = None,
    fragments: LinearFragments | None = None,
    *,
    y: VectorLike | str | None = None,
    target: str | int | None = None,
    task: str | None = None,
    **read_options: Unpack[ReadOptions],
) -> Table:
    """Read a table in which each molecule is replaced by a "yes" or "no" column per fragment.

    Of the fragments that occur in exactly the same molecules, only the shortest is retained.

    Parameters
    ----------
    source, smiles
        As in `read_molecules`.
    fragments : LinearFragments, default=None
        The fragment scheme. If None, the most detailed one is used.
    y, target, task, **read_options
        Passed to `sizeup.read`.

    Returns
    -------
    table : Table
    """
    molecules, properties, notes = read_molecules(source, smiles, **read_options)
    indicators = (fragments or LinearFragments()).fit_transform(molecules)
    indicators = indicators.T.drop_duplicates().T
    labels = pd.DataFrame(np.where(indicators, "yes", "no"), indicators.index, indicators.columns)
    frame = pd.concat([properties, labels], axis=1)
    table = read(frame, y, target=target, task=task, **read_options)
    # Fragment columns are expected to be correlated and to repeat, so their notes are removed.
    property_notes = [note for note in table.notes if note.column not in labels.columns]
    return replace(table, name=get_table_name(source), notes=[*notes, *property_notes])
